"""The emulator as a whole: storage, sessions and the gateway, served on loopback."""

from __future__ import annotations

import asyncio
import logging
import socket
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from azure.ai.agentserver.responses import ResponsesAgentServerHost
from filelock import FileLock, Timeout
from hypercorn.asyncio import serve
from hypercorn.config import Config

from supportdesk.agent.host import build_host
from supportdesk.agent.settings import PREFIX, AgentSettings

from .gateway import AGENT_NAME, PROJECT_PATH, Gateway
from .sessions import Sessions
from .store import ResponseStore
from .switches import Switches

if TYPE_CHECKING:
    from supportdesk.agent.model import ChatModel


class CannotStart(Exception):
    """The message says what to change."""


class Emulator:
    """Runs inside `async with`. Port 0 takes a free one, which is kept if the emulator is entered again."""

    agent_name = AGENT_NAME

    def __init__(
        self,
        folder: Path | str,
        switches: Switches | None = None,
        *,
        agent_settings: AgentSettings | None = None,
        port: int = 0,
    ) -> None:
        self.folder = Path(folder)
        self.port = port
        self._switches = switches or Switches()
        self._agent_settings = agent_settings or AgentSettings()

    @property
    def switches(self) -> Switches:
        """Change its fields at any time."""
        return self._switches

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.port}{PROJECT_PATH}"

    def home(self, session_id: str) -> Path:
        return self._sessions.home(session_id)

    async def fail_session(self, session_id: str) -> None:
        """Gives an existing session the status `failed`. Its turns get 424 until it is deleted."""
        await self._sessions.fail(session_id)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._claim_folder(stack)
            listener = stack.enter_context(self._listen())
            model = self._connect_model()
            if model:
                stack.push_async_callback(model.close)
            store = ResponseStore(self.folder / "users", self._switches)

            def boot(home: Path) -> ResponsesAgentServerHost:
                # Left to itself, the SDK sends telemetry to Microsoft and picks a store that all users share.
                return build_host(self._agent_settings, home, model, store=store, configure_observability=None)

            self._sessions = Sessions(self.folder / "sessions", self._switches, boot)
            app = cast(Any, Gateway(self._sessions, store, self._switches).app())
            closing = asyncio.Event()
            serving = asyncio.create_task(serve(app, _server_config(listener), shutdown_trigger=closing.wait))
            # On exit, from the bottom up: running turns end and are stored, and only then do connections close.
            stack.push_async_callback(lambda: serving)
            stack.callback(closing.set)
            stack.push_async_callback(self._sessions.close)
            stack.callback(asyncio.create_task(self._sessions.stop_idle_sessions()).cancel)
            self._running = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._running.aclose()

    def _claim_folder(self, stack: AsyncExitStack) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(self.folder / "emulator.lock", timeout=0, thread_local=False))
        except Timeout:
            raise CannotStart(f"Another emulator is using {self.folder}. Stop it, or choose another folder.") from None
        except OSError as error:
            raise CannotStart(f"Cannot keep data in {self.folder}: {error.strerror}.") from None

    def _listen(self) -> socket.socket:
        try:
            listener = socket.create_server(("127.0.0.1", self.port), backlog=1024)
        except (OSError, OverflowError) as error:
            raise CannotStart(f"Cannot listen on port {self.port}: {error}. Choose another with --port.") from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        return listener

    def _connect_model(self) -> ChatModel | None:
        if self._agent_settings.model_url:
            from supportdesk.agent.model import ChatModel  # the OpenAI client is half of the start-up time

            return ChatModel.at_url(self._agent_settings)
        if self._agent_settings.model:
            raise CannotStart(f"The emulator has no model deployments. Set {PREFIX}MODEL_URL as well.")
        return None


def _server_config(listener: socket.socket) -> Config:
    config = Config()
    config.bind = [f"fd://{listener.detach()}"]
    config.backlog = 1024
    config.errorlog = logging.getLogger(__name__)
    config.errorlog.setLevel(logging.WARNING)  # or it announces an address that is not the project endpoint
    config.graceful_timeout = 1
    # Longer than clients keep an idle connection, or a turn could be sent down one that is just closing.
    config.keep_alive_timeout = 300
    return config

"""Puts the agent on the AgentServer SDK's host, with the housekeeping that a long-lived shared session needs."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azure.ai.agentserver.core.streaming import streams
from azure.ai.agentserver.responses import ResponseContext, ResponsesAgentServerHost

from .handler import Agent
from .notes import Notebook
from .settings import AgentSettings

if TYPE_CHECKING:
    from azure.ai.agentserver.responses.models import CreateResponse, ResponseStreamEvent

    from .model import ChatModel

SWEEP_SECONDS = 30.0

logger = logging.getLogger(__name__)


def build_host(
    settings: AgentSettings, home: Path, model: ChatModel | None, **host_options: Any
) -> ResponsesAgentServerHost:
    """The ASGI application of one session. `host_options` go to the SDK, whose defaults are meant for Foundry."""
    host = ResponsesAgentServerHost(**host_options)
    notebook = Notebook(home / "notes")  # swept even with notes off, in case they once were on
    agent = Agent(settings, notebook, model)
    ended: dict[str, asyncio.Event] = {}  # the SDK sets a turn's cancel signal once its HTTP reply is over, too

    @host.response_handler
    async def respond(
        request: CreateResponse, context: ResponseContext, cancelled: asyncio.Event
    ) -> AsyncIterator[ResponseStreamEvent]:
        try:
            async with aclosing(agent.respond(request, context, cancelled)) as events:
                async for event in events:
                    yield event
        finally:
            if request.get("stream") and not request.get("background"):
                ended[context.response_id] = cancelled

    async def drop_events(response_ids: list[str]) -> None:
        """The SDK holds every event of every stream until the process ends, though a foreground one has no replay."""
        for response_id in response_ids:
            del ended[response_id]
            await streams.delete(response_id)

    async def keep_house() -> None:
        while True:
            try:
                await asyncio.to_thread(notebook.sweep)
            except OSError as error:
                logger.error("Expired notes could not be removed: %s", error.strerror)
            delivered = [response_id for response_id, over in ended.items() if over.is_set()]
            await asyncio.sleep(SWEEP_SECONDS)
            await drop_events(delivered)

    sdk_lifespan = host.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: Any) -> AsyncIterator[None]:
        housekeeping = asyncio.create_task(keep_house())
        try:
            async with sdk_lifespan(app):
                yield
        finally:
            housekeeping.cancel()
            await drop_events(list(ended))

    host.router.lifespan_context = lifespan
    return host

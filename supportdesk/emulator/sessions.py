"""Sessions: their records and home folders, which last, and their containers, which start and stop."""

import asyncio
import re
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from azure.ai.agentserver.responses import ResponsesAgentServerHost

from . import files
from .callers import Caller
from .container import Container
from .errors import Refusal, invalid, not_found
from .switches import Switches

LIFETIME = 30 * 24 * 3600  # since the last use
_SESSION_ID = re.compile(r"[A-Za-z0-9_-]{8,128}")


@dataclass
class Session:
    id: str
    delegated: bool
    created_at: float
    last_accessed_at: float
    stopped_at: float | None = None
    failed: bool = False


class Sessions:
    def __init__(self, folder: Path, switches: Switches, boot: Callable[[Path], ResponsesAgentServerHost]) -> None:
        self._folder = folder
        self._switches = switches
        self._boot = boot
        self._sessions: dict[str, Session] = {}
        self._awake: dict[str, Container] = {}
        self._stopping: dict[asyncio.Task[None], str] = {}
        self._deleting: set[str] = set()
        self._closed = False
        for path in folder.glob("*/session.json"):
            record = files.read(path)
            if record and record["last_accessed_at"] + LIFETIME > time.time():
                self._sessions[record["id"]] = Session(**record)
            else:
                shutil.rmtree(path.parent)

    def home(self, session_id: str) -> Path:
        return self._folder / files.name_for(session_id) / "home"

    def status(self, session: Session) -> str:
        if session.id in self._deleting:
            return "deleting"
        if session.failed:
            return "failed"
        if container := self._awake.get(session.id):
            return "active" if container.ready else "creating"
        return "idle"

    def running_host(self, session_id: str) -> ResponsesAgentServerHost | None:
        container = self._awake.get(session_id)
        return container.host if container and container.ready else None

    def visible_to(self, caller: Caller) -> list[Session]:
        sessions = (session for session in self._sessions.values() if session.delegated == caller.delegated)
        return sorted(sessions, key=lambda session: session.created_at)

    def find(self, session_id: str, caller: Caller) -> Session | None:
        """Any delegated user may enter any delegated session. Foundry knows nothing of tenants."""
        session = self._sessions.get(session_id)
        if session and session.delegated != caller.delegated:
            raise Refusal(403, "session_not_accessible", "Delegated and direct calls cannot share a session.")
        return session

    def get(self, session_id: str, caller: Caller) -> Session:
        if session := self.find(session_id, caller):
            return session
        raise not_found("session")

    def wake(self, session_id: str, caller: Caller) -> Session:
        """Creates the session on first use, and starts its container unless that is running."""
        now = time.time()
        session = self.find(session_id, caller) or Session(session_id, caller.delegated, now, now)
        if self._closed:
            raise Refusal(503, "service_unavailable", "The emulator is shutting down.")
        if session.failed or session_id in self._deleting:
            raise _not_ready(session)
        if session_id not in self._awake:
            quota = self._switches.session_quota
            if quota is not None and len(self._awake) >= quota:
                raise Refusal(429, "session_quota_exceeded", f"The quota of {quota} running sessions is used up.")
            self.home(session_id).mkdir(parents=True, exist_ok=True)
            self._awake[session_id] = Container(self._boot(self.home(session_id)), self._switches.cold_start)
            self._sessions[session_id] = session
        session.last_accessed_at, session.stopped_at = now, None
        self._save(session)
        return session

    @asynccontextmanager
    async def enter(self, session_id: str, caller: Caller) -> AsyncIterator[ResponsesAgentServerHost]:
        """Holds the session awake for one turn."""
        session = self.wake(session_id, caller)
        container = self._awake[session_id]
        container.requests += 1
        try:
            if not await container.wait_until_ready(self._switches.ready_timeout):
                raise _not_ready(session)
            yield container.host
        finally:
            container.requests -= 1
            session.last_accessed_at = time.time()

    async def stop(self, session: Session) -> None:
        self._begin_stop(session)
        if stopping := [task for task, session_id in self._stopping.items() if session_id == session.id]:
            await asyncio.wait(stopping)

    async def fail(self, session_id: str) -> None:
        session = self._sessions[session_id]
        session.failed = True
        self._save(session)
        await self.stop(session)

    async def delete(self, session: Session) -> None:
        self._deleting.add(session.id)
        try:
            await self.stop(session)  # first, or a running turn could write to the home folder again
            if self._sessions.get(session.id) is session:
                del self._sessions[session.id]
                shutil.rmtree(self.home(session.id).parent)
        finally:
            self._deleting.discard(session.id)

    async def stop_idle_sessions(self) -> None:
        while True:
            await asyncio.sleep(0.1)
            for session_id, container in list(self._awake.items()):
                session = self._sessions[session_id]
                idle_for = time.time() - session.last_accessed_at
                if container.ready and not container.requests and idle_for >= self._switches.idle_timeout:
                    self._begin_stop(session)

    async def close(self) -> None:
        self._closed = True
        await asyncio.gather(*(self.stop(session) for session in self._sessions.values()))

    def _begin_stop(self, session: Session) -> None:
        if container := self._awake.pop(session.id, None):
            task = container.stop()
            self._stopping[task] = session.id
            task.add_done_callback(self._stopping.pop)
            session.stopped_at = time.time()
            self._save(session)

    def _save(self, session: Session) -> None:
        files.write(self.home(session.id).with_name("session.json"), asdict(session))


def chosen_session_id(given: object) -> str:
    """The caller's session id, or a new one if it gave none."""
    if given is None:
        return secrets.token_hex(32)[:63]
    if not (isinstance(given, str) and _SESSION_ID.fullmatch(given)):
        raise invalid("agent_session_id must be 8 to 128 letters, digits, hyphens and underscores.")
    return given


def _not_ready(session: Session) -> Refusal:
    return Refusal(424, "session_not_ready", "The session's container is not ready.", session_id=session.id)

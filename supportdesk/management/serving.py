"""The life of a server process. Daphne has no ASGI lifespan, so the engine is started and drained here."""

import asyncio
import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import get_resolver

from supportdesk.asgi import application
from supportdesk.chat.database import OUTAGES
from supportdesk.chat.engine import Engine
from supportdesk.foundry import credentials
from supportdesk.foundry.agents import HostedAgent
from supportdesk.foundry.errors import FoundryError
from supportdesk.management.bounded_daphne import BoundedRequest, BoundedServer, loop
from supportdesk.management.presence import Presence
from supportdesk.operations import chores
from supportdesk.pools.models import Assistant
from supportdesk.realtime.consumer import close_revoked_sockets
from tenants.models import Installation

LAST_WRITES_SECONDS = 3
LAST_REQUESTS_SECONDS = 5
EXIT_SECONDS = 3
# The loop gives up the interpreter's lock at each system call. Beside a busy page it would wait 5 ms each time.
SWITCH_SECONDS = 0.0005
# At Python's 700, any long list of rows sets off a full collection, which walks every socket's objects.
COLLECTION_THRESHOLDS = (25_000, 4, 4)
OPEN_FILES = 2**16


@contextlib.asynccontextmanager
async def running_engine(*, alone: bool) -> AsyncIterator[Engine]:
    """The engine, with the background work that every server does."""
    engine = Engine()
    try:
        await engine.start(alone=alone)
        engine.spawn(close_revoked_sockets())
        yield engine
    finally:
        await engine.close()


class Process:
    def __init__(self, host: str, port: int, say: Callable[[str], object]) -> None:
        if settings.AZURE_CREDENTIAL not in credentials.KINDS:
            raise CommandError(f"SUPPORTDESK_AZURE_CREDENTIAL must be one of {', '.join(credentials.KINDS)}.")
        self._host, self._port, self._say = host, port, say
        self._signals: asyncio.Queue[None] = asyncio.Queue()

    def prepare(self, before_migrating: Callable[[], object] = lambda: None) -> None:
        """Become one of the database's servers, and bring it up to date."""
        try:
            self._presence = Presence()
            with self._presence.starting():
                before_migrating()
                call_command("migrate", verbosity=0, skip_checks=True)
        except OUTAGES as error:
            raise CommandError(f"The database cannot be used: {error}") from None

    def run(self) -> None:
        """Serve until a signal arrives."""
        _allow_many_sockets()
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.set_threshold(*COLLECTION_THRESHOLDS)
        tasks: list[asyncio.Task[None]] = []
        agents = [assistant.agent for assistant in Assistant.objects.all()]
        get_resolver().url_patterns  # noqa: B018 (import the pages now, not under the first visitor)

        def on_listening() -> None:
            if server.failure:
                return
            host = "127.0.0.1" if self._host in ("0.0.0.0", "::") else self._host
            address = f"http://{f'[{host}]' if ':' in host else host}:{server.listening_addresses[0][1]}"
            Installation.objects.update(last_address=settings.PUBLIC_URL or address)
            connection.close()
            tasks.append(loop.create_task(self._live(settings.PUBLIC_URL or address, agents)))
            tasks[0].add_done_callback(lambda _: server.stop())

        self._server = server = BoundedServer(application, self._host, self._port, on_listening)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._signals.put_nowait, None))
        server.run()
        if server.failure:
            raise CommandError(f"{server.failure} Choose another with --port.")
        tasks[0].result()

    async def _live(self, address: str, agents: list[HostedAgent]) -> None:
        # With Redis another server may have begun a turn at any moment, so only leases can tell who is dead.
        async with running_engine(alone=not self._presence.shared) as engine:
            for agent in agents:
                with contextlib.suppress(FoundryError, ValueError):  # its turns will say what is wrong
                    engine.foundry.prepare(agent)
            chores.schedule(engine)
            gc.collect()
            gc.freeze()  # later collections skip all that start-up made, which shortens their pauses
            self._say(f"Supportdesk is at {address}")
            await self._signals.get()

            if engine.runners:
                self._say(f"Letting {len(engine.runners)} running replies finish. Signal again to interrupt them.")
            drained, hurried = asyncio.create_task(self._drain(engine)), asyncio.create_task(self._signals.get())
            await asyncio.wait([drained, hurried], return_when=asyncio.FIRST_COMPLETED)
            hurried.cancel()
            engine.interrupt_all()
            await asyncio.wait([drained], timeout=LAST_WRITES_SECONDS)
            drained.cancel()
            _exit_soon()

    async def _drain(self, engine: Engine) -> None:
        await engine.drain()
        requests = [
            details["application_instance"]
            for protocol, details in self._server.connections.items()
            if isinstance(protocol, BoundedRequest) and "application_instance" in details
        ]
        if requests:
            await asyncio.wait(requests, timeout=LAST_REQUESTS_SECONDS)


def _allow_many_sockets() -> None:
    """Most systems start a process with room for 1,024 open files, and let it ask for more."""
    if sys.platform == "win32":
        return
    import resource

    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
    if 0 <= allowed < wanted:
        with contextlib.suppress(ValueError, OSError):  # macOS has a lower limit than the one that it reports
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _exit_soon() -> None:
    """Python waits for its threads before it exits, and one may be waiting for a database that is frozen."""
    timer = threading.Timer(EXIT_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()

"""A session's compute: one instance of the agent on the real server SDK, from cold start to shutdown."""

import asyncio
from contextlib import suppress

from azure.ai.agentserver.responses import ResponsesAgentServerHost


class Container:
    def __init__(self, host: ResponsesAgentServerHost, cold_start: float) -> None:
        self.host = host
        self.ready = False
        self.requests = 0  # in flight, or waiting for the start
        self._settled = asyncio.Event()  # it has started, or never will
        self._stopping = asyncio.Event()
        self._life = asyncio.create_task(self._live(cold_start))

    async def wait_until_ready(self, patience: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self._settled.wait()
        return self.ready

    def stop(self) -> asyncio.Task[None]:
        """Fails the turns that are running. The task ends when the last of them has been stored."""
        self.ready = False
        self.host.request_shutdown()
        self._stopping.set()
        return self._life

    async def _live(self, cold_start: float) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(cold_start):
                    await self._stopping.wait()
            if self._stopping.is_set():
                return
            async with self.host.router.lifespan_context(self.host):
                self.ready = True
                self._settled.set()
                await self._stopping.wait()
        finally:
            self._settled.set()

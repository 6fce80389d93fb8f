"""Messages between servers, over the channel layer. They only hurry things: any of them may be lost."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from supportdesk.chat.state import Json

log = logging.getLogger(__name__)

BACKLOG = 10_000
PING_SECONDS = 2
SILENCE_SECONDS = 6


class Relay:
    def __init__(self, layer: Any, server: str, receive: Callable[[Json], None]) -> None:
        self.connected = False
        self._layer, self._server, self._receive = layer, server, receive
        self._groups = {f"server.{server}"}
        self._channel = ""
        self._steps: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue()

    def follow(self, member: int) -> None:
        self._groups.add(group := f"member.{member}")
        self._later(lambda: self._layer.group_add(group, self._channel))

    def unfollow(self, member: int) -> None:
        self._groups.discard(group := f"member.{member}")
        self._later(lambda: self._layer.group_discard(group, self._channel))

    def to_member(self, member: int, message: Json) -> None:
        self._publish(f"member.{member}", message | {"member": member})

    def to_server(self, server: str, message: Json) -> None:
        self._publish(f"server.{server}", message)

    def _publish(self, group: str, message: Json) -> None:
        if self._steps.qsize() < BACKLOG:
            self._later(lambda: self._layer.group_send(group, message | {"from": self._server}))

    def _later(self, step: Callable[[], Awaitable[None]]) -> None:
        if self.connected:
            self._steps.put_nowait(step)

    async def run(self) -> None:
        """Stay subscribed. After any trouble start from nothing, since a half-open subscription stays deaf."""
        reported = False
        while True:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    self._channel = await self._layer.new_channel()
                if reported:
                    log.warning("redis available again")
                self._steps, self.connected, reported = asyncio.Queue(), True, False
                for group in self._groups:
                    self._later(lambda group=group: self._layer.group_add(group, self._channel))  # type: ignore[misc]
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._send())
                    tasks.create_task(self._listen())
                    tasks.create_task(self._ping())
            except Exception:
                if not reported:
                    log.warning("redis unavailable; other servers' turns arrive through the database meanwhile")
                reported = True
            finally:
                self.connected = False
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(self._layer.flush(), 1)
            await asyncio.sleep(0.5)

    async def _send(self) -> None:
        while True:
            step = await self._steps.get()
            await step()

    async def _listen(self) -> None:
        while True:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await self._layer.receive(self._channel)
            if message["from"] != self._server:
                try:
                    self._receive(message)
                except Exception:  # or it would pass for trouble with Redis
                    log.exception("relayed message failed")

    async def _ping(self) -> None:
        while True:
            self.to_server(self._server, {"type": "ping"})
            await asyncio.sleep(PING_SECONDS)

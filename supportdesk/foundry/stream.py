"""Reads one streamed response, within its deadlines."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from supportdesk.foundry.errors import Fault, FoundryError
from supportdesk.foundry.reply import Reply

MAX_EVENT_BYTES = 16 * 2**20
FULL_READ_BYTES = 16 * 2**10  # the most that the transport returns at once
CLOSING_SECONDS = 0.5

# Called after each read, with whether it emptied the buffer. It may return something to wait for before the next read.
AfterRead = Callable[[bool], Awaitable[None] | None]


@dataclass(frozen=True, slots=True)
class Deadlines:
    first_event: float = 90
    silence: float = 120


def _socket_under(body: Any) -> asyncio.Transport | None:
    """None once the whole body has arrived. The SDK has no public way to it, and without it reading only costs more."""
    try:
        socket: asyncio.Transport | None = body._stream._aiohttp_response.connection.transport
    except AttributeError:
        return None
    return socket


class _PacedBody(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream, after_read: AfterRead) -> None:
        self.body = body
        self.after_read = after_read

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self.body:
            yield chunk
            if pause := self.after_read(len(chunk) < FULL_READ_BYTES):
                await self._leave_unread(pause)

    async def _leave_unread(self, pause: Awaitable[None]) -> None:
        """Events gather in the kernel meanwhile. Otherwise each would wake the loop, to be put in a buffer."""
        socket = _socket_under(self.body)
        if not socket or not socket.is_reading():
            return await pause
        socket.pause_reading()
        try:
            await pause
        finally:
            if not socket.is_closing():
                socket.resume_reading()

    async def aclose(self) -> None:
        await self.body.aclose()


async def read_events(
    response: httpx2.Response, reply: Reply, deadline: asyncio.Timeout, silence: float, after_read: AfterRead | None
) -> None:
    loop = asyncio.get_running_loop()
    seen = 0

    def on_read(emptied: bool) -> Awaitable[None] | None:
        nonlocal seen
        if reply.events == seen:  # keep-alive comments are not progress
            return None
        seen = reply.events
        # Read on past the last event: hanging up early would cancel the response and waste the connection.
        deadline.reschedule(loop.time() + (CLOSING_SECONDS if reply.finished else silence))
        return after_read(emptied) if after_read and not reply.finished else None

    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _PacedBody(response.stream, on_read)
    async for event in httpx2.EventSource(response, MAX_EVENT_BYTES):
        if event.data and event.data != "[DONE]" and not reply.finished:
            try:
                reply.feed(json.loads(event.data))
            except (ValueError, LookupError, TypeError, AttributeError):
                raise FoundryError(Fault.AGENT_ERROR, code="malformed_event") from None

"""Reads one streamed response, within its deadlines."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

import aiohttp
import httpx2

from supportdesk.foundry.beneath import Beneath
from supportdesk.foundry.errors import Fault, FoundryError
from supportdesk.foundry.reply import Reply

MAX_EVENT_BYTES = 16 * 2**20
FULL_READ_BYTES = 16 * 2**10  # the most that the transport returns at once
CLOSING_SECONDS = 0.5

# Called after each read, with whether it emptied the buffer. Later events gather while its result is awaited.
AfterRead = Callable[[bool], Awaitable[None] | None]


@dataclass(frozen=True, slots=True)
class Deadlines:
    first_event: float = 90
    silence: float = 120


class _PacedBody(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream, after_read: AfterRead) -> None:
        self.body, self._beneath = body, Beneath(body)
        self.after_read = after_read

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self.body:
                yield chunk
                if pause := self.after_read(len(chunk) < FULL_READ_BYTES):
                    with self._beneath.left_unread():
                        await pause
        except (httpx2.TransportError, aiohttp.ClientError):
            yield self._beneath.buffered()
            raise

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

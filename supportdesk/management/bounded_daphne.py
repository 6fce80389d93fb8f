"""Daphne on uvloop, with bounds on the memory that one connection can take. Daphne itself buffers without limit."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

if sys.platform != "win32":
    import uvloop

    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())  # daphne makes its loop as it is imported

from daphne.server import Server, twisted_loop  # isort: skip
from daphne.endpoints import build_endpoint_description_strings
from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.ws_protocol import WebSocketProtocol

from supportdesk.management.page_threads import on_borrowed_threads

BODY_BYTES = 2 * 2**20
UPLOAD_BYTES = 50 * 2**20
UNREAD_BYTES = 8 * 2**20  # in either direction, on one socket
BACKLOG = 2048
HANDSHAKE_SECONDS = 10  # as long as a page waits
PING_SECONDS = 50  # many proxies drop a socket that is silent for a minute

loop: asyncio.AbstractEventLoop = twisted_loop


class BoundedRequest(WebRequest):  # type: ignore[misc]
    _received = 0
    _refused = False
    _caught_up: asyncio.Future[None] | None = None

    def gotLength(self, length: int | None) -> None:
        is_upload = (self.getHeader(b"content-type") or b"").startswith(b"multipart/form-data")
        self._limit = UPLOAD_BYTES if is_upload else BODY_BYTES
        super().gotLength(length)
        self._check(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        self._check(self._received)
        if not self._refused:
            super().handleContentChunk(data)

    def requestReceived(self, *line: bytes) -> None:
        if self._refused:
            self.channel.transport.loseConnection()
        else:
            super().requestReceived(*line)

    def _check(self, size: int) -> None:
        if size <= self._limit or self._refused:
            return
        self._refused = True
        message = f"The request is larger than the limit of {self._limit // 2**20} MiB."
        body = json.dumps({"error": {"code": "too_large", "message": message}})
        head = f"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        self.channel.transport.write(f"{head}Connection: close\r\n\r\n{body}".encode())
        # Hanging up at once would reset the connection before the client had read why.
        loop.call_later(5, self.channel.transport.abortConnection)

    # Twisted tells a registered producer when the peer has stopped reading, and when it has caught up.

    def pauseProducing(self) -> None:
        self._caught_up = self._caught_up or loop.create_future()

    def resumeProducing(self) -> None:
        if self._caught_up and not self._caught_up.done():
            self._caught_up.set_result(None)
        self._caught_up = None

    stopProducing = resumeProducing

    def connectionLost(self, reason: Any) -> None:
        self.resumeProducing()
        super().connectionLost(reason)

    async def reply_at_readers_pace(self, message: dict[str, Any], reply: Callable[[], Awaitable[None]]) -> None:
        """A long download is made no faster than it is read."""
        goes_on = message.get("more_body") and self.channel
        if goes_on and not self.producer:
            self.registerProducer(self, True)
        elif not goes_on and self.producer and self.channel:
            self.unregisterProducer()
        await reply()
        if goes_on and self._caught_up:
            await self._caught_up


class BoundedHttp(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = BoundedRequest
        return protocol


class BoundedSocket(WebSocketProtocol):  # type: ignore[misc]
    _unread_by_peer: int | None = None
    _unread_by_us = 0

    def onOpen(self) -> None:
        super().onOpen()
        self.transport.unregisterProducer()  # the HTTP channel that this socket began as
        self.transport.registerProducer(self, True)

    def pauseProducing(self) -> None:
        self._unread_by_peer = self._unread_by_peer or 0

    def resumeProducing(self) -> None:
        self._unread_by_peer = None

    def stopProducing(self) -> None:
        pass

    def sendMessage(self, payload: bytes, *options: Any) -> None:
        if self._unread_by_peer is not None:
            self._unread_by_peer += len(payload)
            if self._unread_by_peer > UNREAD_BYTES:
                self.dropConnection(abort=True)
                return
        super().sendMessage(payload, *options)

    def sendData(self, data: bytes, *options: Any, **named: Any) -> None:
        """Twisted would first ask the loop whether the socket can be written to, at three more system calls a frame."""
        transport = self.transport
        if transport.connected and not (transport.dataBuffer or transport._tempDataLen or self.send_queue):
            written = transport.writeSomeData(data)
            if isinstance(written, int):  # if not, Twisted meets the same error below
                data = data[written:]
        if data:
            super().sendData(data, *options, **named)

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        overhead = 300  # roughly what Python spends on a queued frame
        self._unread_by_us = len(payload) + overhead + (self._unread_by_us if self.application_queue.qsize() else 0)
        if self._unread_by_us > UNREAD_BYTES:
            self.dropConnection(abort=True)
        else:
            super().onMessage(payload, isBinary)

    def dropConnection(self, abort: bool = False) -> None:
        self.transport.unregisterProducer()  # Twisted waits for a producer before it closes
        super().dropConnection(abort)


class BoundedServer(Server):  # type: ignore[misc]
    connections: dict[Any, dict[str, Any]]

    def __init__(self, application: Any, host: str, port: int, ready: Callable[[], object]) -> None:
        (endpoint,) = build_endpoint_description_strings(host=host, port=port)
        super().__init__(
            on_borrowed_threads(application),
            endpoints=[f"{endpoint}:backlog={BACKLOG}"],
            signal_handlers=False,
            request_buffer_size=2**16,
            websocket_timeout=-1,
            ping_interval=PING_SECONDS,
            websocket_handshake_timeout=HANDSHAKE_SECONDS,
            ready_callable=ready,
            server_name="",
        )
        self.failure = ""

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        port.factory = BoundedHttp(self)
        self.ws_factory.protocol = BoundedSocket

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if isinstance(protocol, BoundedRequest):
            await protocol.reply_at_readers_pace(message, partial(super().handle_reply, protocol, message))
        else:
            await super().handle_reply(protocol, message)

    # Daphne visits every connection with each of these, and would do so every second or two.

    def application_checker(self) -> None:
        loop.call_later(2, super().application_checker)

    def timeout_checker(self) -> None:
        loop.call_later(3, super().timeout_checker)

    def listen_error(self, failure: Any) -> None:
        self.failure = failure.getErrorMessage()
        self.stop()

    def kill_all_applications(self) -> Any:
        # Daphne expects every connection to have an application, and one that was refused or upgraded has none.
        self.connections = {key: each for key, each in self.connections.items() if "application_instance" in each}
        return super().kill_all_applications()

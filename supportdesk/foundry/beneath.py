"""The two things that a paced reader needs from the aiohttp response beneath the SDK's.

The SDK has no public way to it. If a later one moves it, both do nothing, and the tests of pacing say so.
"""

import contextlib
import socket
import sys
from collections.abc import Iterator
from typing import Any

import aiohttp

GATHERED_BYTES = 2**15


class Beneath:
    def __init__(self, body: Any) -> None:
        self._response: aiohttp.ClientResponse | None = getattr(
            getattr(body, "_stream", None), "_aiohttp_response", None
        )

    def buffered(self) -> bytes:
        """Once a connection breaks, aiohttp raises before it hands over what had come, which may be the reply's end."""
        return self._response.content._read_nowait(-1) if self._response else b""

    @contextlib.contextmanager
    def left_unread(self) -> Iterator[None]:
        """Meanwhile events gather in the kernel, which would otherwise wake the loop for each.

        Not `pause_reading`: over TLS, uvloop goes on reading, and drops what it holds when the peer hangs up.
        """
        connection = self._response and self._response.connection
        transport = connection and connection.transport
        under = transport and transport.get_extra_info("socket")
        if not under or sys.platform != "linux":  # only Linux is known to wake the loop when the mark is lowered
            yield
            return
        _wake_at(under, GATHERED_BYTES)
        try:
            yield
        finally:
            _wake_at(under, 1)


def _wake_at(under: Any, waiting_bytes: int) -> None:
    with contextlib.suppress(OSError, ValueError):  # it has closed
        under.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, waiting_bytes)

"""The server's own bounds, with an application that has nothing else to do."""

import asyncio
import socket
import time
from urllib.parse import urlsplit

from supportdesk import asgi
from tests.support.services import eventually

CHUNK, CHUNKS = b"x" * 2**16, 2000


def test_a_long_download_is_made_no_faster_than_it_is_read(desk, monkeypatch):
    made = []

    async def download(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        for number in range(CHUNKS):
            made.append(number)
            await send({"type": "http.response.body", "body": CHUNK, "more_body": True})
            await asyncio.sleep(0)
        await send({"type": "http.response.body"})

    monkeypatch.setitem(asgi.probes, "/download", download)
    with socket.create_connection(("127.0.0.1", urlsplit(desk.url).port), timeout=30) as reader:
        reader.sendall(b"GET /download HTTP/1.0\r\n\r\n")
        eventually(lambda: made)
        time.sleep(1)
        assert len(made) < CHUNKS / 4
        assert reader.makefile("rb").read().partition(b"\r\n\r\n")[2] == CHUNK * CHUNKS

    made.clear()
    with socket.create_connection(("127.0.0.1", urlsplit(desk.url).port)) as reader:
        reader.sendall(b"GET /download HTTP/1.0\r\n\r\n")
        eventually(lambda: made)
    eventually(lambda: len(made) == CHUNKS)  # a reader who leaves does not leave it waiting

"""The network between a browser and the desk, which a test can break."""

import asyncio
import contextlib
from urllib.parse import urlsplit


class Line:
    def __init__(self, desk_url):
        self._port = urlsplit(desk_url).port
        self._writers = set()
        self._is_cut = False
        self.discards_up = self.discards_down = False  # silently, as a sleeping laptop's router does

    async def __aenter__(self):
        self._loop = asyncio.get_running_loop()
        self._server = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self._hang_up()

    def cut(self):
        self._is_cut = True
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()

    def mend(self):
        """New connections work. One that lost bytes stays dead."""
        self._is_cut = self.discards_up = self.discards_down = False

    async def _hang_up(self):
        for writer in list(self._writers):
            writer.close()

    async def _carry(self, from_browser, to_browser):
        if self._is_cut:
            to_browser.close()
            return
        from_desk, to_desk = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers |= {to_browser, to_desk}
        await asyncio.gather(
            self._pump(from_browser, to_desk, lambda: self.discards_up),
            self._pump(from_desk, to_browser, lambda: self.discards_down),
        )

    async def _pump(self, reader, writer, discards):
        is_dead = False
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while data := await reader.read(2**16):
                if not (is_dead := is_dead or discards()):
                    writer.write(data)
        self._writers.discard(writer)

import asyncio
import contextlib
import threading


class BackgroundLoop:
    """Lets plain test functions use servers that need an event loop."""

    def __init__(self, loop=None):
        self.loop = loop or asyncio.new_event_loop()
        if not loop:
            threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def run(self, coroutine, timeout=60):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(timeout)

    @contextlib.contextmanager
    def enter(self, context):
        value = self.run(context.__aenter__())
        try:
            yield value
        finally:
            self.run(context.__aexit__(None, None, None))

"""A scripted Chat Completions server on loopback."""

import asyncio
import json
from contextlib import asynccontextmanager

from aiohttp import web

HANG = object()  # say nothing more until the agent disconnects
DROP = object()  # break the connection


def text(content):
    return {"choices": [{"index": 0, "delta": {"content": content}}]}


def end(reason="stop"):
    return {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def error(status, headers=None, **fields):
    return web.json_response({"error": {"message": "quotes private words", **fields}}, status=status, headers=headers)


class MockModel:
    def __init__(self):
        self.script = []  # for each coming request, an error or a list of chunks
        self.requests = []
        self.hanging = 0

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.requests[-1]["messages"])

    async def complete(self, request):
        self.requests.append(await request.json() | {"path": request.path, "key": request.headers["Authorization"]})
        step = self.script.pop(0) if self.script else [text("Answer "), text(str(len(self.requests))), end()]
        if isinstance(step, web.Response):
            return step
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for chunk in step:
            if chunk is DROP:
                request.transport.close()
                return response
            if chunk is HANG:
                self.hanging += 1
                try:
                    await asyncio.Event().wait()
                finally:
                    self.hanging -= 1
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
        await response.write(b"data: [DONE]\n\n")
        return response

    @asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.router.add_post("/{base:.*}/chat/completions", self.complete)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        try:
            yield self
        finally:
            await runner.cleanup()

"""Runs each request on one thread, which an earlier request used, so that it finds a database connection open."""

import contextlib
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.db import connections
from django.http import HttpRequest, HttpResponseBase

Application = Callable[[Any, Any, Any], Awaitable[None]]

MOST_IDLE = 8

_idle: list[ThreadPoolExecutor] = []


class OneTripHandler(ASGIHandler):
    """Django would cross between loop and thread twice for each middleware, which costs more than most views."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


def on_borrowed_threads(application: Application) -> Application:
    """A request never waits for another's thread: if none is idle, it gets a new one."""

    async def borrowing(scope: Any, receive: Any, send: Any) -> None:
        thread = _idle.pop() if _idle else ThreadPoolExecutor(1, "page")
        try:
            async with ThreadSensitiveContext(executor=thread):
                await application(scope, receive, send)
        finally:
            with contextlib.suppress(RuntimeError):  # Python is exiting
                thread.submit(_give_back, thread)  # on the thread, since an abandoned view may still be running there

    return lambda scope, receive, send: (borrowing if scope["type"] == "http" else application)(scope, receive, send)


def _give_back(thread: ThreadPoolExecutor) -> None:
    if len(_idle) < MOST_IDLE:
        _idle.append(thread)
    else:
        connections.close_all()
        thread.shutdown(wait=False)

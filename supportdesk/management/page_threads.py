"""Lends each request a thread that an earlier one used, so that it finds a database connection open."""

import contextlib
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from django.db import connections

Application = Callable[[Any, Any, Any], Awaitable[None]]

MOST_IDLE = 8

_idle: list[ThreadPoolExecutor] = []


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

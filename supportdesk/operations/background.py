"""Work that must not hold up anyone's stream."""

import asyncio
import logging
import multiprocessing
import os
import random
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from typing import ParamSpec, TypeVar

import django
from channels.db import database_sync_to_async

from supportdesk.chat.database import OUTAGES

P = ParamSpec("P")
T = TypeVar("T")
log = logging.getLogger(__name__)

_children = threading.BoundedSemaphore(2)


async def every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    """Repeat a chore for the life of the server. Every server does, so it must be safe to run twice at once."""
    while True:
        await asyncio.sleep(seconds * random.uniform(0.8, 1.2))
        try:
            await chore()
        except OUTAGES:
            continue
        except Exception:
            log.exception("chore failed")


async def on_a_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Short database work for a chore, off the threads that turns and sockets depend on."""
    result: T = await database_sync_to_async(work, thread_sensitive=False)(*args, **kwargs)
    return result


def in_child_process(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Heavy computing, at low priority. On a thread it would take the interpreter's lock from the streams.

    It blocks, so call it from a thread. The work and its result must pickle, and it must not use the database.
    """
    spawn = multiprocessing.get_context("spawn")
    with _children, ProcessPoolExecutor(1, spawn) as child:
        if hasattr(os, "nice"):
            child.submit(os.nice, 15)  # first, since starting Django is heavy too
        child.submit(django.setup)
        return child.submit(work, *args, **kwargs).result()

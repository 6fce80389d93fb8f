"""One thread, with one lasting connection, for the short transactions of turns."""

import asyncio
import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _
from psycopg_pool import ConnectionPool

from tenants.errors import Refused

T = TypeVar("T")
log = logging.getLogger(__name__)

OUTAGES = (OperationalError, InterfaceError)
STALL_SECONDS = 5  # a frozen database raises no error
# A host that vanishes closes nothing. Without keep-alives each end would wait for the other for hours.
KEEPALIVES = {"keepalives_idle": 5, "keepalives_interval": 2, "keepalives_count": 3}


class Unavailable(Refused):
    """Nothing is known to have been stored. It is always safe to send the same `client_id` again."""

    def __init__(self) -> None:
        super().__init__("unavailable", _("The desk cannot store anything right now. Try again in a moment."))


def unpooled_connection() -> BaseDatabaseWrapper:
    """A connection that pages cannot crowd out, and that lasts until it is closed."""
    own = connection.copy()
    own.settings_dict["OPTIONS"].pop("pool", None)
    if own.vendor == "postgresql":
        options = own.settings_dict["OPTIONS"] = KEEPALIVES | own.settings_dict["OPTIONS"]
        session = {f"tcp_{name}": options[name] for name in KEEPALIVES}
        session["idle_in_transaction_session_timeout"] = 10_000  # a frozen server must not keep a tenant's lock
        options["options"] = " ".join([options.get("options", ""), *(f"-c {k}={v}" for k, v in session.items())])
    return own


def _pages_pool() -> ConnectionPool | None:
    pool: ConnectionPool | None = getattr(connections.create_connection("default"), "pool", None)
    return pool


class TurnDatabase:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "turns", initializer=self._connect_thread)
        self._down = self._disconnected = self._closed = False
        self._refused_at = -math.inf
        self._busy_since = math.inf
        if pool := _pages_pool():  # its pauses between tries double, so pages would stay down long after an outage
            pool.reconnect_timeout = 2

    @property
    def is_up(self) -> bool:
        return not self._down and not self._stalled

    @property
    def _stalled(self) -> bool:
        return time.monotonic() - self._busy_since > STALL_SECONDS

    @staticmethod
    def _connect_thread() -> None:
        connections["default"] = own = unpooled_connection()
        if own.vendor == "postgresql":  # it takes longer to plan these statements than to run them
            own.settings_dict["OPTIONS"] |= {"server_side_binding": True, "prepare_threshold": 1}

    async def run(self, work: Callable[[], T], then: Callable[[T], object] | None = None) -> T:
        """Run `work` on the thread. `then` runs on the loop, in commit order, even if the caller has gone away."""
        if self._stalled or self._closed:
            raise Unavailable
        loop, asked_at = asyncio.get_running_loop(), time.monotonic()
        outcome: asyncio.Future[T] = loop.create_future()

        def deliver(result: T) -> None:
            try:
                if then:
                    then(result)
            finally:
                if not outcome.done():
                    outcome.set_result(result)

        def fail(error: Exception) -> None:
            if not outcome.done():
                outcome.set_exception(error)

        def on_thread() -> None:
            try:
                loop.call_soon_threadsafe(deliver, self._guarded(work, asked_at))
            except Exception as error:
                loop.call_soon_threadsafe(fail, error)

        self._thread.submit(on_thread)
        return await outcome

    def _guarded(self, work: Callable[[], T], asked_at: float) -> T:
        if asked_at < self._refused_at:  # or each in the line would wait out a connect timeout of its own
            raise Unavailable
        self._busy_since = time.monotonic()
        try:
            self._connect()
            result = work()
        except OUTAGES as error:
            if not self._down:
                log.error("database unavailable", exc_info=True)
            self._down = True
            self._disconnected = connection.connection is None or not connection.is_usable()
            with contextlib.suppress(*OUTAGES):
                connection.close()
            raise Unavailable from error
        finally:
            self._busy_since = math.inf
        if self._down:
            log.warning("database available again")
        self._down = False
        return result

    def _connect(self) -> None:
        try:
            connection.ensure_connection()
        except OUTAGES:
            self._refused_at = time.monotonic()
            raise
        if self._disconnected:
            self._disconnected = False
            if (pool := _pages_pool()) and not pool.closed:  # or each dead connection would cost some page a pause
                threading.Thread(target=pool.check, name="pool-check", daemon=True).start()

    async def close(self) -> None:
        self._closed = True
        await asyncio.wrap_future(self._thread.submit(lambda: connection.close()))
        self._thread.shutdown()

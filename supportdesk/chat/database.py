"""One thread, with one lasting connection, for the short transactions of turns."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _

from tenants.errors import Refused

T = TypeVar("T")
log = logging.getLogger(__name__)

OUTAGES = (OperationalError, InterfaceError)


class Unavailable(Refused):
    """Nothing is known to have been stored. It is always safe to send the same `client_id` again."""

    def __init__(self) -> None:
        super().__init__("unavailable", _("The desk cannot store anything right now. Try again in a moment."))


def unpooled_connection() -> BaseDatabaseWrapper:
    """A connection that pages cannot crowd out, and that lasts until it is closed."""
    own = connection.copy()
    own.settings_dict["OPTIONS"].pop("pool", None)
    if own.vendor == "postgresql":  # a frozen server must not keep a tenant's lock
        options = own.settings_dict["OPTIONS"]
        options["options"] = f"{options.get('options', '')} -c idle_in_transaction_session_timeout=10s"
    return own


class TurnDatabase:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "turns", initializer=self._connect_thread)
        self._down = False

    @staticmethod
    def _connect_thread() -> None:
        connections["default"] = unpooled_connection()

    async def run(self, work: Callable[[], T], then: Callable[[T], object] | None = None) -> T:
        """Run `work` on the thread. `then` runs on the loop, in commit order, even if the caller has gone away."""
        loop = asyncio.get_running_loop()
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
                loop.call_soon_threadsafe(deliver, self._guarded(work))
            except Exception as error:
                loop.call_soon_threadsafe(fail, error)

        self._thread.submit(on_thread)
        return await outcome

    def _guarded(self, work: Callable[[], T]) -> T:
        try:
            result = work()
        except OUTAGES as error:
            if not self._down:
                log.error("database unavailable", exc_info=True)
            self._down = True
            with contextlib.suppress(*OUTAGES):
                connection.close()
            raise Unavailable from error
        if self._down:
            log.warning("database available again")
        self._down = False
        return result

    async def close(self) -> None:
        await self.run(lambda: connection.close())
        self._thread.shutdown()

"""Which servers may run on one database at once, by locks that die with their process."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from typing import Protocol

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from filelock import ReadWriteLock, Timeout

from supportdesk.chat.database import OUTAGES, unpooled_connection
from supportdesk.operations.secret_key import key_fingerprint
from tenants.models import Installation

log = logging.getLogger(__name__)

SERVER_LOCKS = 2  # the first key of these advisory locks
STARTING, RUNNING = 1, 2
RETAKE_SECONDS = 1


class Locks(Protocol):
    def take(self, lock: int, *, shared: bool = False, wait: bool = False) -> bool: ...
    def release(self, lock: int, *, shared: bool = False) -> None: ...
    def keep(self, lock: int, *, shared: bool) -> None: ...


class FileLocks:
    def __init__(self) -> None:
        database = connection.settings_dict["NAME"]
        self._locks = {lock: ReadWriteLock(f"{database}-lock{lock}") for lock in (STARTING, RUNNING)}

    def take(self, lock: int, *, shared: bool = False, wait: bool = False) -> bool:
        try:
            (self._locks[lock].acquire_read if shared else self._locks[lock].acquire_write)(blocking=wait)
        except Timeout:
            return False
        return True

    def release(self, lock: int, *, shared: bool = False) -> None:
        self._locks[lock].release()

    def keep(self, lock: int, *, shared: bool) -> None:
        """A file lock cannot be lost."""


class AdvisoryLocks:
    def __init__(self) -> None:
        self._connection = unpooled_connection()
        self._connection.inc_thread_sharing()

    def _call(self, function: str, lock: int) -> bool:
        with self._connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [SERVER_LOCKS, lock])
            return cursor.fetchone()[0] is not False

    def take(self, lock: int, *, shared: bool = False, wait: bool = False) -> bool:
        return self._call(f"pg_{'' if wait else 'try_'}advisory_lock{'_shared' if shared else ''}", lock)

    def release(self, lock: int, *, shared: bool = False) -> None:
        self._call(f"pg_advisory_unlock{'_shared' if shared else ''}", lock)

    def keep(self, lock: int, *, shared: bool) -> None:
        """Take the lock again whenever the database has restarted."""

        def watch() -> None:
            held = True
            while True:
                time.sleep(RETAKE_SECONDS)
                with contextlib.suppress(*OUTAGES):
                    if not (held and self._connection.is_usable()):
                        held = False
                        self._connection.close()
                        held = self.take(lock, shared=shared)
                        if not held:
                            log.error("another server started during an outage; stop one, or set REDIS_URL on all")

        threading.Thread(target=watch, name="presence", daemon=True).start()


class Presence:
    """Hold on to this for as long as the server runs."""

    def __init__(self) -> None:
        self.shared = bool(settings.REDIS_URL)
        self._locks: Locks = FileLocks() if connection.vendor == "sqlite" else AdvisoryLocks()

    @contextlib.contextmanager
    def starting(self) -> Iterator[None]:
        """One server at a time migrates and checks."""
        self._locks.take(STARTING, wait=True)
        if not self._locks.take(RUNNING, shared=self.shared):
            raise CommandError(
                "Another server is already running on this database. To run several, set REDIS_URL on all of them."
            )
        yield
        self._agree_on_secret_key()
        self._locks.release(STARTING)
        self._locks.keep(RUNNING, shared=self.shared)

    def _agree_on_secret_key(self) -> None:
        """The key can be changed only while no server is running."""
        fingerprint = key_fingerprint()
        agreed = Installation.objects.values_list("key_fingerprint", flat=True).first()
        if agreed and agreed != fingerprint and self.shared and self._has_company():
            raise CommandError(
                "A running server on this database has a different SECRET_KEY. Give them all the same one."
            )
        Installation.objects.update_or_create(pk=1, defaults={"key_fingerprint": fingerprint})

    def _has_company(self) -> bool:
        time.sleep(3 * RETAKE_SECONDS)  # if the database has just restarted, the others are still taking their locks
        self._locks.release(RUNNING, shared=True)
        if not self._locks.take(RUNNING):
            return True
        self._locks.release(RUNNING)
        return not self._locks.take(RUNNING, shared=True)

"""Every doorway (request, frame, task, command) enters a scope before it reads a tenant's rows."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import cast

from django.db import connection, transaction
from django.utils import timezone
from django_scopes import scope, scopes_disabled

TENANT_LOCKS = 1  # the first key of PostgreSQL's advisory locks on tenants


def tenant_scope(tenant_id: int) -> AbstractContextManager[None]:
    if not isinstance(tenant_id, int):  # django-scopes reads None as "every tenant"
        raise TypeError("A tenant scope needs a tenant's id.")
    return cast(AbstractContextManager[None], scope(tenant=tenant_id))


def across_tenants() -> AbstractContextManager[None]:
    """For operators, and for finding out which tenant a credential belongs to."""
    return cast(AbstractContextManager[None], scopes_disabled())


def database_time() -> datetime:
    """The one clock that all servers share."""
    return _time_after("")


def _time_after(waiting_for: str, *values: int) -> datetime:
    if connection.vendor == "sqlite":  # it runs on our clock, and its immediate transactions are a lock already
        return timezone.now()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT clock_timestamp() {waiting_for}", values)
        now: datetime = cursor.fetchone()[0]
    return now.astimezone(UTC)


@contextmanager
def locked_tenant(tenant_id: int) -> Iterator[datetime]:
    """A transaction in the tenant's scope, which no other such transaction overlaps. Yields the database's time.

    Queue, placement and membership rules are all decided under this one lock, so they hold across servers.
    """
    with tenant_scope(tenant_id), transaction.atomic():
        yield _time_after("FROM pg_advisory_xact_lock(%s, %s)", TENANT_LOCKS, tenant_id)

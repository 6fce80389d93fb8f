"""Changes to pooled sessions. Callers hold the tenant's lock."""

from datetime import datetime

from django.db.models import F, QuerySet

from supportdesk.pools import routing
from supportdesk.pools.models import Placement, Pool, PooledSession, SessionState

UNREADY_TURNS_BEFORE_REPLACING = 3


def retire(sessions: QuerySet[PooledSession], because: str | F, now: datetime) -> None:
    """Their running turns finish, and their members are placed afresh."""
    sessions = sessions.exclude(state=SessionState.RETIRED)
    Placement.objects.filter(session__in=sessions).update(session=None, leaving=False)
    sessions.update(state=SessionState.RETIRED, retired_because=because, retired_at=now, tend_at=now)


def replace(broken: PooledSession, because: str, now: datetime) -> PooledSession:
    """Give a broken session's place and members to one with a new id."""
    # The successor is opened last, because one number has one open session.
    successor = PooledSession.objects.create(
        tenant_id=broken.tenant_id,
        pool_id=broken.pool_id,
        assistant_id=broken.assistant_id,
        number=broken.number,
        state=SessionState.DRAINING,
        retired_because=broken.retired_because,
        delete_confirmed=broken.delete_confirmed,
    )
    broken.placements.update(session=successor)
    retire(PooledSession.objects.filter(pk=broken.pk), because, now)
    successor.state = broken.state
    successor.save(update_fields=["state"])
    return successor


def retire_emptied(pool: Pool, now: datetime) -> None:
    """Draining ends when the last member has left."""
    occupied = routing.members_by_session(pool.pk, pool.is_default)
    emptied = pool.sessions.filter(state=SessionState.DRAINING).exclude(pk__in=occupied)
    retire(emptied, F("retired_because"), now)

"""Changes to pooled sessions. Callers hold the tenant's lock."""

from datetime import datetime

from django.db.models import QuerySet

from supportdesk.pools.models import Placement, PooledSession, SessionState

UNREADY_TURNS_BEFORE_REPLACING = 3


def retire(sessions: QuerySet[PooledSession], because: str, now: datetime) -> None:
    """Their running turns finish, and their members are placed afresh."""
    sessions = sessions.exclude(state=SessionState.RETIRED)
    Placement.objects.filter(session__in=sessions).update(session=None, leaving=False)
    sessions.update(state=SessionState.RETIRED, retired_because=because, retired_at=now)


def replace(broken: PooledSession, because: str, now: datetime) -> PooledSession:
    """Give a broken session's place and members to one with a new id."""
    placements = list(broken.placements.values_list("pk", flat=True))
    retire(PooledSession.objects.filter(pk=broken.pk), because, now)
    successor = PooledSession.objects.create(
        tenant_id=broken.tenant_id,
        pool_id=broken.pool_id,
        assistant_id=broken.assistant_id,
        number=broken.number,
        state=broken.state,
    )
    Placement.objects.filter(pk__in=placements).update(session=successor, leaving=broken.state != SessionState.OPEN)
    return successor

"""What an admin does to a pool that is in use. `moves` says beforehand whom each of these would move."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.pools import moves
from supportdesk.pools.models import Pool, PooledSession, SessionState
from supportdesk.pools.moves import Moves, When
from tenants.audit import Action
from tenants.errors import Refused
from tenants.scope import locked_tenant

PAUSED = Action("pools.paused", gettext_noop("Paused the pool %(subject)s"))
RESUMED = Action("pools.resumed", gettext_noop("Resumed the pool %(subject)s"))
DRAINED = Action("pools.drained", gettext_noop("Drained a session of the pool %(subject)s"))
ROTATED = Action("pools.rotated", gettext_noop("Rotated the pool %(subject)s"))
REBALANCED = Action("pools.rebalanced", gettext_noop("Rebalanced the pool %(subject)s"))
DISCARDED = Action("pools.discarded", gettext_noop("Confirmed deleting a retired session of the pool %(subject)s"))


def stored(pool_id: int) -> Pool:
    return Pool.objects.select_related("grant__assistant").get(pk=pool_id)


def set_paused(pool: Pool, paused: bool) -> None:
    """Running replies finish, and new questions wait in the queue."""
    with locked_tenant(pool.tenant_id):
        if Pool.objects.filter(pk=pool.pk).exclude(paused=paused).update(paused=paused):
            (PAUSED if paused else RESUMED).record(pool.tenant_id, pool)
    pool.paused = paused


def drain(session: PooledSession, when: When, *, delete: bool = False) -> int:
    """Returns how many members it moves. `delete` confirms that its files may go once it is empty."""
    with locked_tenant(session.tenant_id) as now:
        planned = moves.to_close(stored(session.pool_id), moves.DRAINED, session)
        if planned.closing:
            details = planned.carry_out(when, now) | _confirm_deleting(planned, delete)
            DRAINED.record(session.tenant_id, planned.pool, details={"session": session.key, **details})
    return planned.count


def rotate(pool: Pool, when: When, *, delete: bool = False) -> int:
    """Replace every session, since each keeps the version of the agent that it was created with."""
    with locked_tenant(pool.tenant_id) as now:
        planned = moves.to_close(stored(pool.pk), moves.ROTATED)
        details = planned.carry_out(when, now) | _confirm_deleting(planned, delete)
        ROTATED.record(pool.tenant_id, pool, details={"sessions": len(planned.closing), **details})
    return planned.count


def _confirm_deleting(planned: Moves, delete: bool) -> dict[str, object]:
    PooledSession.objects.filter(pk__in=planned.closing).update(delete_confirmed=delete)
    return {"delete": True} if delete else {}


def rebalance(pool: Pool, when: When) -> None:
    """Make the moves that an earlier change of size left undone."""
    with locked_tenant(pool.tenant_id) as now:
        pool = stored(pool.pk)
        REBALANCED.record(pool.tenant_id, pool, details=moves.to_fit(pool, pool.limits).carry_out(when, now))


def discard(session: PooledSession) -> None:
    """Confirm that a retired session may be deleted in Foundry, with whatever members kept in it."""
    with locked_tenant(session.tenant_id) as now:
        retired = PooledSession.objects.filter(pk=session.pk, state=SessionState.RETIRED)
        if not retired.update(delete_confirmed=True, tend_at=now):
            raise Refused("in_use", _("That session is still in use. Drain it first."))
        DISCARDED.record(session.tenant_id, session.pool, details={"session": session.key})

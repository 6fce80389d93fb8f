"""Stops retired sessions in Foundry, and deletes those that hold nothing or whose deletion an admin confirmed."""

import asyncio
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_noop

from supportdesk.chat.models import Turn
from supportdesk.foundry.client import Caller, Foundry
from supportdesk.foundry.errors import FoundryError
from supportdesk.operations.background import on_a_thread
from supportdesk.pools import sessions
from supportdesk.pools.models import Pool, PooledSession, SessionState, Usage
from tenants.audit import Action
from tenants.scope import across_tenants, database_time, locked_tenant

DELETED = Action("pools.session_deleted", gettext_noop("Deleted a retired session of the pool %(subject)s in Foundry"))

SETTLING = timedelta(seconds=30)  # Foundry stores a reply a moment after it ends, and a stop could lose it
TRY_AGAIN = timedelta(minutes=5)
TRY_AGAIN_IF_REFUSED = timedelta(days=1)
EXPIRY = timedelta(days=30)  # by then Foundry has removed it
SESSIONS_PER_TENANT = 10  # in one round


@dataclass(frozen=True)
class Chore:
    session: PooledSession
    caller: Caller
    delete: bool


async def tend_sessions(foundry: Foundry) -> None:
    """Safe on several servers at once: each session is claimed before Foundry is called."""
    for tenant in await on_a_thread(_tenants_with_work):
        chores = await on_a_thread(_claim, tenant)
        results = await asyncio.gather(*(_do(foundry, chore) for chore in chores))
        for chore, errors in zip(chores, results, strict=True):
            await on_a_thread(_record, chore, errors)


def _due() -> QuerySet[PooledSession]:
    return PooledSession.objects.filter(state=SessionState.RETIRED, tend_at__lte=database_time())


def _tenants_with_work() -> set[int]:
    with across_tenants():
        draining = PooledSession.objects.filter(state=SessionState.DRAINING)
        return set((_due() | draining).values_list("tenant", flat=True))


def _claim(tenant: int) -> list[Chore]:
    with locked_tenant(tenant) as now:
        for pool in Pool.objects.filter(sessions__state=SessionState.DRAINING).distinct():
            sessions.retire_emptied(pool, now)
        busy = Turn.objects.filter(ended_at=None, session__isnull=False).values("session")
        quiet = _due().filter(Q(used_at=None) | Q(used_at__lte=now - SETTLING)).exclude(pk__in=busy)
        claimed = list(quiet.select_related("assistant", "pool").order_by("tend_at")[:SESSIONS_PER_TENANT])
        PooledSession.objects.filter(pk__in=[each.pk for each in claimed]).update(tend_at=now + TRY_AGAIN)
        return [
            Chore(each, Caller(each.assistant.agent, _opener(each)), each.delete_confirmed or each.assistant.stateless)
            for each in claimed
        ]


def _opener(session: PooledSession) -> str:
    """Foundry may let only the person whose turn opened a session manage it, which is also what `doctor` tries."""
    around = (session.created_at - timedelta(hours=1), session.created_at + timedelta(hours=1))
    turns = Usage.objects.filter(pool=session.pool_id, asked_at__range=around, session=session, member__isnull=False)
    identity = turns.order_by("started_at").values_list("member__identity", flat=True).first()
    return identity or f"janitor-{secrets.token_hex(16)}"


async def _do(foundry: Foundry, chore: Chore) -> dict[str, FoundryError | None]:
    """The error of each step that was tried, by the column that records the step."""
    steps = {"stopped_at": foundry.stop_session} | ({"deleted_at": foundry.delete_session} if chore.delete else {})
    errors: dict[str, FoundryError | None] = {}
    for column, step in steps.items():
        if not getattr(chore.session, column):
            errors[column] = None
            try:
                await step(chore.caller, chore.session.key)
            except FoundryError as error:
                errors[column] = None if error.status == 404 else error
    return errors


def _record(chore: Chore, errors: dict[str, FoundryError | None]) -> None:
    session = chore.session
    with locked_tenant(session.tenant_id) as now:
        done = {column: now for column, error in errors.items() if not error}
        error = next(reversed(errors.values()), None)  # once it is deleted, a refused stop no longer matters
        next_try = None
        if error and now - (session.retired_at or now) < EXPIRY:
            next_try = now + (TRY_AGAIN_IF_REFUSED if error.status in (401, 403, 405) else TRY_AGAIN)
        row = PooledSession.objects.filter(pk=session.pk)
        row.update(**done, tend_answer=error.answer if error else "")
        # A confirmation that came in meanwhile has made it due again.
        row.filter(delete_confirmed=session.delete_confirmed).update(tend_at=next_try)
        if "deleted_at" in done:
            DELETED.record(session.tenant_id, session.pool, details={"session": session.key})

"""What each server does to the database about once a second, whether or not anything told it to."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from types import SimpleNamespace
from typing import NamedTuple

from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, Max, Q
from django.db.models.functions import Now

from supportdesk.chat import limits, sql, wording
from supportdesk.chat.admission import admit, job_for
from supportdesk.chat.ending import end_turn
from supportdesk.chat.models import Status, Turn
from supportdesk.chat.state import Changes, Ending, TurnState
from supportdesk.foundry.client import Caller
from tenants.scope import across_tenants, database_time, locked_tenant


@dataclass(frozen=True, slots=True)
class Checkpoint:
    tenant: int
    turn: int
    response_ids: str
    reply: str | None  # None if it has not changed
    seq: int | None
    sources: str = ""


class Unfinished(NamedTuple):
    id: int
    tenant_id: int
    member_id: int
    status: str
    seq: int
    server: str
    must_stop: bool
    expired: bool


def renew(server: str, checkpoints: list[Checkpoint]) -> None:
    """Extend this server's leases and save the text so far, all in one commit."""
    with transaction.atomic():
        lease = database_time() + timedelta(seconds=limits.LEASE_SECONDS)
        for each in sorted(checkpoints, key=lambda each: each.turn):
            values = {"turn": each.turn, "response_ids": each.response_ids, "reply": each.reply, "seq": each.seq}
            sql.run(sql.CHECKPOINT, each.tenant, server=server, lease=lease, sources=each.sources, **values)


def unfinished_turns() -> list[Unfinished]:
    revoked = Q(member__active=False) | Q(tenant__suspended=True) | Q(member__user__is_active=False)
    with across_tenants():
        turns = Turn.objects.filter(ended_at=None).annotate(
            must_stop=ExpressionWrapper(Q(stop_requested=True) | revoked, BooleanField()),
            expired=ExpressionWrapper(Q(lease_expires_at__lt=Now()), BooleanField()),
        )
        return [Unfinished(*row) for row in turns.values_list(*Unfinished._fields)]


def latest_turn() -> int:
    with across_tenants():
        return Turn.objects.aggregate(latest=Max("pk"))["latest"] or 0


def members_of_turns_after(turn_id: int) -> dict[int, int]:
    with across_tenants():
        return dict(Turn.objects.filter(pk__gt=turn_id).values_list("pk", "member"))


def states_of(turn_ids: list[int]) -> list[TurnState]:
    with across_tenants():
        return [TurnState.of(turn) for turn in Turn.objects.filter(pk__in=turn_ids).order_by("pk")]


def interrupt_abandoned(tenant: int, server: str | None, expired: Collection[int] | None) -> Changes:
    """End the turns of servers that died, keeping their text so far, and hand their slots on.

    Only those that were seen to have `expired`, since living servers' leases also run out while all wait for the lock.
    None means every running turn.
    """
    changes = Changes(tenant)
    with locked_tenant(tenant) as now:
        running = Turn.objects.filter(ended_at=None, status=Status.RUNNING)
        abandoned = running if expired is None else running.filter(pk__in=expired, lease_expires_at__lt=now)
        for turn in abandoned.select_for_update().order_by("pk").only("server", "stop_requested"):
            ending = Ending(Status.STOPPED) if turn.stop_requested else Ending(Status.FAILED, wording.INTERRUPTED)
            end_turn(changes, turn.pk, turn.server, ending, now)
        admit(changes, server, now)
    return changes


def adopt(tenant: int, turn_id: int) -> Changes:
    """Pick up a turn that this server claimed without hearing so, because the connection broke during the commit."""
    changes = Changes(tenant)
    with locked_tenant(tenant) as now:
        turns = Turn.objects.filter(pk=turn_id, status=Status.RUNNING)
        turns.update(lease_expires_at=now + timedelta(seconds=limits.LEASE_SECONDS))
        for turn in turns.select_related("member", "assistant", "session__pool"):
            assert turn.assistant
            assert turn.session
            caller = Caller(turn.assistant.agent, turn.member.identity)
            job = job_for(
                SimpleNamespace(**vars(turn)),
                caller,
                turn.assistant.pk,
                turn.session.pk,
                turn.session.key,
                not turn.session.pool.own_knowledge,
            )
            changes.turns[turn_id] = job.turn
            changes.jobs.append(job)
    return changes

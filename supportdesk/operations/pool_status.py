"""What a pool is doing now: figures and members, never text."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, F, Q
from django.utils.translation import gettext_lazy as _

from supportdesk.chat import wording
from supportdesk.chat.models import Status, Turn
from supportdesk.pools import moves, routing
from supportdesk.pools.models import Pool, PooledSession, SessionState, Usage
from supportdesk.pools.policy import STRATEGIES
from tenants.scope import database_time

RECENT = timedelta(days=1)
QUEUE_SHOWN = 12
FAILURES_SHOWN = 8
RETIRED_SHOWN = 5
MOST_SLOTS_DRAWN = 16

BROKEN = {"failed": _("Replaced: Foundry reported that it had failed"), "never_ready": _("Replaced: it never woke")}
REASONS = BROKEN | {
    moves.RESIZED: _("The pool was made smaller"),
    moves.DRAINED: _("Drained by an admin"),
    moves.ROTATED: _("The pool was rotated"),
    moves.ASSISTANT_CHANGED: _("The pool changed its assistant"),
}


@dataclass(frozen=True)
class SessionStatus:
    row: PooledSession
    members: int = 0
    leaving: int = 0
    busy: int = 0
    slots: int = 0
    awake: bool = False

    @property
    def reason(self) -> str:
        return str(REASONS.get(self.row.retired_because, ""))

    @property
    def slots_taken(self) -> list[bool]:
        return [slot < self.busy for slot in range(self.slots)] if self.slots <= MOST_SLOTS_DRAWN else []

    @property
    def will_be_deleted(self) -> bool:
        return bool(self.row.tend_at) and (self.row.delete_confirmed or self.row.assistant.stateless)


@dataclass(frozen=True)
class Waiting:
    member: str
    seconds: int
    reason: str


@dataclass(frozen=True)
class Failure:
    usage: Usage
    explanation: str


def busy_slots() -> dict[int, int]:
    """Running turns by session."""
    running = Turn.objects.filter(ended_at=None, status=Status.RUNNING)
    return dict(running.values_list("session").annotate(Count("pk")))


def is_awake(session: PooledSession, busy: int, now: datetime) -> bool:
    """By our own clock: asking Foundry would cost a call for each session."""
    return busy > 0 or bool(
        session.used_at and (now - session.used_at).total_seconds() < session.assistant.idle_timeout
    )


def is_over_size(pool: Pool, members: int) -> bool:
    return STRATEGIES[pool.strategy].sticky and members > pool.max_sessions * pool.users_per_session


def awake_by_pool() -> Counter[int]:
    busy, now = busy_slots(), database_time()
    live = PooledSession.objects.exclude(state=SessionState.RETIRED).select_related("assistant")
    return Counter(row.pool_id for row in live if is_awake(row, busy.get(row.pk, 0), now))


class PoolStatus:
    def __init__(self, pool: Pool) -> None:
        self.pool, self.now = pool, database_time()
        self.sticky = STRATEGIES[pool.strategy].sticky
        self._read_sessions()
        self._read_queue()
        failed = Usage.objects.filter(pool=pool, status=Status.FAILED, asked_at__gte=self.now - RECENT)
        self.failed = failed.count()
        self.failures = [
            Failure(usage, wording.describe_problem(usage.problem) if usage.problem in wording.PROBLEMS else "")
            for usage in failed.order_by("-asked_at")[:FAILURES_SHOWN]
        ]

    def _read_sessions(self) -> None:
        pool, busy = self.pool, busy_slots()
        members = routing.members_of(pool.pk, pool.is_default)
        groups = members.values_list("placement__session").annotate(
            Count("pk"), leaving=Count("pk", filter=Q(placement__leaving=True))
        )
        placed = {session: (count, leaving) for session, count, leaving in groups}
        shown = ~Q(state=SessionState.RETIRED) | Q(retired_at__gte=self.now - RECENT) | Q(pk__in=busy)
        rows = pool.sessions.filter(shown).select_related("assistant")
        every = [
            SessionStatus(
                row,
                *placed.get(row.pk, (0, 0)),
                busy=busy.get(row.pk, 0),
                slots=pool.turns_per_session,
                awake=is_awake(row, busy.get(row.pk, 0), self.now),
            )
            for row in rows.order_by(F("retired_at").desc(), "number", "pk")
        ]
        self.sessions = [each for each in every if each.row.state != SessionState.RETIRED]
        retired = [each for each in every if each.row.state == SessionState.RETIRED]
        self.retired = retired[:RETIRED_SHOWN]
        self.replaced = sum(each.row.retired_because in BROKEN for each in retired)

        in_service = [each for each in self.sessions if each.row.state == SessionState.OPEN]
        self.members = sum(count for count, _leaving in placed.values())
        self.awake = sum(each.awake for each in self.sessions)
        self.draining = len(self.sessions) - len(in_service)
        self.running = sum(each.busy for each in every)
        self.over_size = is_over_size(pool, self.members)

    def _read_queue(self) -> None:
        # By today's routes, which is how the queue is served.
        here = Q(member__team__route__pool=self.pool.pk)
        queued = Turn.objects.filter(ended_at=None, status=Status.QUEUED).filter(
            here | Q(member__team__route=None) if self.pool.is_default else here
        )
        self.waiting = queued.count()
        oldest = queued.order_by("created_at").values_list("member__email", "created_at", "queued_for")[:QUEUE_SHOWN]
        self.queue = [
            Waiting(email, max(0, int((self.now - asked_at).total_seconds())), self._why(reason))
            for email, asked_at, reason in oldest
        ]
        self.waiting_unshown = max(0, self.waiting - len(self.queue))

    def _why(self, queued_for: str) -> str:
        return wording.describe_wait(wording.PAUSED if self.pool.paused else queued_for or wording.FOLLOW_UP)

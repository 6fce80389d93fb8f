"""Whom a change takes out of their session. It is worked out first, so that it can be said before it is done.

Moving only changes where a member's next turn goes, so no running reply is cut. Callers hold the tenant's lock.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from itertools import count
from typing import NamedTuple

from django.db.models import F

from supportdesk.pools import routing, sessions
from supportdesk.pools.models import Placement, Pool, PooledSession, SessionState
from supportdesk.pools.policy import STRATEGIES, Limits, hashed_number

RESIZED, DRAINED, ROTATED, ASSISTANT_CHANGED = "resized", "drained", "rotated", "assistant_changed"
IDS_PER_STATEMENT = 10_000


class When(StrEnum):
    NOW = "now"
    NEXT_SHIFT = "next_shift"
    UNASKED = "unasked"  # nobody has agreed, so members stay where they are unless the assistant is stateless


class Seat(NamedTuple):
    placement: int
    member: int
    leaving: bool


@dataclass
class Moves:
    pool: Pool  # as it is stored
    because: str = RESIZED
    seats: list[Seat] = field(default_factory=list)
    closing: list[int] = field(default_factory=list)  # sessions that take no new members
    numbers: dict[int, int] = field(default_factory=dict)  # sessions that are opened again or renumbered
    staying: list[Seat] = field(default_factory=list)  # who need not leave after all

    @property
    def count(self) -> int:
        return len(self.seats)

    @property
    def needs_consent(self) -> bool:
        return bool(self.seats) and not self.pool.grant.assistant.stateless

    @property
    def can_wait(self) -> bool:
        return self.needs_consent and self.because != ASSISTANT_CHANGED  # a session belongs to one assistant

    def carry_out(self, when: When, now: datetime) -> dict[str, object]:
        """Returns what was done, for the audit log."""
        when = when if self.can_wait else When.NOW
        closing = PooledSession.objects.filter(pk__in=self.closing)
        closing.update(state=SessionState.DRAINING, retired_because=self.because)
        for session, number in self.numbers.items():
            PooledSession.objects.filter(pk=session).update(state=SessionState.OPEN, number=number, retired_because="")
        _update(self.staying, leaving=False)
        if when is When.NOW:
            _update(self.seats, session=None, leaving=False)
        elif when is When.NEXT_SHIFT:
            _update(self.seats, leaving=True)
        sessions.retire_emptied(self.pool, now)
        return {"members_moved": self.count, "when": when.value} if self.seats and when is not When.UNASKED else {}


def _update(seats: list[Seat], **values: object) -> None:
    for start in range(0, len(seats), IDS_PER_STATEMENT):
        batch = seats[start : start + IDS_PER_STATEMENT]
        Placement.objects.filter(pk__in=[seat.placement for seat in batch]).update(**values)


def _seats_by_session(pool: Pool) -> dict[int, list[Seat]]:
    """Whoever asked most recently comes first."""
    placed = routing.members_of(pool.pk, pool.is_default).filter(placement__session__pool=pool.pk)
    placed = placed.order_by(F("placement__served_at").desc(nulls_last=True), "pk")
    seats = defaultdict(list)
    columns = ("placement__session", "placement", "pk", "placement__leaving")
    for session, placement, member, leaving in placed.values_list(*columns):
        seats[session].append(Seat(placement, member, leaving))
    return seats


def to_close(pool: Pool, because: str, only: PooledSession | None = None) -> Moves:
    """Empty one session, or all of them."""
    live = pool.sessions.exclude(state=SessionState.RETIRED)
    closing = list((live.filter(pk=only.pk) if only else live).values_list("pk", flat=True))
    seats = _seats_by_session(pool)
    return Moves(pool, because, [seat for session in closing for seat in seats[session]], closing)


def to_fit(pool: Pool, limits: Limits) -> Moves:
    """The fewest moves after which the pool's sessions and members agree with `limits`."""
    seats, moves = _seats_by_session(pool), Moves(pool)
    # A session that drains only because the pool was made smaller can serve again.
    candidates = [
        session
        for session in pool.sessions.exclude(state=SessionState.RETIRED)
        if session.state == SessionState.OPEN or session.retired_because == RESIZED
    ]
    candidates.sort(key=lambda each: (each.state != SessionState.OPEN, -len(seats[each.pk]), each.number))
    numbers = _numbers(candidates, limits)
    settled = {}
    for session in candidates:
        own, is_open = seats[session.pk], session.state == SessionState.OPEN
        if session.pk in numbers:
            settled[session.pk] = [seat for seat in own if not (is_open and seat.leaving)]
            moves.staying += [] if is_open else own
            if not is_open or numbers[session.pk] != session.number:
                moves.numbers[session.pk] = numbers[session.pk]
        elif is_open or not all(seat.leaving for seat in own):
            moves.closing.append(session.pk)
            moves.seats += own

    if not STRATEGIES[limits.strategy].sticky:
        moves.seats = [seat for own in seats.values() for seat in own]
    elif limits.strategy == "hash":
        for pk, own in settled.items():
            moves.seats += [seat for seat in own if hashed_number(str(seat.member), limits.max_sessions) != numbers[pk]]
    else:
        # A pool that is over its size has no emptier session to offer, beyond an even split.
        most = max(limits.users_per_session, math.ceil(sum(map(len, seats.values())) / limits.max_sessions))
        moves.seats += [seat for own in settled.values() for seat in own[most:]]
    return moves


def _numbers(best_first: list[PooledSession], limits: Limits) -> dict[int, int]:
    """The number of each session that stays open."""
    by_number = limits.strategy == "hash"  # the others do not mind which sessions stay
    kept = best_first if by_number else best_first[: limits.max_sessions]
    holders: dict[int, int] = {}
    for session in kept:
        if session.number < limits.max_sessions:
            holders.setdefault(session.number, session.pk)
    numbers = {session: number for number, session in holders.items()}
    if not by_number:
        unused = (number for number in count() if number not in holders)
        numbers |= {session.pk: next(unused) for session in kept if session.pk not in numbers}
    return numbers

"""Finds the cheapest size of each strategy that keeps the wait on target."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from supportdesk.pools.planner.outcome import COLD_START, IDLE_TIMEOUT, Outcome, Trace, turns_beyond_p99
from supportdesk.pools.planner.simulation import Miss, Simulation, TooManyLate, in_order, session_per_member
from supportdesk.pools.policy import MOST_SESSIONS, MOST_USERS_PER_SESSION, STRATEGIES, Limits

ROOM_TO_GROW = 1.25
# These two differ only once members leave, which no trace shows, so one replay serves both.
FILLING = ("least-loaded", "sticky-fill")


@dataclass(frozen=True, slots=True)
class Row:
    limits: Limits
    outcome: Outcome

    @property
    def needs_stateless(self) -> bool:
        return not STRATEGIES[self.limits.strategy].sticky


@dataclass(frozen=True, slots=True)
class Comparison:
    current: Row
    per_member: Outcome
    rows: tuple[Row, ...]  # each allowed strategy at its cheapest size on target or, if none is, at its nearest miss
    best: Row | None  # the current setting, unless another on target is cheaper; None if none is on target
    best_sticky: Row | None  # the same among the strategies that suit any assistant


def limits_for_head_count(members: int) -> Limits:
    """A first size for a pool with no history. The spare sessions cost nothing until members need them."""
    usual = Limits()
    sessions = math.ceil(members * ROOM_TO_GROW / usual.users_per_session)
    return replace(usual, max_sessions=min(max(sessions, 1), MOST_SESSIONS))


def compare(
    turns: Trace,
    current: Limits,
    *,
    stateless: bool,
    session_cap: int | None = None,
    idle_timeout: float = IDLE_TIMEOUT,
    cold_start: float = COLD_START,
) -> Comparison:
    """Try each strategy that the assistant allows, with at most `session_cap` sessions.

    `turns_per_session` stays as it is: it says what a session can bear, which a trace cannot tell.
    """
    cap = MOST_SESSIONS if session_cap is None else min(session_cap, MOST_SESSIONS)
    search = _Search(in_order(turns), current, cap, idle_timeout, cold_start)
    allowed = [name for name, strategy in STRATEGIES.items() if stateless or strategy.sticky]
    as_it_is = search.in_full(current)
    rows = tuple(search.cheapest(name) for name in allowed) if turns and cap > 0 else ()
    candidates = sorted(rows, key=lambda row: row.limits.strategy != current.strategy)  # a tie changes the least
    if turns and current.strategy in allowed and current.max_sessions <= cap:
        candidates.insert(0, as_it_is)
    return Comparison(
        current=as_it_is,
        per_member=session_per_member(search.turns, idle_timeout, cold_start),
        rows=rows,
        best=_cheapest_on_target(candidates),
        best_sticky=_cheapest_on_target(row for row in candidates if not row.needs_stateless),
    )


def _cheapest_on_target(rows: Iterable[Row]) -> Row | None:
    on_target = (row for row in rows if row.outcome.meets_target)
    return min(on_target, key=lambda row: round(row.outcome.session_hours, 6), default=None)


def _slots_in_a_busy_hour(turns: Trace) -> float:
    """The average number of running turns, in an hour that is busier than nine in ten."""
    work: dict[float, float] = defaultdict(float)
    for start, _, duration in turns:
        work[start // 3600] += duration
    return sorted(work.values())[len(work) * 9 // 10] / 3600 if work else 0


class _Search:
    def __init__(self, turns: Trace, current: Limits, cap: int, idle_timeout: float, cold_start: float) -> None:
        self.turns, self.current, self.cap = turns, current, cap
        self.timings = idle_timeout, cold_start
        self.members = len({member for _, member, _ in turns})
        self.first_guess = math.ceil(_slots_in_a_busy_hour(turns) / current.turns_per_session)
        self.attempts: dict[Limits, Outcome | Miss] = {}

    def in_full(self, limits: Limits) -> Row:
        return Row(limits, Simulation(self.turns, limits, *self.timings).run())

    def attempt(self, limits: Limits) -> Outcome | Miss:
        """A replay that is given up as soon as it cannot meet the target."""
        if limits.strategy in FILLING:
            limits = replace(limits, strategy=FILLING[0])
        if limits not in self.attempts:
            try:
                found = Simulation(self.turns, limits, *self.timings, turns_beyond_p99(len(self.turns))).run()
                self.attempts[limits] = found
            except TooManyLate as stop:
                self.attempts[limits] = stop.miss
        return self.attempts[limits]

    def sized(self, strategy: str, sessions: int) -> Limits:
        if strategy not in FILLING:
            return replace(self.current, strategy=strategy, max_sessions=sessions)
        each = min(math.ceil(self.members / sessions), MOST_USERS_PER_SESSION)
        room = min(max(sessions, self.current.max_sessions), self.cap)  # unused sessions are never opened
        return replace(self.current, strategy=strategy, max_sessions=room, users_per_session=each)

    def cheapest(self, strategy: str) -> Row:
        """Too few sessions make turns queue, and too many leave sessions to fall asleep. Bisect between the two."""
        too_few, enough = 0, (min(self.cap, self.members) if strategy in FILLING else self.cap) + 1
        size = min(max(self.first_guess, 1), enough - 1)
        hits, misses = [], {}
        while too_few < size < enough:
            limits = self.sized(strategy, size)
            found = self.attempt(limits)
            if isinstance(found, Outcome):
                hits.append(Row(limits, found))
                enough = size
            else:
                misses[limits] = found.reached
                too_few, enough = (size, enough) if found.mostly_queued else (too_few, size)
            # Small steps up, because a miss is given up early and a hit is replayed to the end.
            size = min((too_few + enough) // 2, too_few + 1 + too_few // 4) if too_few else enough - 1 - enough // 4
        return _cheapest_on_target(hits) or self.in_full(max(misses, key=misses.__getitem__))

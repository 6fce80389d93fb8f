"""Plays the parts of the clock and of Foundry around `policy.decide`, which never learns a turn's length."""

import math
from collections import defaultdict
from heapq import heappop, heappush
from operator import itemgetter
from typing import NamedTuple

from supportdesk.pools.planner.line import Line
from supportdesk.pools.planner.outcome import COLD_START, IDLE_TIMEOUT, WAIT_TARGET, Outcome, Trace, Turn
from supportdesk.pools.policy import NEVER, STRATEGIES, Limits, Member, PoolState, Session, Waiter, decide


def replay(turns: Trace, limits: Limits, idle_timeout: float = IDLE_TIMEOUT, cold_start: float = COLD_START) -> Outcome:
    """What these turns would have cost, and how long they would have waited, in a pool with these limits."""
    return Simulation(in_order(turns), limits, idle_timeout, cold_start).run()


def session_per_member(turns: Trace, idle_timeout: float = IDLE_TIMEOUT, cold_start: float = COLD_START) -> Outcome:
    """The same without a pool. Nobody queues, and everyone wakes and pays for a session of their own."""
    ready_at: dict[str, float] = {}
    awake_until: dict[str, float] = {}
    waits, paid, cold_starts = [], 0.0, 0
    for start, member, duration in in_order(turns):
        paid_until = awake_until.get(member, NEVER)
        if start >= paid_until:
            paid_until, ready_at[member] = start, start + cold_start
            cold_starts += 1
        begins = max(start, ready_at[member])
        if begins > start:
            waits.append(_wait(start, begins))
        awake_until[member] = max(paid_until, begins + duration + idle_timeout)
        paid += awake_until[member] - paid_until
    return Outcome.of(len(turns), waits, paid, len(ready_at), cold_starts)


def in_order(turns: Trace) -> list[Turn]:
    return sorted(turns, key=itemgetter(0))


def _wait(asked: float, begins: float) -> float:
    return round(begins - asked, 6)  # or a wait of exactly the target could fall on either side of it


class Miss(NamedTuple):
    reached: float  # the trace's time at which the replay was given up
    mostly_queued: bool  # as opposed to held up by cold starts


class TooManyLate(Exception):
    def __init__(self, miss: Miss) -> None:
        self.miss = miss


class Simulation:
    """One replay of turns that are in order of time.

    The live pool shows `decide` its whole queue at every event. This shows it only the turns that the event can start,
    with the same result, so that an overloaded pool takes no longer to replay than an idle one.
    """

    def __init__(
        self, turns: Trace, limits: Limits, idle_timeout: float, cold_start: float, most_late: float = math.inf
    ) -> None:
        self.turns, self.idle_timeout, self.cold_start, self.most_late = turns, idle_timeout, cold_start, most_late
        self.pool = PoolState(limits)
        self.sticky = STRATEGIES[limits.strategy].sticky
        self.lines: dict[Session | None, Line] = defaultdict(Line)  # one for all, unless members have sessions
        self.endings: list[tuple[float, int, Session]] = []
        self.decide_again_at = math.inf
        self.woke_at: dict[Session, float] = {}
        self.waits: list[float] = []
        self.paid = 0.0
        self.cold_starts = self.late = self.late_from_queueing = 0

    def run(self) -> Outcome:
        members: dict[str, Member] = {}
        for number, (start, key, _) in enumerate(self.turns):
            self._advance(start)
            member = members.get(key) or members.setdefault(key, Member(key))
            if line := self.lines.get(member.session):
                line.join(Waiter(number, member, start))
            else:
                self._decide([Waiter(number, member, start)], start)
        self._advance(math.inf)
        paid = self.paid + sum(session.awake_until - woke for session, woke in self.woke_at.items())
        return Outcome.of(len(self.turns), self.waits, paid, len(self.woke_at), self.cold_starts)

    def _advance(self, until: float) -> None:
        endings = self.endings
        while endings:  # nobody waits unless a turn is running
            if self.decide_again_at < endings[0][0]:
                if self.decide_again_at > until:
                    return
                now, self.decide_again_at = self.decide_again_at, math.inf
                self._decide(self.lines[None].take_all(), now)
            elif endings[0][0] > until:
                return
            else:
                now, _, session = heappop(endings)
                session.busy -= 1
                session.awake_until = now + self.idle_timeout
                if line := self.lines.get(session if self.sticky else None):
                    self._decide([line.serve_first(now)], now)
        self.decide_again_at = math.inf

    def _decide(self, waiters: list[Waiter], now: float) -> None:
        decision = decide(self.pool, waiters, now)
        for waiter, session, wakes in decision.starts:
            if wakes:
                self._wake(session, now)
            begins = max(now, self.woke_at[session] + self.cold_start)
            heappush(self.endings, (begins + self.turns[waiter.turn][2], waiter.turn, session))
            if begins > waiter.since:
                self._note_wait(waiter.since, now, begins)
        if decision.places:
            self.decide_again_at = decision.decide_again_at
            for waiter in waiters:
                if waiter.turn in decision.places:
                    self.lines[waiter.member.session].join(waiter)

    def _wake(self, session: Session, now: float) -> None:
        if session in self.woke_at:
            self.paid += session.awake_until - self.woke_at[session]
        self.woke_at[session] = now
        self.cold_starts += 1

    def _note_wait(self, asked: float, got_slot: float, begins: float) -> None:
        self.waits.append(wait := _wait(asked, begins))
        if wait >= WAIT_TARGET:
            self.late += 1
            self.late_from_queueing += got_slot - asked > begins - got_slot
            if self.late > self.most_late:
                raise TooManyLate(Miss(got_slot, 2 * self.late_from_queueing > self.late))

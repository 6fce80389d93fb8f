"""Who runs next, and in which session. Pure code: the live pool and the planner both run it."""

import hashlib
import heapq
import math
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter

NEVER = -math.inf
MOST_SESSIONS = 2000
MOST_USERS_PER_SESSION = 10_000
MOST_TURNS_PER_SESSION = 1000
# How long a turn in an elastic pool waits for a slot before another session is woken. Waking takes seconds and is paid
# for until the idle timeout, so it is put off for most of the second that a member may be asked to wait.
ELASTIC_PATIENCE = 0.8


@dataclass(frozen=True, slots=True)
class Limits:
    strategy: str = "least-loaded"
    max_sessions: int = 10
    users_per_session: int = 80
    turns_per_session: int = 8


@dataclass(slots=True, eq=False)
class Session:
    number: int
    members: int = 0
    busy: int = 0
    awake_until: float = NEVER

    def is_awake(self, now: float) -> bool:
        return self.busy > 0 or now < self.awake_until


@dataclass(slots=True, eq=False)
class Member:
    key: str
    session: Session | None = None  # which may be draining, and so not among the pool's open sessions
    served_at: float = NEVER


@dataclass(slots=True, eq=False)
class Waiter:
    turn: int
    member: Member
    since: float


@dataclass(slots=True)
class PoolState:
    limits: Limits
    sessions: list[Session] = field(default_factory=list)  # the open ones, by number
    cursor: int = 0

    def has_slot(self, session: Session) -> bool:
        return session.busy < self.limits.turns_per_session

    def numbered(self, number: int) -> Session:
        """The open session with this number, opened now if need be."""
        at = bisect_left(self.sessions, number, key=attrgetter("number"))
        if at == len(self.sessions) or self.sessions[at].number != number:
            self.sessions.insert(at, Session(number))
        return self.sessions[at]

    def open_another(self) -> Session | None:
        count = len(self.sessions)
        if count >= self.limits.max_sessions:
            return None
        first_unused = bisect_left(range(count), True, key=lambda at: self.sessions[at].number > at)
        return self.numbered(first_unused)


# A strategy is given the waiters who need a session, in order, and yields one for each until it has none to give.
# `decide` books each before it asks for the next, so a decision walks the sessions once however long the queue is.


def least_loaded(pool: PoolState, waiters: list[Waiter], now: float) -> Iterator[Session]:
    loads = [(session.members, session.number, session) for session in pool.sessions]
    heapq.heapify(loads)
    while True:
        all_full = not loads or loads[0][0] >= pool.limits.users_per_session
        session = (pool.open_another() if all_full else None) or heapq.heappop(loads)[-1]
        yield session
        heapq.heappush(loads, (session.members, session.number, session))


def sticky_fill(pool: PoolState, waiters: list[Waiter], now: float) -> Iterator[Session]:
    for session in chain(pool.sessions, iter(pool.open_another, None)):
        while session.members < pool.limits.users_per_session:
            yield session
    yield from least_loaded(pool, waiters, now)


def hashed_number(member_key: str, sessions: int) -> int:
    """Lamping and Veach's jump hash: a resize moves only the members of the sessions that come or go."""
    number = 0
    while True:
        digest = hashlib.blake2b(f"{member_key}/{number}".encode(), digest_size=8).digest()
        # The next session to claim this member as the pool grows. Session n claims one member in n + 1.
        claimant = ((number + 1) << 64) // (int.from_bytes(digest) + 1)
        if claimant >= sessions:
            return number
        number = claimant


def by_hash(pool: PoolState, waiters: list[Waiter], now: float) -> Iterator[Session]:
    for waiter in waiters:
        yield pool.numbered(hashed_number(waiter.member.key, pool.limits.max_sessions))


def round_robin(pool: PoolState, waiters: list[Waiter], now: float) -> Iterator[Session]:
    size = pool.limits.max_sessions
    to_visit = deque[Session]()
    first_lap = (pool.numbered(number % size) for number in range(pool.cursor, pool.cursor + size))
    while session := next(first_lap, None) or (to_visit.popleft() if to_visit else None):
        if pool.has_slot(session):
            pool.cursor = (session.number + 1) % size
            yield session
            to_visit.append(session)


def elastic(pool: PoolState, waiters: list[Waiter], now: float) -> Iterator[Session]:
    served, asleep = 0, []
    for session in pool.sessions:
        if not session.is_awake(now):
            asleep.append(session)
            continue
        while pool.has_slot(session):
            yield session
            served += 1
    # Whoever has run out of patience must be served, and fairness serves those ahead of them first.
    due = max((place for place, each in enumerate(waiters, 1) if now >= each.since + ELASTIC_PATIENCE), default=0)
    if len(asleep) == len(pool.sessions):
        due = max(due, 1)  # no slot will come free by waiting
    spare = chain(asleep, iter(pool.open_another, None))
    while served < due and (woken := next(spare, None)):
        while pool.has_slot(woken):
            yield woken
            served += 1


@dataclass(frozen=True, slots=True)
class Strategy:
    choose: Callable[[PoolState, list[Waiter], float], Iterator[Session]]
    sticky: bool  # a member keeps the session that was chosen at their first turn
    patience: float = 0  # a turn that was refused may get a session this long after it began to wait


STRATEGIES = {
    "least-loaded": Strategy(least_loaded, sticky=True),
    "sticky-fill": Strategy(sticky_fill, sticky=True),
    "hash": Strategy(by_hash, sticky=True),
    "round-robin": Strategy(round_robin, sticky=False),
    "elastic": Strategy(elastic, sticky=False, patience=ELASTIC_PATIENCE),
}


def in_fair_order(waiters: Iterable[Waiter]) -> list[Waiter]:
    """Least recently served member first, and everyone's first turn before anyone's second."""
    ahead: Counter[Member] = Counter()
    keyed = []
    for waiter in sorted(waiters, key=lambda waiter: waiter.turn):
        keyed.append((ahead[waiter.member], waiter.member.served_at, waiter.turn, waiter))
        ahead[waiter.member] += 1
    return [entry[-1] for entry in sorted(keyed)]


@dataclass(slots=True)
class Decision:
    starts: list[tuple[Waiter, Session, bool]] = field(default_factory=list)  # the flag: this turn wakes the session
    places: dict[int, int] = field(default_factory=dict)  # turn -> place among those that wait for the same slots
    decide_again_at: float = math.inf


def _place_newcomers(pool: PoolState, strategy: Strategy, waiters: list[Waiter], now: float) -> None:
    newcomers = list({waiter.member: waiter for waiter in waiters if not waiter.member.session}.values())
    for waiter, session in zip(newcomers, strategy.choose(pool, newcomers, now), strict=False):
        waiter.member.session = session
        session.members += 1


def decide(pool: PoolState, waiters: list[Waiter], now: float) -> Decision:
    """Hand out the free slots, updating the pool, its sessions and the members to match."""
    strategy = STRATEGIES[pool.limits.strategy]
    if len(waiters) > 1:
        waiters = in_fair_order(waiters)
    offers = None if strategy.sticky else strategy.choose(pool, waiters, now)
    decision = Decision()
    lines: dict[Session | None, int] = {}
    waiting_since = math.inf
    for waiter in waiters:
        member = waiter.member
        if not offers and not member.session:
            _place_newcomers(pool, strategy, waiters, now)
        session = next(offers, None) if offers else member.session
        if session and pool.has_slot(session):
            decision.starts.append((waiter, session, not session.is_awake(now)))
            session.busy += 1
            member.served_at = now
        else:
            decision.places[waiter.turn] = lines[session] = lines.get(session, 0) + 1
            waiting_since = min(waiting_since, waiter.since)
    # A turn that is overdue and still waits shows that there is nothing left to wake.
    if strategy.patience and now < waiting_since + strategy.patience:
        decision.decide_again_at = waiting_since + strategy.patience
    return decision

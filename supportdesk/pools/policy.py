"""Who runs next, and in which session. Pure code: the live pool and the planner both run it."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

NEVER = -math.inf
# How long a turn in an elastic pool waits for a slot before another session is woken.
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
        for session in self.sessions:
            if session.number == number:
                return session
        self.sessions.append(session := Session(number))
        self.sessions.sort(key=lambda each: each.number)
        return session

    def open_another(self) -> Session | None:
        if len(self.sessions) >= self.limits.max_sessions:
            return None
        return self.numbered(min(set(range(len(self.sessions) + 1)) - {session.number for session in self.sessions}))


def _emptiest(pool: PoolState) -> Session:
    return min(pool.sessions, key=lambda session: session.members)


def least_loaded(pool: PoolState, waiter: Waiter, now: float) -> Session:
    if pool.sessions and (emptiest := _emptiest(pool)).members < pool.limits.users_per_session:
        return emptiest
    return pool.open_another() or _emptiest(pool)


def sticky_fill(pool: PoolState, waiter: Waiter, now: float) -> Session:
    with_room = (session for session in pool.sessions if session.members < pool.limits.users_per_session)
    return next(with_room, None) or pool.open_another() or _emptiest(pool)


def hashed_number(member_key: str, sessions: int) -> int:
    """Rendezvous hashing: a resize moves only the members of the sessions that come or go."""
    return max(range(sessions), key=lambda n: hashlib.blake2b(f"{member_key}/{n}".encode(), digest_size=8).digest())


def by_hash(pool: PoolState, waiter: Waiter, now: float) -> Session:
    return pool.numbered(hashed_number(waiter.member.key, pool.limits.max_sessions))


def round_robin(pool: PoolState, waiter: Waiter, now: float) -> Session | None:
    size = pool.limits.max_sessions
    for step in range(size):
        session = pool.numbered((pool.cursor + step) % size)
        if pool.has_slot(session):
            pool.cursor = (session.number + 1) % size
            return session
    return None


def elastic(pool: PoolState, waiter: Waiter, now: float) -> Session | None:
    any_awake, asleep = False, None
    for session in pool.sessions:
        if not session.is_awake(now):
            asleep = asleep or session
        elif pool.has_slot(session):
            return session
        else:
            any_awake = True
    if any_awake and now < waiter.since + ELASTIC_PATIENCE:
        return None
    return asleep or pool.open_another()


@dataclass(frozen=True, slots=True)
class Strategy:
    choose: Callable[[PoolState, Waiter, float], Session | None]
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


def decide(pool: PoolState, waiters: list[Waiter], now: float) -> Decision:
    """Hand out the free slots, updating the pool, its sessions and the members to match."""
    strategy = STRATEGIES[pool.limits.strategy]
    decision = Decision()
    lines: dict[Session | None, int] = {}
    for waiter in in_fair_order(waiters) if len(waiters) > 1 else waiters:
        member = waiter.member
        session = (member.session if strategy.sticky else None) or strategy.choose(pool, waiter, now)
        if session and strategy.sticky and not member.session:
            member.session = session
            session.members += 1
        if session and pool.has_slot(session):
            decision.starts.append((waiter, session, not session.is_awake(now)))
            session.busy += 1
            member.served_at = now
            continue
        decision.places[waiter.turn] = lines[session] = lines.get(session, 0) + 1
        if now < waiter.since + strategy.patience < decision.decide_again_at:
            decision.decide_again_at = waiter.since + strategy.patience
    return decision

"""The strategies and the fair queue, as pure code."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supportdesk.pools.policy import (
    ELASTIC_PATIENCE,
    STRATEGIES,
    Limits,
    Member,
    PoolState,
    Session,
    Waiter,
    decide,
    hashed_number,
)

IDLE_TIMEOUT = 5
any_limits = st.builds(Limits, st.sampled_from(list(STRATEGIES)), *[st.integers(1, 4)] * 3)
any_steps = st.lists(
    st.tuples(st.sampled_from(["ask", "ask", "end", "pass"]), st.integers(0, 7), st.sampled_from([0, 0.3, 1, 9])),
    min_size=10,
    max_size=60,
)


class Driver:
    """Keeps the queue and the clock, as the live pool does."""

    def __init__(self, limits, sessions=()):
        self.pool = PoolState(limits, list(sessions))
        self.members, self.queue, self.running = {}, [], []
        self.now = self.asked = 0

    def ask(self, *keys):
        for key in keys:
            self.asked += 1
            self.queue.append(Waiter(self.asked, self.members.setdefault(key, Member(str(key))), self.now))
        return self.decide()

    def end(self, which=0):
        if self.running:
            _, session = self.running.pop(which % len(self.running))
            session.busy -= 1
            session.awake_until = self.now + IDLE_TIMEOUT
        return self.decide()

    def decide(self):
        self.last = decide(self.pool, self.queue, self.now)
        self.running += [(waiter, session) for waiter, session, _ in self.last.starts]
        self.queue = [waiter for waiter in self.queue if waiter.turn in self.last.places]
        return [(waiter.member.key, session.number) for waiter, session, _ in self.last.starts]

    def play(self, steps):
        for action, number, seconds in steps:
            self.now += seconds
            {"ask": self.ask, "end": self.end, "pass": lambda _: self.decide()}[action](number)
            yield

    def one_at_a_time(self, keys):
        numbers = []
        for key in keys:
            numbers += [number for _, number in self.ask(key)]
            self.end()
        return numbers


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("least-loaded", [0, 0, 1, 1, 2, 2, 0, 1] * 2),
        ("sticky-fill", [0, 0, 1, 1, 2, 2, 0, 1] * 2),
        ("round-robin", [turn % 3 for turn in range(16)]),
        ("elastic", [0] * 16),
        ("hash", [hashed_number(key, 3) for key in "abcdefgh" * 2]),
    ],
)
def test_each_strategy_places_members_its_own_way(strategy, expected):
    assert Driver(Limits(strategy, 3, 2, 8)).one_at_a_time("abcdefgh" * 2) == expected


@pytest.mark.parametrize(("strategy", "expected"), [("least-loaded", [2, 0, 2, 1]), ("sticky-fill", [0, 2, 2, 1])])
def test_newcomers_fill_the_room_that_leavers_left_before_a_session_is_opened(strategy, expected):
    driver = Driver(Limits(strategy, 4, 3, 8), [Session(0, members=2), Session(2, members=1)])
    assert [number for _, number in driver.ask(*"abcd")] == expected


def test_round_robin_skips_a_full_session():
    driver = Driver(Limits("round-robin", 3, 1, 2), [Session(1, busy=2)])
    assert driver.ask(*"abcde") == [("a", 0), ("b", 2), ("c", 0), ("d", 2)]
    assert driver.last.places == {5: 1}


def test_elastic_prefers_an_awake_session_to_an_earlier_one_that_sleeps():
    assert Driver(Limits("elastic"), [Session(0), Session(1, awake_until=1)]).ask("a") == [("a", 1)]


def test_elastic_waits_a_moment_for_a_slot_before_it_wakes_a_session():
    driver = Driver(Limits("elastic", 2, 1, 1))
    assert driver.ask("a", "b") == [("a", 0)]
    assert driver.last.decide_again_at == ELASTIC_PATIENCE
    driver.now = ELASTIC_PATIENCE
    assert driver.decide() == [("b", 1)]


def test_a_session_woken_for_an_overdue_turn_also_serves_those_ahead_of_it():
    driver = Driver(Limits("elastic", 2, 1, 2))
    driver.ask("regular", "regular", "regular")
    driver.now = ELASTIC_PATIENCE
    assert driver.ask("newcomer") == [("newcomer", 1), ("regular", 1)]


def test_a_member_keeps_a_draining_session_which_is_not_counted_as_open():
    driver = Driver(Limits(max_sessions=1))
    driver.members["a"] = Member("a", draining := Session(0, members=1))
    driver.ask("a", "b")
    assert [session for _, session in driver.running] == [draining, *driver.pool.sessions]


@given(any_limits, any_steps)
def test_no_limit_is_exceeded(limits, steps):
    driver = Driver(limits)
    for _ in driver.play(steps):
        sessions = driver.pool.sessions
        assert {session.number for session in sessions} <= set(range(limits.max_sessions))
        assert len({session.number for session in sessions}) == len(sessions)
        running = Counter(session for _, session in driver.running)
        assert all(running[session] == session.busy <= limits.turns_per_session for session in sessions)
        if limits.strategy in ("least-loaded", "sticky-fill"):
            homes = Counter(member.session for member in driver.members.values())
            even_share = -(-len(driver.members) // limits.max_sessions)
            assert max(homes.values(), default=0) <= max(limits.users_per_session, even_share)


@given(any_limits, any_steps)
def test_no_turn_waits_while_it_could_run(limits, steps):
    driver = Driver(limits)
    pool = driver.pool
    for _ in driver.play(steps):
        for waiter in driver.queue:
            if STRATEGIES[limits.strategy].sticky:
                assert not pool.has_slot(waiter.member.session)
            elif len(driver.running) < limits.max_sessions * limits.turns_per_session:
                assert limits.strategy == "elastic"
                assert not any(pool.has_slot(each) and each.is_awake(driver.now) for each in pool.sessions)
                assert driver.now < driver.last.decide_again_at <= waiter.since + ELASTIC_PATIENCE


@given(any_limits, any_steps, st.lists(st.integers(0, 15), min_size=80, max_size=80))
def test_no_member_starves_however_much_the_others_ask(limits, steps, endings):
    driver = Driver(limits)
    list(driver.play(steps))
    driver.ask(*[*range(8)] * 20)
    driver.now += 1
    overtaking = Counter()
    served = driver.ask("patient")
    patient = driver.members["patient"]
    for which in endings:
        if any(key == "patient" for key, _ in served):
            break
        overtaking.update(key for key, number in served if not patient.session or number == patient.session.number)
        driver.now += 1
        driver.ask(which % 8)
        same_slots = [at for at, (_, each) in enumerate(driver.running) if patient.session in (None, each)]
        served = driver.end(same_slots[which % len(same_slots)])
    assert patient.served_at > 0
    assert max(overtaking.values(), default=0) <= 1


@given(any_limits.filter(lambda limits: STRATEGIES[limits.strategy].sticky), any_steps, st.data())
def test_a_sticky_member_never_moves_unasked_even_when_the_limits_change(limits, steps, data):
    driver, homes = Driver(limits), {}
    for _ in driver.play(steps):
        for waiter, session in driver.running:
            assert homes.setdefault(waiter.member, session) is session
        driver.pool.limits = data.draw(st.builds(Limits, st.just(limits.strategy), *[st.integers(1, 4)] * 3))


@given(st.text(), st.integers(1, 2000), st.integers(1, 2000))
def test_a_hash_resize_moves_only_the_members_of_sessions_that_come_or_go(key, one_size, another):
    fewer, more = sorted((one_size, another))
    before, after = hashed_number(key, fewer), hashed_number(key, more)
    assert 0 <= before < fewer
    assert after == before or fewer <= after < more


@pytest.mark.parametrize("sessions", [2, 7, 10])
def test_the_hash_spreads_members_evenly_so_a_new_session_takes_only_its_share(sessions):
    counts = Counter(hashed_number(str(member), sessions) for member in range(10_000))
    assert [counts[number] for number in range(sessions)] == pytest.approx([10_000 / sessions] * sessions, rel=0.1)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("busy", [0, 1])
def test_a_long_queue_in_a_large_pool_does_not_walk_the_sessions_for_each_turn(strategy, busy):
    looks = 0

    class Watched(Session):
        def __getattribute__(self, name):
            nonlocal looks
            looks += 1
            return super().__getattribute__(name)

    pool = PoolState(Limits(strategy, 2000, 1, 1), [Watched(number, busy=busy) for number in range(2000)])
    decision = decide(pool, [Waiter(turn, Member(str(turn)), 0) for turn in range(2000)], 1)
    assert len(decision.starts) + len(decision.places) == 2000
    assert looks < 2000 * 30

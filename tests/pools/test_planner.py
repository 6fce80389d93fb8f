"""Replays and the search for the cheapest setting."""

import math
import pickle
import subprocess
import sys
from dataclasses import asdict, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supportdesk.pools.planner import Outcome, compare, limits_for_head_count, replay, session_per_member, week
from supportdesk.pools.planner.workload import DAY, WEEK
from supportdesk.pools.policy import STRATEGIES, Limits, Member, PoolState, Waiter, decide

any_limits = st.builds(Limits, st.sampled_from(list(STRATEGIES)), *[st.integers(1, 3)] * 3)
any_turn = st.tuples(
    st.integers(0, 160).map(lambda n: n / 4), st.sampled_from("abcde"), st.sampled_from([0, 0.5, 2, 7])
)
any_trace = st.lists(any_turn, max_size=40) | st.lists(any_turn, min_size=25, max_size=60)


@pytest.fixture(scope="module")
def monday():
    return [turn for turn in week(60, seed=1) if turn[0] < DAY]


def test_a_session_is_paid_from_waking_until_the_idle_timeout_after_its_last_turn():
    outcome = replay([(0, "a", 10), (50, "b", 10), (1000, "a", 10)], Limits(), idle_timeout=100, cold_start=5)
    assert outcome.session_hours * 3600 == pytest.approx((60 + 100) + (5 + 10 + 100))
    assert (outcome.sessions, outcome.cold_starts, outcome.late_turns, outcome.wait_p99) == (1, 2, 2, 5)


def test_a_turn_holds_its_slot_while_its_session_wakes():
    turns = [(0, "a", 10), (2, "b", 10), (3, "c", 1)]
    outcome = replay(turns, Limits(max_sessions=1, turns_per_session=2), idle_timeout=0, cold_start=5)
    assert outcome.wait_max == 15 - 3
    assert outcome.session_hours * 3600 == pytest.approx(16)


@pytest.mark.parametrize(("turns", "p99"), [(99, 5), (100, 0)])
def test_one_turn_in_a_hundred_may_wait(turns, p99):
    assert replay([(20 * n, "a", 1) for n in range(turns)], Limits(), cold_start=5).wait_p99 == p99


def as_the_live_pool_does_it(turns, limits, idle_timeout, cold_start):
    """Shows `decide` the whole queue at every event."""
    turns = sorted(turns, key=lambda turn: turn[0])
    pool, members, queue, waits, paid, woke = PoolState(limits), {}, [], [], {}, {}
    events = [(start, "3 ask", number, None) for number, (start, _, _) in enumerate(turns)]
    while events:
        events.remove(event := min(events))
        now, kind, number, session = event
        if kind == "3 ask":
            queue.append(Waiter(number, members.setdefault(turns[number][1], Member(turns[number][1])), now))
        elif kind == "1 end":
            session.busy -= 1
            session.awake_until = now + idle_timeout
            paid[woke[session]] = session.awake_until - woke[session][0]
        decision = decide(pool, queue, now)
        for waiter, session, wakes in decision.starts:
            queue.remove(waiter)
            if wakes:
                woke[session] = now, waiter.turn
            begins = max(now, woke[session][0] + cold_start)
            waits.append(begins - waiter.since)
            events.append((begins + turns[waiter.turn][2], "1 end", waiter.turn, session))
        if decision.decide_again_at < math.inf:
            events.append((decision.decide_again_at, "2 look again", 0, None))
    return Outcome.of(len(waits), waits, sum(paid.values()), len(woke), len(paid))


@settings(max_examples=400)
@given(any_trace, any_limits, st.sampled_from([0.1, 3.1, 900]), st.sampled_from([0, 0.6, 6.4]))
def test_the_replay_equals_deciding_on_the_whole_queue_at_every_event(turns, limits, idle_timeout, cold_start):
    expected = as_the_live_pool_does_it(turns, limits, idle_timeout, cold_start)
    assert asdict(replay(turns, limits, idle_timeout, cold_start)) == pytest.approx(asdict(expected), abs=1e-5)


@given(any_trace, st.sampled_from([0, 3, 900]), st.sampled_from([0, 6.5]))
def test_a_session_per_member_equals_a_pool_with_one_member_in_each(turns, idle_timeout, cold_start):
    pooled = replay(turns, Limits("sticky-fill", 5, 1, 1000), idle_timeout, cold_start)
    assert asdict(session_per_member(turns, idle_timeout, cold_start)) == pytest.approx(asdict(pooled))


@given(any_trace, any_limits)
def test_the_filling_strategies_replay_alike_as_the_search_assumes(turns, limits):
    least, fill = (replay(turns, replace(limits, strategy=name)) for name in ("least-loaded", "sticky-fill"))
    assert least == fill


def test_an_overloaded_pool_is_replayed_to_the_end():
    outcome = replay([(0, f"m{n % 5000}", 1) for n in range(50_000)], Limits("elastic", 1, 1, 1), cold_start=0)
    assert (outcome.wait_max, outcome.wait_p99) == (49_999, 49_499)


def test_the_search_finds_what_trying_every_size_finds(monday):
    current = Limits(turns_per_session=2)
    found = compare(monday, current, stateless=True, session_cap=10)
    members = found.per_member.sessions
    assert [row.limits.strategy for row in found.rows] == list(STRATEGIES)
    for row in found.rows:
        sizes = [Limits(row.limits.strategy, count, math.ceil(members / count), 2) for count in range(1, 11)]
        on_target = [each.session_hours for size in sizes if (each := replay(monday, size)).meets_target]
        assert row.outcome == replay(monday, row.limits)
        assert row.outcome.meets_target == bool(on_target)
        assert not on_target or row.outcome.session_hours == min(on_target)
    assert found.best.limits.strategy == "elastic"


def test_an_assistant_that_keeps_data_is_never_told_to_move_its_members(monday):
    found = compare(monday, Limits("elastic", turns_per_session=4), stateless=False)
    assert STRATEGIES[found.best.limits.strategy].sticky
    assert not any(row.needs_stateless for row in found.rows)


def test_a_setting_that_cannot_be_bettered_is_kept(monday):
    assert compare(monday, current := Limits("sticky-fill"), stateless=True).best.limits == current


@pytest.mark.parametrize("cap", [0, 1])
def test_nothing_is_recommended_beyond_the_cap(monday, cap):
    found = compare(monday, Limits("elastic", turns_per_session=2), stateless=True, session_cap=cap)
    assert found.current.outcome.meets_target
    assert found.best is None
    assert all(row.limits.max_sessions <= cap for row in found.rows)


@pytest.mark.parametrize("turns", [[], [(3600 * hour, "a", 5) for hour in range(200)]])
def test_nothing_is_recommended_without_turns_or_when_every_turn_meets_a_cold_start(turns):
    assert compare(turns, Limits(), stateless=True).best is None


@pytest.mark.parametrize(("members", "sessions"), [(0, 1), (64, 1), (65, 2), (500, 8), (10**6, 2000)])
def test_a_head_count_gives_a_pool_with_room_to_grow(members, sessions):
    assert limits_for_head_count(members) == Limits(max_sessions=sessions)


def test_the_made_up_week_depends_only_on_its_seed_and_stays_within_the_week():
    turns = week(12, seed=3)
    assert turns == week(12, seed=3) != week(12, seed=4)
    assert len({member for _, member, _ in turns}) == 12
    assert all(0 <= start < WEEK and duration > 0 for start, _, duration in turns)


def test_a_child_process_can_compare_without_django(monday):
    program = (
        "import pickle, sys; import supportdesk.pools.planner.trace_file; from supportdesk.pools import planner;"
        "found = planner.compare(*pickle.load(sys.stdin.buffer), stateless=True);"
        "assert 'django' not in sys.modules; pickle.dump(found, sys.stdout.buffer)"
    )
    job = monday[:500], Limits()
    child = subprocess.run([sys.executable, "-c", program], input=pickle.dumps(job), capture_output=True, check=True)
    assert pickle.loads(child.stdout) == compare(*job, stateless=True)

import itertools
import threading
from collections import Counter, defaultdict
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from supportdesk.operations.demo import history, seed
from supportdesk.pools import planner
from supportdesk.pools.models import Pool, PooledSession, Usage
from supportdesk.pools.reports import hours, trace
from supportdesk.pools.reports.awake import hour_of, start_of
from supportdesk.pools.reports.models import Bookmark, HourlyUsage
from supportdesk.pools.reports.reading import tallies
from supportdesk.pools.reports.rollup import roll_up
from supportdesk.pools.reports.tally import Tally, percentile
from tenants.scope import tenant_scope
from tests.support.cast import change, rows

numbers = itertools.count(1)


def used(pool, asked, **fields):
    values = {"status": "completed", "wait_ms": 0, "duration_ms": 5000, "started_at": asked} | fields
    return Usage.objects.create(
        tenant_id=pool.tenant_id, pool=pool, turn_number=next(numbers), asked_at=asked, **values
    )


def read(pool, span, now):
    with tenant_scope(pool.tenant_id):
        return tallies(Pool.objects.get(pk=pool.pk), span, now)


def total(pool, days=8):
    now = timezone.now()
    return Tally.sum(read(pool, range(hour_of(now) - 24 * days, hour_of(now) + 1), now))


def awake_seconds(usage, key, idle, window):
    """Second by second, which shares nothing with the way that reports count."""
    awake = defaultdict(set)
    for row in usage:
        if row.started_at:
            begin = int(row.started_at.timestamp())
            awake[getattr(row, key)].update(range(begin, begin + row.duration_ms // 1000 + idle))
    return sum(len(seconds.intersection(window)) for seconds in awake.values())


TURN = st.fixed_dictionaries(
    {
        "at": st.integers(0, 3 * 3600) | st.integers(3400, 3700),
        "wait": st.sampled_from([0, 0, 1, 4000]),
        "length": st.integers(0, 600),
        "who": st.integers(0, 1),
        "where": st.integers(0, 1),
        "problem": st.sampled_from(["", "", "throttled", "interrupted"]),
        "started": st.sampled_from([True, True, True, False]),
        "first_text": st.none() | st.integers(0, 2**31 - 1),
        "tokens": st.integers(0, 9999),
    }
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(TURN | st.sampled_from(["roll", "recover", "other"]), max_size=25), idle=st.integers(1, 4000))
def test_roll_ups_and_the_remainder_equal_a_direct_computation(cast, monkeypatch, steps, idle):
    monkeypatch.setattr(hours, "BATCH", 4)
    with transaction.atomic():
        change(cast.assistant, idle_timeout=idle)
        owner = {"tenant": cast.acme, "pool": cast.pool, "assistant": cast.assistant}
        sessions = [PooledSession.objects.create(number=number, **owner) for number in (0, 1)]
        span = range(hour_of(timezone.now()) - 6, hour_of(timezone.now()))
        begin = start_of(span.start)
        for step in steps:
            if step == "roll":
                roll_up()
            elif step == "recover":
                rows(Usage, problem="interrupted").update(status="completed", problem="", output_tokens=77)
            elif step == "other":
                used(cast.zeta_pool, begin)
            else:
                asked = begin + timedelta(seconds=step["at"])
                used(
                    cast.pool,
                    asked,
                    started_at=asked + timedelta(seconds=step["wait"]) if step["started"] else None,
                    member=[cast.agent, cast.colleague][step["who"]],
                    session=sessions[step["where"]],
                    status="failed" if step["problem"] else "completed",
                    problem=step["problem"],
                    wait_ms=step["wait"] * 1000,
                    duration_ms=step["length"] * 1000,
                    first_text_ms=step["first_text"],
                    output_tokens=step["tokens"],
                )
        now = begin + timedelta(hours=3, minutes=7)
        usage = list(rows(Usage, pool=cast.pool))
        for hour, tally in zip(span, read(cast.pool, span, now), strict=True):
            own = [row for row in usage if hour_of(row.asked_at) == hour]
            window = range(hour * 3600, min((hour + 1) * 3600, int(now.timestamp())))
            assert tally.counts["turns"] == sum(tally.waits) == len(own)
            assert tally.counts["output_tokens"] == sum(row.output_tokens for row in own)
            assert tally.under("failed:") == Counter(row.problem for row in own if row.problem)
            assert tally.counts["session_ms"] == 1000 * awake_seconds(usage, "session_id", idle, window)
            assert tally.counts["unpooled_ms"] == 1000 * awake_seconds(usage, "member_id", idle, window)
            if firsts := sorted(row.first_text_ms for row in own if row.first_text_ms is not None):
                exact = firsts[(len(firsts) - 1) // 2]
                assert exact <= round(percentile(tally.first_texts, 50) * 1000) <= max(10, exact * 8 / 7)
        transaction.set_rollback(True)


def test_servers_that_roll_up_at_once_count_each_turn_once(cast, monkeypatch):
    monkeypatch.setattr(hours, "BATCH", 5)
    for minutes in range(1, 61):
        used(cast.pool, timezone.now() - timedelta(minutes=7 * minutes))

    def server():
        roll_up()
        connection.close()

    servers = [threading.Thread(target=server) for _ in range(3)]
    for each in servers:
        each.start()
    assert total(cast.pool).counts["turns"] == 60
    for each in servers:
        each.join()
    assert sum(hour.counts.get("turns", 0) for hour in rows(HourlyUsage)) == 60


def test_a_roll_up_in_the_middle_of_a_report_counts_nothing_twice(cast, monkeypatch):
    used(cast.pool, timezone.now() - timedelta(hours=2))
    unsettled = hours.unsettled

    def roll_up_first(mark):
        monkeypatch.setattr(hours, "unsettled", unsettled)
        roll_up()
        return unsettled(mark)

    monkeypatch.setattr(hours, "unsettled", roll_up_first)
    assert total(cast.pool).counts["turns"] == 1


def test_old_hours_keep_their_figures_and_name_no_member(cast):
    used(cast.pool, timezone.now() - timedelta(days=5), member=cast.agent, status="failed", problem="interrupted")
    roll_up()
    assert {hour.awake for hour in rows(HourlyUsage)} == {None}
    assert rows(Bookmark, tenant=cast.acme).get().unsettled == []
    assert total(cast.pool).counts["unpooled_ms"] == 905_000


def test_recent_hours_hold_neither_the_number_nor_the_identity_of_a_member(cast):
    used(cast.pool, start_of(hour_of(timezone.now()) - 2), member=cast.agent)
    roll_up()
    (key,) = (key[1:] for key in rows(HourlyUsage).get().awake if key.startswith("m"))
    assert key != str(cast.agent.pk)
    assert key not in cast.agent.identity


def test_a_turn_of_a_server_that_died_for_days_is_not_billed_for_days(cast):
    used(cast.pool, timezone.now() - timedelta(days=2), duration_ms=86_400_000, status="failed", problem="interrupted")
    assert 0.25 < total(cast.pool).session_hours < 0.5


@given(st.lists(st.integers(0, 9), min_size=1, max_size=12), st.integers(0, 40))
def test_the_planner_is_given_the_shortest_stretch_that_fills_its_limit(counts, most):
    spans = [range(a, b) for b in range(len(counts) + 1) for a in range(b) if sum(counts[a:b]) > most]
    found = trace.busiest_stretch(counts, most)
    assert found in spans or (not spans and found == range(len(counts)))
    assert len(found) == min(map(len, spans), default=len(counts))


def test_a_long_history_is_cut_to_its_busiest_hours(cast, monkeypatch):
    monkeypatch.setattr(trace, "MOST_TURNS", 3)
    rush = start_of(hour_of(timezone.now()) - 50)
    for asked in [rush] * 4 + [timezone.now()]:
        used(cast.pool, asked)
    with tenant_scope(cast.acme.pk):
        found = trace.recent_history(cast.pool, timezone.now())
    assert (found.is_part, [turn[0] for turn in found.turns]) == (True, [rush.timestamp()] * 3)


def test_made_up_history_obeys_the_pool_and_agrees_with_the_planner(cast):
    change(cast.acme, is_demo=True)
    change(cast.pool, users_per_session=2, turns_per_session=1)
    history.seed_history(cast.acme, members=3)
    usage = sorted(rows(Usage), key=lambda row: row.started_at)
    assert len({(row.member_id, row.session_id) for row in usage}) == 3
    for session in {row.session_id for row in usage}:
        for one, following in itertools.pairwise(row for row in usage if row.session_id == session):
            assert one.started_at + timedelta(milliseconds=one.duration_ms - 1) <= following.started_at
    with tenant_scope(cast.acme.pk):
        turns = trace.recent_history(cast.pool, timezone.now()).turns
    replayed = planner.replay(turns, cast.pool.limits).session_hours
    assert total(cast.pool).session_hours == pytest.approx(replayed, rel=0.03)


def test_a_demo_started_days_later_shows_a_week_and_offers_no_made_up_member(transactional_db, foundry, monkeypatch):
    monkeypatch.setattr(seed, "seed_history", lambda tenant: history.seed_history(tenant, members=1))
    with monkeypatch.context() as earlier:
        then = timezone.now() - timedelta(days=4)
        earlier.setattr("tenants.scope._time_after", lambda *_: then)
        seed.seed(foundry.endpoint, "support")
    seed.seed(foundry.endpoint, "support")
    pool = rows(Pool, tenant__slug="acme").get()
    week = rows(Usage, pool=pool, asked_at__gt=timezone.now() - timedelta(days=7))
    assert week.count() == pytest.approx(len(planner.week(1, pool.tenant_id)), abs=3)
    assert total(pool, days=12).counts["turns"] == rows(Usage, pool=pool, turn_number__lt=0).count()
    assert not any("made-up" in member.email for member in seed.seeded_members())


def test_a_real_tenant_is_never_given_made_up_history(cast):
    with pytest.raises(ValueError, match="demo tenant"):
        history.seed_history(cast.acme)


def test_a_quiet_tenants_bookmark_passes_other_tenants_rows_and_misses_none_of_its_own(cast, monkeypatch):
    monkeypatch.setattr(hours, "BATCH", 2)
    others = [used(cast.zeta_pool, timezone.now()) for _ in range(3)]
    roll_up()
    assert rows(Bookmark, tenant=cast.acme).get().last_usage == others[-1].pk
    used(cast.pool, timezone.now())
    assert (total(cast.pool).counts["turns"], total(cast.zeta_pool).counts["turns"]) == (1, 3)

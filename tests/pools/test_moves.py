"""Whatever is done to a pool, what it said beforehand is what happens."""

from collections import Counter

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from supportdesk.pools import moves, policy
from supportdesk.pools.configuration import moves_on_saving, save_pool
from supportdesk.pools.models import Assistant, Placement, PooledSession
from supportdesk.pools.moves import When
from tenants.models import Membership
from tenants.scope import tenant_scope
from tests.support.cast import add_tenant

STICKY = [name for name, strategy in policy.STRATEGIES.items() if strategy.sticky]
limits = st.builds(policy.Limits, st.sampled_from(STICKY), st.integers(1, 6), st.integers(1, 8))


@pytest.fixture
def pool(db):
    assistant = Assistant.objects.create(name="a", project_endpoint="http://127.0.0.1:1/p", agent_name="a")
    tenant, pool = add_tenant("acme", assistant)
    Membership.objects.bulk_create(Membership(tenant=tenant, email=f"m{n}@acme.example") for n in range(24))
    with tenant_scope(tenant.pk):
        yield pool


def seats():
    return dict(Placement.objects.values_list("member", "session"))


def everyone_asks(pool):
    """Places those who have no session, by the pool's own policy."""
    taken = seats()
    loads, stored = Counter(taken.values()), {row.number: row for row in pool.sessions.filter(state="open")}
    state = policy.PoolState(pool.limits, [policy.Session(n, loads[stored[n].pk]) for n in sorted(stored)])
    members = {
        pk: policy.Member(str(pk)) for pk in Membership.objects.values_list("pk", flat=True) if not taken.get(pk)
    }
    policy.decide(state, [policy.Waiter(pk, member, 0) for pk, member in members.items()], 0)
    for number in {session.number for session in state.sessions} - stored.keys():
        stored[number] = pool.sessions.create(tenant=pool.tenant, assistant=pool.grant.assistant, number=number)
    Placement.objects.filter(session=None).delete()
    Placement.objects.bulk_create(
        Placement(tenant=pool.tenant, member_id=pk, session=stored[member.session.number])
        for pk, member in members.items()
    )


def set_limits(pool, wanted):
    pool.strategy, pool.max_sessions, pool.users_per_session = (
        wanted.strategy,
        wanted.max_sessions,
        wanted.users_per_session,
    )


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(changes=st.lists(st.tuples(limits, st.sampled_from(When)), min_size=2, max_size=5))
def test_members_move_only_when_asked_and_as_many_as_was_said(pool, changes):
    with transaction.atomic():
        pool.refresh_from_db()
        for wanted, when in changes:
            before, leaving = seats(), set(Placement.objects.filter(leaving=True).values_list("member", flat=True))
            set_limits(pool, wanted)
            said = {seat.member for seat in moves_on_saving(pool).seats}
            save_pool(pool, when)
            moved = {member for member, session in seats().items() if session != before[member]}
            marked = set(Placement.objects.filter(leaving=True).values_list("member", flat=True))
            assert moved == (said if when is When.NOW else set())
            assert said <= marked <= said | leaving if when is When.NEXT_SHIFT else marked <= leaving
            everyone_asks(pool)
            assert all(session.number < pool.max_sessions for session in pool.sessions.filter(state="open"))
            assert not Placement.objects.filter(session__state="retired")
        transaction.set_rollback(True)


@pytest.mark.parametrize(("old", "new"), [(3, 4), (4, 3), (2, 6), (6, 1)])
def test_a_hash_resize_moves_only_the_members_of_the_sessions_that_come_or_go(pool, old, new):
    set_limits(pool, policy.Limits("hash", old))
    save_pool(pool)
    everyone_asks(pool)
    before = seats()
    pool.max_sessions = new
    save_pool(pool, When.NOW)
    everyone_asks(pool)
    moved = {member for member, session in seats().items() if session != before[member]}
    assert moved == {member for member in before if policy.hashed_number(str(member), max(old, new)) >= min(old, new)}
    assert moves.to_fit(pool, pool.limits).count == 0


def test_fewer_members_per_session_moves_only_the_surplus(pool):
    everyone_asks(pool)
    pool.users_per_session = 10
    assert moves_on_saving(pool).count == 14
    save_pool(pool, When.NOW)
    everyone_asks(pool)
    assert sorted(Counter(seats().values()).values()) == [4, 10, 10]


def test_a_shrink_gives_up_the_emptiest_session_whatever_its_number(pool):
    pool.users_per_session = 8
    save_pool(pool)
    everyone_asks(pool)
    first = PooledSession.objects.get(number=0)
    Membership.objects.filter(pk__in=list(first.placements.values_list("member", flat=True)[:6])).update(active=False)
    pool.max_sessions = 2
    planned = moves_on_saving(pool)
    assert (planned.count, planned.closing) == (2, [first.pk])

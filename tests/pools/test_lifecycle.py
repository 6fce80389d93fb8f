"""Pausing, resizing, draining and rotating a pool that is in use."""

from datetime import timedelta

import pytest
from django.utils import timezone

from supportdesk.pools import lifecycle, sessions
from supportdesk.pools.configuration import save_assistant, save_pool
from supportdesk.pools.models import Assistant, Placement, PooledSession
from supportdesk.pools.moves import When
from tenants.errors import Refused
from tenants.models import AuditEntry
from tenants.scope import locked_tenant
from tests.support.cast import change, rows
from tests.support.scripted_foundry import Gate, says


@pytest.fixture
def session_of(desk, foundry):
    def ask(member):
        assert desk.socket(member).ask("hello")["status"] == "completed"
        return foundry.calls[-1].session

    return ask


def end_the_shift():
    rows(Placement).update(served_at=timezone.now() - timedelta(hours=7))


def resize(pool, when=When.UNASKED, **limits):
    for name, value in limits.items():
        setattr(pool, name, value)
    save_pool(pool, when)


def states():
    return [session.state for session in rows(PooledSession)]


@pytest.fixture
def two_sessions(cast, session_of):
    change(cast.pool, max_sessions=2, users_per_session=1)
    return session_of(cast.agent), session_of(cast.colleague)


def test_a_shrink_that_nobody_confirmed_moves_nobody_even_at_their_next_shift(cast, session_of, two_sessions):
    resize(cast.pool, max_sessions=1)
    end_the_shift()
    assert (session_of(cast.agent), session_of(cast.colleague)) == two_sessions
    assert session_of(cast.admin) == two_sessions[0]
    assert states() == ["open", "draining"]


def test_rebalancing_makes_the_moves_that_were_left_undone(cast, session_of, two_sessions):
    resize(cast.pool, max_sessions=1)
    lifecycle.rebalance(cast.pool, When.NOW)
    assert (session_of(cast.colleague), states()) == (two_sessions[0], ["open", "retired"])


def test_growing_again_reopens_a_draining_session_and_its_members_stay(cast, session_of, two_sessions):
    resize(cast.pool, When.NEXT_SHIFT, max_sessions=1)
    resize(cast.pool, max_sessions=2)
    assert not rows(Placement, leaving=True)
    assert (session_of(cast.colleague), states()) == (two_sessions[1], ["open", "open"])


def test_a_stateless_assistants_members_move_at_once_without_being_asked(cast, session_of, two_sessions):
    change(cast.assistant, stateless=True)
    resize(cast.pool, max_sessions=1)
    assert (session_of(cast.colleague), states()) == (two_sessions[0], ["open", "retired"])


def test_a_draining_session_serves_its_members_until_their_next_shift_and_takes_up_no_room(cast, session_of):
    change(cast.pool, max_sessions=1)
    old = session_of(cast.agent)
    assert lifecycle.drain(rows(PooledSession).get(), When.NEXT_SHIFT) == 1
    new = session_of(cast.colleague)
    assert session_of(cast.agent) == old != new
    end_the_shift()
    assert session_of(cast.agent) == new


@pytest.mark.parametrize(
    "act",
    [
        lambda pool: lifecycle.rotate(pool, When.NOW, delete=True),
        lambda pool: lifecycle.drain(rows(PooledSession).get(), When.NOW),
        lambda pool: lifecycle.set_paused(pool, True),
        lambda pool: resize(pool, When.NOW, strategy="hash", max_sessions=500, turns_per_session=1),
    ],
    ids=["rotate", "drain", "pause", "resize"],
)
def test_no_change_cuts_a_running_reply_and_each_is_audited(desk, cast, foundry, act):
    foundry.script("long", says("first ", gate := Gate(), "last"))
    ana = desk.socket(cast.agent)
    ana.streaming(sent := ana.send("long"))
    act(cast.pool)
    gate.set()
    assert ana.ended(sent)["reply"] == "first last"
    assert rows(AuditEntry, action__startswith="pools.").count() == 1


def test_questions_wait_through_a_pause(desk, cast):
    lifecycle.set_paused(cast.pool, True)
    ana = desk.socket(cast.agent)
    assert ana.when(sent := ana.send("hello"))["status"] == "queued"
    lifecycle.set_paused(cast.pool, False)
    assert ana.ended(sent)["status"] == "completed"


def test_replacing_a_broken_draining_session_sends_nobody_away_unasked(cast, two_sessions):
    resize(cast.pool, max_sessions=1)
    with locked_tenant(cast.acme.pk) as now:
        successor = sessions.replace(PooledSession.objects.get(key=two_sessions[1]), "failed", now)
    assert (successor.state, rows(Placement).get(session=successor).leaving) == ("draining", False)


def test_a_session_in_use_cannot_be_deleted(two_sessions):
    with pytest.raises(Refused, match="Drain it first"):
        lifecycle.discard(rows(PooledSession).first())


def test_changing_an_assistant_is_audited_in_each_tenant_and_cannot_lift_a_block(cast):
    Assistant.objects.update(blocked=True)
    cast.assistant.idle_timeout = 600
    save_assistant(cast.assistant)
    assert Assistant.objects.get().blocked
    entries = {entry.tenant.slug: entry.details for entry in rows(AuditEntry)}
    assert entries == {slug: {"idle_timeout": [900, 600]} for slug in ("acme", "zeta")}

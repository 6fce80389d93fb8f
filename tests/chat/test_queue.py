"""Routing, placement and fairness in the live pool."""

import pytest

from supportdesk.chat.models import Turn
from supportdesk.pools.configuration import route_team
from supportdesk.pools.models import Pool, PooledSession, Usage
from tenants.models import Membership, Team
from tests.support.cast import add_member, change, rows
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


@pytest.fixture
def full_pool(desk, cast, foundry):
    """The admin holds the pool's only slot until this gate is set."""
    change(cast.pool, max_sessions=1, turns_per_session=1)
    foundry.script("hog", says("…", gate := Gate()))
    admin = desk.socket(cast.admin)
    admin.streaming(admin.send("hog"))
    return gate


def test_colleagues_share_a_session_until_it_is_full_and_tenants_never_do(desk, cast, foundry):
    change(cast.pool, users_per_session=2)
    for member in (cast.agent, cast.colleague, cast.admin, cast.outsider, cast.agent):
        desk.socket(member).ask("hello")
    sessions = [call.session for call in foundry.calls]
    assert [sessions.index(session) for session in sessions] == [0, 0, 2, 3, 0]


def test_a_leaver_makes_room_in_their_session(desk, cast, foundry):
    change(cast.pool, users_per_session=1)
    desk.socket(cast.agent).ask("hello")
    change(cast.agent, active=False)
    desk.socket(cast.colleague).ask("hello")
    assert rows(PooledSession).count() == 1


def test_the_team_chooses_the_pool_and_a_waiting_turn_follows_a_new_route(desk, cast, full_pool):
    ana = desk.socket(cast.agent)
    sent = ana.send("hello")
    assert ana.when(sent)["status"] == "queued"
    vip = Pool.objects.create(tenant=cast.acme, name="vip", grant=cast.pool.grant)
    change(cast.agent, team=Team.objects.create(tenant=cast.acme, name="Gold"))
    route_team(cast.agent.team, vip)
    assert ana.ended(sent)["status"] == "completed"
    assert rows(Usage).get().session.pool == vip


def test_a_freed_slot_goes_to_the_member_served_least_recently(desk, cast, foundry, full_pool):
    admin, ana, bob = (desk.socket(member) for member in (cast.admin, cast.agent, cast.colleague))
    order = [(admin, "admin"), (ana, "ana 1"), (ana, "ana 2"), (bob, "bob")]
    sent = {text: client.when(client.send(text))["client_id"] for client, text in order}
    for place, (client, text) in enumerate([order[1], order[3], order[0], order[2]], 1):
        client.when(sent[text], lambda turn, place=place: turn["waiting"]["place"] == place)
    full_pool.set()
    ana.ended(sent["ana 2"])
    assert [call.question for call in foundry.calls] == ["hog", "ana 1", "bob", "admin", "ana 2"]
    assert list(foundry.peak.values()) == [1]
    assert [usage.queued_for for usage in rows(Usage)] == ["", *["pool_full"] * 4]


def test_a_queued_turn_can_be_stopped_and_never_reaches_foundry(desk, cast, foundry, full_pool):
    ana = desk.socket(cast.agent)
    turn = ana.when(ana.send("never mind"))
    ana.frame(type="stop", turn=turn["id"])
    assert ana.ended(turn["client_id"])["status"] == "stopped"
    full_pool.set()
    ana.ask("next")
    assert foundry.calls_of("never mind") == []


def test_a_paused_pool_keeps_questions_until_it_resumes(desk, cast):
    change(cast.pool, paused=True)
    ana = desk.socket(cast.agent)
    sent = ana.send("hello")
    assert ana.when(sent)["waiting"]["reason"] == "paused"
    change(cast.pool, paused=False)
    assert ana.ended(sent)["status"] == "completed"


def test_the_first_turn_of_a_sleeping_session_says_that_it_is_waking(desk, cast):
    ana = desk.socket(cast.agent)
    cold, warm = ana.ask("cold"), ana.ask("warm")
    first_frames = {frame["turn"]["id"]: frame["turn"] for frame in reversed(ana.frames_of("turn"))}
    assert first_frames[cold["id"]]["waiting"]["message"] == "Waking the assistant"
    assert first_frames[warm["id"]]["waiting"] is None


@pytest.mark.parametrize("code", ["no_pool", "assistant_blocked"])
def test_a_question_that_cannot_run_is_kept_with_the_reason(desk, cast, foundry, code):
    change(cast.pool, is_default=code != "no_pool")
    change(cast.assistant, blocked=code == "assistant_blocked")
    turn = desk.socket(cast.agent).ask("hello")
    assert (turn["status"], turn["error"]["code"], turn["text"], foundry.calls) == ("failed", code, "hello", [])


def test_a_deactivated_members_turns_stop(desk, cast, foundry, full_pool):
    admin = desk.socket(cast.admin)
    admin.when(admin.send("queued"))
    change(cast.admin, active=False)
    eventually(lambda: [turn.status for turn in rows(Turn)] == ["stopped", "stopped"])
    assert foundry.calls_of("queued") == []


def test_a_member_has_a_limit_of_unfinished_turns(desk, cast, full_pool):
    ana = desk.socket(cast.agent)
    sent = [ana.send(f"question {number}") for number in range(21)]
    assert ana.refusal(sent[-1])["code"] == "too_many_turns"
    assert rows(Turn, member=cast.agent).count() == 20


def test_a_full_queue_refuses_and_the_refusal_costs_nothing(desk, cast, foundry, full_pool, monkeypatch):
    monkeypatch.setattr("supportdesk.chat.limits.QUEUED_TURNS_PER_POOL", 2)
    clients = [desk.socket(add_member(cast.acme, f"m{number}")) for number in range(3)]
    waiting = [client.when(client.send("hello")) for client in clients[:2]]
    late = clients[2]
    assert late.refusal(late.send("late", client_id="late"))["code"] == "queue_full"
    assert (rows(Turn, client_id="late").count(), rows(Usage).count()) == (0, 0)
    assert desk.api(rows(Membership, email="m2@acme.example").get()).get("/conversations").json()["results"] == []
    assert desk.socket(cast.outsider).ask("hello")["status"] == "completed"
    full_pool.set()
    clients[1].ended(waiting[1]["client_id"])
    assert late.ask("late", client_id="late")["status"] == "completed"

"""The life of a turn that goes well."""

import json

import pytest

from supportdesk.chat.models import Turn
from supportdesk.pools.models import Usage
from tests.support.cast import add_member, change, rows
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


def test_a_reply_streams_and_is_stored_with_its_figures(desk, cast, foundry):
    foundry.script("hello", says("one ", gate := Gate(), "two"))
    ana = desk.socket(cast.agent)
    sent = ana.send("hello")
    assert ana.streaming(sent)["reply"] == "one "
    gate.set()
    turn = ana.ended(sent)
    assert (turn["status"], turn["reply"], turn["error"], turn["notice"]) == ("completed", "one two", None, None)
    assert rows(Turn).get().reply == "one two"
    usage = rows(Usage).get()
    assert (usage.status, usage.input_tokens, usage.output_tokens, usage.request_id) == ("completed", 11, 7, "req-7")
    assert usage.pool_id == cast.pool.pk
    assert 0 <= usage.first_text_ms <= usage.duration_ms


def test_the_call_names_its_member_and_session_and_continues_the_chain(desk, cast, foundry):
    ana = desk.socket(cast.agent)
    ana.ask("second", ana.ask("first")["conversation"])
    first, second = foundry.calls
    assert first.identity == second.identity == cast.agent.identity
    assert first.session == second.session
    assert (first.body["store"], first.body["stream"], first.body.get("background")) == (True, True, None)
    assert "AIProjectClient" in first.headers["user-agent"]
    assert first.headers["authorization"] == "Bearer placeholder"
    assert (first.previous, second.previous) == (None, first.response_id)
    assert second.items == [("user", "second")]


def test_no_identity_session_or_response_id_reaches_the_client(desk, cast, foundry):
    ana = desk.socket(cast.agent)
    turn = ana.ask("hello")
    seen = json.dumps(ana.frames) + desk.api(cast.agent).get(f"/conversations/{turn['conversation']}").text
    (call,) = foundry.calls
    assert [secret for secret in (call.identity, call.session, call.response_id) if secret in seen] == []


def test_a_follow_up_waits_for_the_reply_and_then_a_second_more(desk, cast, foundry):
    foundry.script("first", says("a", gate := Gate()))
    ana = desk.socket(cast.agent)
    follow_up = ana.send("second", ana.streaming(ana.send("first"))["conversation"])
    assert ana.when(follow_up)["waiting"]["reason"] == "follow_up"
    gate.set()
    assert ana.ended(follow_up)["status"] == "completed"
    first, second = rows(Turn)
    assert (second.started_at - first.ended_at).total_seconds() >= 1
    assert foundry.calls[1].previous == foundry.calls[0].response_id


def test_deltas_are_numbered_batches_that_add_up_to_the_reply(desk, cast, foundry):
    words = [f"{number} " for number in range(200)]
    foundry.script("count", says(*(step for word in words for step in (word, 0.002)), gate := Gate()))
    ana = desk.socket(cast.agent)
    ana.when(ana.send("count"), lambda turn: turn["reply"] == "".join(words))
    gate.set()
    numbers = [frame["seq"] for frame in ana.frames_of("delta")]
    assert numbers == list(range(1, len(numbers) + 1))
    assert len(numbers) < len(words) / 2


def test_a_socket_opened_mid_reply_shows_each_word_once(desk, cast, foundry):
    words = [f"{number} " for number in range(1, 501)]
    foundry.script("count", says(*words[:200], midway := Gate(), *words[200:], end := Gate()))
    first = desk.socket(cast.agent)
    sent = first.send("count")
    first.when(sent, lambda turn: turn["reply"].endswith("200 "))
    first.close()
    second = desk.socket(cast.agent)
    assert [frame["type"] for frame in second.frames] == ["turn", "ready"]
    assert second.turns[sent]["reply"] == "".join(words[:200])
    midway.set()
    second.when(sent, lambda turn: turn["reply"] == "".join(words))
    end.set()
    assert second.ended(sent)["reply"] == "".join(words)


def test_the_same_client_id_is_the_same_turn_through_either_door(desk, cast, foundry):
    ana = desk.socket(cast.agent)
    turn = ana.ask("hello", client_id="once")
    again = desk.socket(cast.agent)
    assert again.ask("other words", client_id="once") == turn
    answer = desk.api(cast.agent).post(
        f"/conversations/{turn['conversation']}/turns", json={"client_id": "once", "text": "x"}
    )
    assert (answer.status_code, answer.json()) == (202, turn)
    assert desk.socket(cast.colleague).ask("mine", client_id="once")["reply"] == "Re: mine"
    assert [call.question for call in foundry.calls] == ["hello", "mine"]


def test_text_so_far_and_the_response_id_are_saved_while_it_streams(desk, cast, foundry):
    foundry.script("slow", says("so far", Gate()))
    desk.socket(cast.agent).send("slow")
    turn = eventually(lambda: rows(Turn, reply="so far").first())
    assert (turn.status, turn.response_ids) == ("running", foundry.calls[0].response_id)


@pytest.mark.parametrize("through", ["socket", "api", "database"])
def test_stop_hangs_up_on_foundry_and_keeps_the_text(desk, cast, foundry, through):
    foundry.script("slow", says("so far", Gate()))
    ana = desk.socket(cast.agent)
    turn = ana.streaming(ana.send("slow"))
    if through == "socket":
        ana.frame(type="stop", turn=turn["id"])
    elif through == "api":
        assert desk.api(cast.agent).post(f"/turns/{turn['id']}/stop").status_code == 200
    else:
        rows(Turn).update(stop_requested=True)
    turn = ana.ended(turn["client_id"])
    assert (turn["status"], turn["reply"], turn["error"]) == ("stopped", "so far", None)
    assert eventually(lambda: foundry.calls[0].ended_at)


def test_fifty_members_in_one_session_each_get_only_their_own_text(desk, cast, foundry):
    change(cast.pool, turns_per_session=50)
    everyone_is_in = Gate()
    foundry.default = lambda call: says(call.question, everyone_is_in, 0.01, call.question)
    clients = {f"<{n}>": desk.socket(add_member(cast.acme, f"m{n}", claimed=False)) for n in range(50)}
    sent = {marker: client.send(marker) for marker, client in clients.items()}
    eventually(lambda: list(foundry.peak.values()) == [50])
    everyone_is_in.set()
    for marker, client in clients.items():
        assert client.ended(sent[marker])["reply"] == marker * 2
        assert [other for other in clients if other in json.dumps(client.frames)] == [marker]
    assert len({call.identity for call in foundry.calls}) == 50

"""The assistant sees what the member sees, however the chain breaks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supportdesk.chat.models import Turn
from supportdesk.chat.state import Past
from supportdesk.chat.transcript import within_budget
from supportdesk.pools.configuration import save_pool
from supportdesk.pools.models import Assistant, Grant
from tests.support.cast import rows
from tests.support.scripted_foundry import Gate, Refusal, created, ended, failed, says, text_item

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")

OPENING = [("user", "first"), ("assistant", "Re: first")]
CRASH = Refusal(500, "server_error")


@pytest.fixture
def ana(desk, cast):
    return desk.socket(cast.agent)


@pytest.fixture
def conversation(ana):
    return ana.ask("first")["conversation"]


@pytest.mark.parametrize(
    "answer",
    [Refusal(404, "not_found"), Refusal(403, "session_not_accessible"), [created(), failed("history_not_ready")]],
)
def test_a_lost_chain_is_rebuilt_from_our_transcript(ana, conversation, foundry, answer):
    foundry.script("second", answer)
    turn = ana.ask("second", conversation)
    assert turn["reply"] == "Re: second"
    refused, rebuilt = foundry.calls_of("second")
    assert (rebuilt.previous, rebuilt.items) == (None, [*OPENING, ("user", "second")])
    kept = rows(Turn).get(pk=turn["id"]).response_ids.split()
    assert kept == [call.response_id for call in (refused, rebuilt) if call.response_id]
    ana.ask("third", conversation)
    assert foundry.calls[-1].previous == rebuilt.response_id


def test_a_chain_is_rebuilt_only_once(ana, conversation, foundry):
    foundry.default = lambda call: Refusal(404, "not_found")
    assert ana.ask("second", conversation)["error"]["code"] == "assistant_not_found"
    assert len(foundry.calls_of("second")) == 2


def test_a_follow_up_that_outruns_foundrys_storage_still_has_its_history(local_foundry, ana):
    local_foundry.switches.storage_delay = 4
    assert ana.ask("second", ana.ask("first")["conversation"])["status"] == "completed"
    assert len(rows(Turn).last().response_ids.split()) == 2


def test_unanswered_questions_go_along_unless_they_were_filtered(ana, conversation, foundry):
    foundry.script("stopped", says("half", Gate()))
    foundry.script("crashed", CRASH)
    foundry.script("rude", Refusal(400, "content_filter"))
    turn = ana.streaming(ana.send("stopped", conversation))
    ana.frame(type="stop", turn=turn["id"])
    for question in ("crashed", "rude", "last"):
        ana.ask(question, conversation)
    assert foundry.calls[-1].items == [("user", "stopped"), ("user", "crashed"), ("user", "last")]
    assert foundry.calls[-1].previous == foundry.calls[0].response_id


@pytest.mark.parametrize("by_button", [True, False])
def test_a_second_retry_gives_up_on_a_chain_that_fails_for_good(ana, conversation, foundry, by_button):
    foundry.default = lambda call: CRASH if call.previous else says("fresh")
    turns = [ana.ask("second", conversation)]
    for _ in range(2):
        turns.append(ana.ask("second", conversation, **({"replaces": turns[-1]["id"]} if by_button else {})))
    assert [turn["status"] for turn in turns] == ["failed", "failed", "completed"]
    assert [turn["replaces"] for turn in turns] == [None, turns[0]["id"], turns[1]["id"]]
    assert foundry.calls[-2].items == [("user", "second")]
    assert foundry.calls[-1].items == [*OPENING, ("user", "second")]


def test_an_edit_continues_from_before_the_question_that_it_replaces(ana, conversation, foundry):
    typo = ana.ask("secnod", conversation)
    ana.ask("second", conversation, replaces=typo["id"])
    assert (foundry.calls[-1].previous, foundry.calls[-1].items) == (foundry.calls[0].response_id, [("user", "second")])
    assert rows(Turn).get(pk=typo["id"]).reply == "Re: secnod"


def test_a_turn_cannot_be_replaced_twice_or_from_under_later_replies(ana, conversation, desk, cast):
    first = rows(Turn).get()
    second = ana.ask("second", conversation)
    assert ana.refusal(ana.send("again", conversation, replaces=first.pk))["code"] == "not_replaceable"
    ana.ask("again", conversation, replaces=second["id"])
    assert ana.refusal(ana.send("again", conversation, replaces=second["id"]))["code"] == "not_replaceable"
    bob = desk.socket(cast.colleague)
    assert bob.refusal(bob.send("mine", replaces=first.pk))["code"] == "not_found"
    assert rows(Turn).count() == 3


def test_a_changed_assistant_starts_a_new_chain_in_a_new_session(ana, conversation, foundry, cast):
    other = Assistant.objects.create(name="other", project_endpoint=foundry.endpoint, agent_name="support")
    cast.pool.grant = Grant.objects.create(tenant=cast.acme, assistant=other)
    save_pool(cast.pool)
    ana.ask("second", conversation)
    first, second = foundry.calls
    assert (second.previous, second.items) == (None, [*OPENING, ("user", "second")])
    assert second.session != first.session


@pytest.mark.parametrize(
    ("ending", "notice"),
    [
        (ended("completed", text_item("May I?"), {"type": "mcp_approval_request"}), "mcp_approval_request"),
        (ended("completed", text_item("May I?"), {"type": "function_call", "call_id": "1"}), "function_call"),
        (
            ended("incomplete", text_item("May I?"), incomplete_details={"reason": "max_output_tokens"}),
            "stopped before",
        ),
    ],
)
def test_a_half_finished_response_is_named_and_never_continued_from(ana, conversation, foundry, ending, notice):
    foundry.script("second", [created(), ending])
    turn = ana.ask("second", conversation)
    assert (turn["status"], turn["reply"], turn["error"]) == ("completed", "May I?", None)
    assert notice in turn["notice"]["message"]
    ana.ask("third", conversation)
    assert foundry.calls[-1].previous == foundry.calls[0].response_id
    assert foundry.calls[-1].items == [("user", "second"), ("assistant", "May I?"), ("user", "third")]


texts = st.text("ab", min_size=1, max_size=30)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=12), st.integers(30, 400))
def test_a_transcript_fits_its_budget_and_keeps_the_first_question_and_the_latest_turns(exchanges, budget):
    whole = [text for exchange in exchanges for text in exchange]
    past = [Past(question, reply, "completed", "", True, "id", 1) for question, reply in exchanges]
    first, *rest = (item["content"] for item in within_budget(past, budget))
    assert first == whole[0]
    assert rest == whole[len(whole) - len(rest) :]
    assert len(first) + sum(map(len, rest)) <= budget
    if sum(map(len, whole)) <= budget:
        assert [first, *rest] == whole

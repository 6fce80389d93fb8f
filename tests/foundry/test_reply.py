"""The shapes in which a reply can arrive."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supportdesk.foundry.errors import FoundryError
from supportdesk.foundry.reply import Reply
from tests.support.scripted_foundry import delta, ended, text_item

CALL = {"type": "function_call", "call_id": "1"}
RESULT = {"type": "function_call_output", "call_id": "1"}


def read(*events):
    reply = Reply()
    for event in events:
        reply.feed(event)
    return reply


def item_done(index, item):
    return {"type": "response.output_item.done", "output_index": index, "item": item}


@given(st.lists(st.tuples(st.lists(st.text(min_size=1), min_size=1), st.booleans()), min_size=1, max_size=4))
def test_streamed_text_equals_final_text_whichever_items_came_as_deltas(messages):
    items, events = [text_item("".join(pieces)) for pieces, _ in messages], []
    for index, (pieces, streamed) in enumerate(messages):
        events += [*(delta(piece, index) for piece in pieces if streamed), item_done(index, items[index])]
    expected = "\n\n".join("".join(pieces) for pieces, _ in messages)
    assert read(*events).text == read(*events, ended("completed", *items)).text == expected
    assert read(ended("completed", *items)).text == expected


def test_tool_calls_that_the_agent_finished_itself_stay_backstage():
    backstage = [{"type": "reasoning"}, {"type": "web_search_call"}, CALL, RESULT]
    reply = read(ended("completed", *backstage, text_item("Done")))
    assert (reply.text, reply.unhandled, reply.finished) == ("Done", [], True)


def test_items_that_we_cannot_handle_are_named_once_each():
    odd = [CALL, {"type": "oauth_consent_request"}, {"type": "image_generation_call"}, {"type": "<new>"}, CALL]
    assert read(ended("completed", *odd)).unhandled == [
        "function_call",
        "oauth_consent_request",
        "image_generation_call",
        "new",
    ]


def test_a_refusal_is_text():
    refusal = {"type": "message", "content": [{"type": "refusal", "refusal": "I cannot."}]}
    assert read(ended("completed", refusal)).text == "I cannot."


def test_a_failure_does_not_shorten_the_text_so_far():
    reply = read(delta("one"), delta("two", 1))
    with pytest.raises(FoundryError):
        reply.feed(ended("failed", text_item("one")))
    assert reply.text == "one\n\ntwo"

"""Text that databases, JSON or SSE choke on."""

import json

from hypothesis import given
from hypothesis import strategies as st

from supportdesk.chat.questions import title_for
from tenants.text import storable
from tests.support.scripted_foundry import Gate, created, delta, ended, says, text_item

ODD, CLEAN = "a\0b\ud800c", "a\ufffdb\ufffdc"


def test_nul_and_lone_surrogates_harm_no_question_reply_title_or_search(desk, cast, foundry):
    foundry.default = lambda call: says(ODD, 0.2, ODD)
    turn = desk.socket(cast.agent).ask(ODD)
    assert (turn["status"], turn["text"], turn["reply"]) == ("completed", CLEAN, CLEAN * 2)
    api = desk.api(cast.agent)
    assert api.get(f"/conversations/{turn['conversation']}").json()["title"] == CLEAN
    assert len(api.get("/conversations?q=a%00b%ED%A0%80").json()["results"]) <= 1
    assert api.post("/conversations", content=json.dumps({"title": ODD})).json()["title"] == CLEAN
    asked = api.post(
        f"/conversations/{turn['conversation']}/turns", content=json.dumps({"client_id": "a", "text": ODD})
    )
    assert asked.json()["text"] == CLEAN


def test_unicode_line_breaks_and_characters_split_between_reads_arrive_whole(desk, cast, foundry):
    text = "a\u2028b\u2029c\x85d\x0be ñ"
    event = f"data: {json.dumps(delta(text), ensure_ascii=False)}\r\n\r\n".encode()
    middle = event.index("ñ".encode()) + 1
    halves = [delta("\ud83d"), 0.3, delta("\ude00")]
    whole = text + "😀"
    foundry.script("odd", [created(), event[:middle], 0.2, event[middle:], *halves, gate := Gate(), ended("completed")])
    ana = desk.socket(cast.agent)
    sent = ana.send("odd")
    ana.when(sent, lambda turn: turn["reply"] == whole)
    gate.set()
    assert ana.ended(sent)["reply"] == whole


def test_a_resumed_stream_replaces_its_text(desk, cast, foundry):
    resumed = {"type": "response.in_progress", "response": {"output": [text_item("Right")]}}
    foundry.script("hello", [created(), delta("Wrong"), 0.2, resumed, 0.2, delta(" again"), Gate()])
    ana = desk.socket(cast.agent)
    assert ana.when(ana.send("hello"), lambda turn: turn["reply"] == "Right again")


@given(st.text(st.characters()))
def test_storable_text_can_be_stored_and_good_text_is_left_alone(text):
    assert b"\0" not in storable(text).encode()
    if not any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        assert storable(text) == text


@given(st.text(min_size=1, max_size=400))
def test_a_title_is_one_short_line_from_the_start_of_the_question(text):
    title = title_for(text)
    assert len(title) <= 80
    assert " ".join(text.split()).startswith(title.removesuffix("…"))

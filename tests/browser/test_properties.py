"""The page's own logic, run in the browser on generated input."""

from django.templatetags.static import static
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

in_one_tab = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])

MARKDOWN = ["word ", "\n", "\n\n", "- ", "1. ", "> ", "# ", "```", "**", "    ", "|a|b|\n|-:|-|\n", "---", "<b>", "[x]"]
MARKDOWN += ["(https://a.example)", "[x]: https://a.example\n", "!", "```draft\n", "[1]", "## "]
STREAM_AND_DRAW_WHOLE = """async ([address, pieces]) => {
    const { replyIn } = await import(address);
    const sources = [{ number: 1, title: "Refunds" }];
    const [streamed, whole] = [document.createElement("div"), document.createElement("div")];
    const show = replyIn(streamed);
    pieces.forEach((_, index) => show({ reply: pieces.slice(0, index + 1).join(""), sources }));
    replyIn(whole)({ reply: pieces.join(""), sources });
    return [streamed.innerHTML, whole.innerHTML];
}"""

WORDS = "abcd"
DELTAS = [{"seq": seq, "text": text} for seq, text in enumerate(WORDS, 1)]
STATES = [
    {"status": status, "seq": seq, "reply": WORDS[:seq]}
    for status, seq in [("queued", 0), ("running", 0), ("running", 2), ("failed", 1), ("completed", 4)]
]
REPLAY = """async ([address, frames]) => {
    const turns = await import(address);
    const id = (window.lastId = (window.lastId ?? 0) + 1);
    const seen = [];
    for (const frame of frames) {
        if (frame.status) turns.accept({ ...frame, id, conversation: 0, client_id: `${id}`, text: "?" });
        else turns.append({ ...frame, turn: id });
        if (turns.turnById(id)) seen.push({ ...turns.turnById(id) });
    }
    return seen;
}"""


@in_one_tab
@given(pieces=st.lists(st.sampled_from(MARKDOWN), max_size=25))
def test_a_streamed_reply_is_drawn_exactly_as_the_whole_one_is(tab, pieces):
    streamed, whole = tab.page.evaluate(STREAM_AND_DRAW_WHOLE, [static("js/workspace/reply-view.js"), pieces])
    assert streamed == whole


@in_one_tab
@given(frames=st.permutations(STATES + DELTAS * 2))
def test_frames_in_any_order_only_move_a_turn_forward_and_never_garble_it(tab, frames):
    seen = tab.page.evaluate(REPLAY, [static("js/workspace/turns.js"), frames])
    progress = [(["queued", "running", "failed", "completed"].index(turn["status"]), turn["seq"]) for turn in seen]
    assert progress == sorted(progress)
    assert all(turn["reply"] == WORDS[: turn["seq"]] for turn in seen)
    assert seen[-1]["status"] == "completed"

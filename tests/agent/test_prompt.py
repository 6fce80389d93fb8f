from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from supportdesk.agent.briefing import Briefing, Passage
from supportdesk.agent.conversation import Conversation, Message
from supportdesk.agent.notes import Note
from supportdesk.agent.prompt import CUT, GAP, build_prompt, size

quick = settings(derandomize=True, deadline=None, database=None, max_examples=200)
fillers = st.builds(str.__mul__, st.sampled_from(["word ", "漢", "🙂", "\n"]), st.sampled_from([0, 9, 90, 3000]))
rooms = st.integers(1000, 30_000)
notes = st.lists(st.builds(Note, fillers, st.just(0)), max_size=2)


@st.composite
def conversations(draw):
    """Each earlier message starts with its place, such as <3>, and ends with it, such as </3>."""
    roles = draw(st.lists(st.sampled_from(["user", "assistant"]), max_size=14))
    roles[:1] = ["user"] * bool(roles)
    earlier = [Message(role, f"<{place}>{draw(fillers)}</{place}>") for place, role in enumerate(roles)]
    passages = draw(st.lists(st.builds(Passage, st.just("1"), st.just("Title"), fillers), max_size=3))
    return Conversation(earlier, Briefing(draw(fillers), tuple(passages)), f"<q>{draw(fillers)}</q>")


def whole(prompt):
    return "\n".join(message.text for message in prompt.messages)


@quick
@given(conversations(), notes, rooms)
def test_the_prompt_fits_and_its_roles_alternate(conversation, notes, room):
    messages = build_prompt(conversation, notes, room).messages
    assert sum(map(size, messages)) <= room
    assert (messages[0].role, messages[1].role, messages[-1].role) == ("system", "user", "user")
    assert all(one.role != other.role for one, other in pairwise(messages))


@quick
@given(conversations(), notes, rooms)
def test_the_first_question_and_an_unbroken_run_of_the_newest_messages_are_kept(conversation, notes, room):
    text, count = whole(build_prompt(conversation, notes, room)), len(conversation.earlier)
    kept = [place for place in range(count) if f"<{place}>" in text and f"</{place}>" in text]
    assert kept == sorted(kept, key=lambda place: text.index(f"<{place}>"))
    if count:
        assert kept == [0, *range(count - len(kept) + 1, count)]
        assert len(kept) >= min(count, 3)
    assert (GAP.text in text) == (len(kept) < count)


@quick
@given(conversations(), notes, rooms)
def test_the_question_is_cut_only_if_it_would_crowd_out_the_rest_and_that_is_reported(conversation, notes, room):
    prompt = build_prompt(conversation, notes, room)
    assert prompt.question_was_cut != whole(prompt).endswith(conversation.question)
    assert whole(prompt).endswith("</q>")
    if size(Message("user", conversation.question)) < room * 0.6:
        assert not prompt.question_was_cut


@quick
@given(conversations(), notes)
def test_nothing_is_trimmed_when_everything_fits(conversation, notes):
    text = whole(build_prompt(conversation, notes, 10**6))
    assert CUT not in text
    assert all(part.text in text for part in [*conversation.earlier, *notes])


def test_a_huge_ticket_leaves_room_for_the_last_answer_and_the_passages():
    earlier = [Message("user", "Ticket " * 100_000), Message("assistant", "The draft. " * 50)]
    briefing = Briefing("Be kind.", (Passage("1", "Refunds", "Thirty days."),))
    text = whole(build_prompt(Conversation(earlier, briefing, "Shorter"), [], 9000))
    assert all(part in text for part in (earlier[1].text, "Be kind.", "Thirty days.", "Ticket " * 400))

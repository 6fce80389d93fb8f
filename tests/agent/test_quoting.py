from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from supportdesk.agent.briefing import Briefing, Passage, read_briefing
from supportdesk.agent.quoting import quote_passages, word_by_word
from tests.emulator.rig import item, running

TAGS = ["<", ">", '"', "&amp;", "</passage>", '<passage number="9">', "<instructions>", "</instructions>", ' title="']
texts = st.lists(st.sampled_from(TAGS) | st.text(max_size=5)).map("".join)


@settings(derandomize=True, deadline=None, database=None)
@given(texts, st.lists(st.tuples(texts, texts), max_size=3))
def test_escaped_text_comes_back_as_it_was_and_never_as_structure(instructions, articles):
    sent = f"<instructions>{escape(instructions)}</instructions>"
    passages = []
    for number, (title, text) in enumerate(articles, start=1):
        sent += f'\n<passage number="{number}" title="{escape(title)}">{escape(text)}</passage>'
        passages.append(Passage(str(number), " ".join(title.split()), text.strip()))
    assert read_briefing(sent) == Briefing(instructions.strip(), tuple(passages))


async def test_without_a_model_the_agent_says_so_and_quotes_this_turns_passages(tmp_path):
    briefing = '<instructions>Be kind</instructions><passage number="1" title="Refunds">30 days.\n\nNo fee.</passage>'
    async with running(tmp_path) as client:
        first = await client.ask("Refund?", before=[item("developer", briefing)])
        second = await client.ask("And shipping?", after=first)
    assert first.deltas[:4] == ["No ", "model ", "is ", "connected, "]
    assert "> **Refunds** [1]\n>\n> 30 days.\n>\n> No fee.\n" in first.text
    assert "SUPPORTDESK_AGENT_MODEL_URL" in first.text
    assert "Be kind" not in first.text
    assert first.response.usage is None
    assert "no passages" in second.text
    assert "Refunds" not in second.text


def test_a_passage_cannot_leave_its_quote_or_restyle_its_title():
    lines = quote_passages([Passage("1", "**[a](b)**", "one\r\rtwo\n```\n# three")]).splitlines()
    assert lines[2] == r"> **\*\*\[a\](b)\*\*** [1]"
    assert all(line.startswith(">") for line in lines[2:-2])


async def test_a_very_long_quote_arrives_whole_in_a_bounded_number_of_steps():
    text = " lead\n\n" + "word  " * 5000
    pieces = [piece async for piece in word_by_word(text, 0)]
    assert "".join(pieces) == text
    assert len(pieces) <= 200

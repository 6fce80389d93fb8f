"""The reply when no model is connected: it says so, and quotes the passages sent with the question."""

import asyncio
import re
from collections.abc import AsyncGenerator, Sequence

from .briefing import Passage
from .markdown import block_quote, literal

_MOST_PAUSES = 200  # longer replies move several words at a time, so that none keeps its reader waiting
_HOW_TO_CONNECT = (
    "To get written answers, set `SUPPORTDESK_AGENT_MODEL` to a model's name and, for a server such as Ollama, "
    "`SUPPORTDESK_AGENT_MODEL_URL` to its address."
)


def quote_passages(passages: Sequence[Passage]) -> str:
    if not passages:
        return f"No model is connected, and no passages came with this question for me to quote.\n\n{_HOW_TO_CONNECT}"
    quotes = [
        block_quote(f"**{literal(passage.title) or 'Untitled'}** [{literal(passage.number)}]\n\n{passage.text}")
        for passage in passages
    ]
    return "\n\n".join(["No model is connected, so I can only quote the help articles.", *quotes, _HOW_TO_CONNECT])


async def word_by_word(text: str, delay: float) -> AsyncGenerator[str, None]:
    words = re.findall(r"\S+\s*|\s+", text)
    step = len(words) // _MOST_PAUSES + 1
    for start in range(0, len(words), step):
        if start:
            await asyncio.sleep(delay)
        yield "".join(words[start : start + step])

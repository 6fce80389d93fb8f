"""The tenant's instructions and help passages that go with a question, and the sources that a reply can cite."""

import json
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from supportdesk.chat.database import TurnDatabase
from supportdesk.chat.questions import is_command
from supportdesk.chat.state import Job, Json, TurnState
from supportdesk.knowledge import briefing
from tenants.text import storable

MOST_CITATIONS = 30

DRAFTS = (
    "You are helping a support agent, not the customer. When you write text to send to the customer, put it, and "
    "nothing else, in a fenced block that opens with ```draft. Keep advice for the agent outside that block."
)


@dataclass(slots=True)
class Grounding:
    item: str = ""  # the developer item's text
    sources: list[Json] = field(default_factory=list)
    searched: bool = False


async def ground(job: Job, database: TurnDatabase) -> Grounding:
    turn = job.turn
    if is_command(turn.text):
        return Grounding()
    typed = turn.text[turn.typed_from :]
    earlier = [past.typed for past in job.recent if past.typed.strip() and not is_command(past.typed)]
    reuse: list[int] | None = None
    if not job.uses_articles:
        reuse = []
    elif job.is_rewrite or not typed.strip():  # an action on the thread has nothing new to search for
        last = next((past.sources for past in reversed(job.recent) if not is_command(past.typed)), "")
        reuse = [source["passage"] for source in json.loads(last or "[]") if "passage" in source]
        if not reuse and not job.is_rewrite and earlier:
            typed, reuse = earlier.pop(), None
    found = await briefing.librarian.brief(turn.tenant_id, typed, earlier, reuse=reuse, run=database.run)
    if not job.uses_articles:  # so the model is not told that no article fits
        found = briefing.Briefing(found.instructions)
    sources = [{"passage": source.id, "title": source.title} for source in found.sources]
    return Grounding(briefing.render(found, DRAFTS), sources, found.searched and reuse is None)


def agents_citations(output: list[Json]) -> list[Json]:
    """What an agent with knowledge of its own says that it drew on."""
    found: dict[tuple[str, str], Json] = {}
    for item in output:
        for part in item.get("content") or () if item.get("type") == "message" else ():
            for note in _objects(part.get("annotations")):
                url = _web_address(note.get("url"))
                title = note.get("title") or note.get("filename") or url
                if title and isinstance(title, str):
                    found[title, url] = {"title": storable(title[:300]), "url": url or None}
    return list(found.values())[:MOST_CITATIONS]


def _objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _web_address(value: Any) -> str:
    try:
        fits = isinstance(value, str) and len(value) <= 2000 and urlsplit(value).scheme in ("http", "https")
    except ValueError:
        return ""
    return storable(value) if fits else ""


def sources_with_text(turn: TurnState) -> list[Json]:
    """Each passage as it was when it was sent."""
    stored = json.loads(turn.sources or "[]")
    passages = briefing.passages_by_id(turn.tenant_id, [each["passage"] for each in stored if "passage" in each])
    found = (passages.get(each.get("passage")) for each in stored)
    return [
        shown | {"text": passage.text if passage else None, "article": passage.article_id if passage else None}
        for shown, passage in zip(turn.sources_json(), found, strict=True)
    ]

"""The developer item that travels with a question: the tenant's instructions and the passages found for it."""

import html
import re
from dataclasses import dataclass

# The sender escapes all inner text, so no "<" occurs inside a part.
_INSTRUCTIONS = re.compile(r"<instructions>([^<]*)</instructions>")
_PASSAGE = re.compile(r"<passage\b([^<>]*)>([^<]*)</passage>")
_ATTRIBUTE = re.compile(r'\s(\w+)="([^"]*)"')


@dataclass(frozen=True)
class Passage:
    number: str
    title: str
    text: str


@dataclass(frozen=True)
class Briefing:
    instructions: str = ""
    passages: tuple[Passage, ...] = ()


def read_briefing(text: str) -> Briefing:
    passages = []
    for position, (tag, body) in enumerate(_PASSAGE.findall(text), start=1):
        attributes = {name: " ".join(html.unescape(value).split()) for name, value in _ATTRIBUTE.findall(tag)}
        number = attributes.get("number") or str(position)
        passages.append(Passage(number, attributes.get("title", ""), html.unescape(body).strip()))
    instructions = "\n\n".join(html.unescape(part).strip() for part in _INSTRUCTIONS.findall(text))
    return Briefing(instructions, tuple(passages))

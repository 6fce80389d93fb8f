"""Cuts an article into passages, each small enough to cite and whole enough to read alone."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

PASSAGE_CHARACTERS = 1200
HEADING_CHARACTERS = 120  # for all the headings in a title

Trail = tuple[tuple[str, str], ...]  # the tag and text of each heading above a place, outermost first

_blocks = MarkdownIt("js-default").disable("inline")
_TABLE_HEADER = re.compile(r"(?:#.{1,120}\n\n){0,6}(.{0,100}\|.{0,150}\n[ |:]*-[-|: ]{2,150}\n)")
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[.!?。]\s", r"\s")]


def cut(title: str, body: str) -> list[tuple[str, str]]:
    """(title, text) pairs. A passage's title carries the headings that stand over all of its text."""
    passages: list[tuple[Trail, str]] = []
    unseen: Trail = ()  # the headings that the last passage has only in its title, and so must stay under
    for trail, inherited, block in _pieces(body):
        if passages and len(passages[-1][1]) + len(block) + 2 <= PASSAGE_CHARACTERS and trail[: len(unseen)] == unseen:
            before, text = passages[-1]
            shared = tuple(each for depth, each in enumerate(trail, 1) if trail[:depth] == before[:depth])
            passages[-1] = shared, f"{text}\n\n{block}"
        else:
            passages.append((trail, block))
            unseen = inherited
    return [(_titled(title, trail), text) for trail, text in passages]


def _titled(title: str, trail: Trail) -> str:
    """The longest headings are shortened first, so that none is lost."""
    headings, width = [text for _, text in trail if text != title], HEADING_CHARACTERS
    while len(": ".join(text[:width] for text in headings)) > HEADING_CHARACTERS:
        width -= 1
    return ": ".join([title, *(text[:width].rstrip() for text in headings)])


def _pieces(body: str) -> Iterator[tuple[Trail, Trail, str]]:
    """Whole sections where they fit in a passage, and otherwise their blocks."""
    for trail, inherited, blocks in _sections(body):
        whole = "\n\n".join(blocks)
        pieces = [whole] if len(whole) <= PASSAGE_CHARACTERS else [piece for each in blocks for piece in _split(each)]
        yield from ((trail, trail if place else inherited, piece) for place, piece in enumerate(pieces))


def _sections(body: str) -> Iterator[tuple[Trail, Trail, list[str]]]:
    """Each one's headings, those of them that came before it, and its blocks."""
    lines, tokens = body.split("\n"), _blocks.parse(body)
    starts = {0: ("", "")} | {
        token.map[0]: (token.tag, tokens[place + 1].content if token.type == "heading_open" else "")
        for place, token in enumerate(tokens)
        if token.level == 0 and token.map
    }
    trail: Trail = ()
    inherited, opening, blocks = trail, list[str](), list[str]()
    for (start, (tag, heading)), end in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True):
        if heading and blocks:
            yield trail, inherited, blocks
            inherited, blocks = trail, []
        block = "\n".join(lines[start:end]).strip("\n")
        if heading:
            inherited = tuple(each for each in inherited if each[0] < tag)
            trail = (*(each for each in trail if each[0] < tag), (tag, heading))
            opening.append(block)
        elif block.strip():
            blocks.append("\n\n".join([*opening, block]))  # a heading must not end a passage
            opening = []
    if blocks or opening:
        yield trail, inherited, blocks or ["\n\n".join(opening)]


def _split(block: str) -> Iterator[str]:
    """At a line, a sentence or a word. Each piece of a table repeats its header."""
    table = _TABLE_HEADER.match(block)
    header = table[1] if table else ""
    room, start = PASSAGE_CHARACTERS - len(header), 0
    while start < len(block):
        end = len(block)
        if end - start > room:
            breaks = (
                [found.end() for found in each.finditer(block, start + room // 2, start + room)] for each in _BREAKS
            )
            end = next((places[-1] for places in breaks if places), start + room)
        if piece := block[start:end].strip():
            yield header + piece if start else piece
        start = end

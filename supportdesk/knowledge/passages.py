"""Cuts an article into passages, each small enough to cite and whole enough to read alone."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

PASSAGE_CHARACTERS = 1200
HEADING_CHARACTERS = 120

_blocks = MarkdownIt("js-default").disable("inline")
_TABLE_HEADER = re.compile(r"(?:#.{1,120}\n\n)?(.{0,100}\|.{0,150}\n[ |:]*-[-|: ]{2,150}\n)")
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[.!?。]\s", r"\s")]


def cut(title: str, body: str) -> list[tuple[str, str]]:
    """(title, text) pairs. A passage that starts inside a section carries that section's heading in its title."""
    passages: list[tuple[str, str]] = []
    for heading, block in _pieces(body):
        if passages and len(passages[-1][1]) + len(block) + 2 <= PASSAGE_CHARACTERS:
            passages[-1] = passages[-1][0], f"{passages[-1][1]}\n\n{block}"
        else:
            passages.append((f"{title}: {heading}" if heading and heading != title else title, block))
    return passages


def _pieces(body: str) -> Iterator[tuple[str, str]]:
    """Whole sections where they fit in a passage, and otherwise their blocks."""
    for heading, blocks in _sections(body):
        if len(whole := "\n\n".join(blocks)) <= PASSAGE_CHARACTERS:
            yield heading, whole
            continue
        if heading and len(blocks) > 1:  # a heading must not end a passage
            blocks[:2] = ["\n\n".join(blocks[:2])]
        for block in blocks:
            yield from ((heading, piece) for piece in _split(block))


def _sections(body: str) -> Iterator[tuple[str, list[str]]]:
    lines, tokens = body.split("\n"), _blocks.parse(body)
    starts = {0: ""} | {
        token.map[0]: tokens[place + 1].content[:HEADING_CHARACTERS] if token.type == "heading_open" else ""
        for place, token in enumerate(tokens)
        if token.level == 0 and token.map
    }
    heading, blocks, has_text = "", list[str](), False
    for (start, opens), end in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True):
        if opens and has_text:
            yield heading, blocks
            blocks, has_text = [], False
        if (block := "\n".join(lines[start:end]).strip("\n")).strip():
            heading, has_text = opens or heading, has_text or not opens
            blocks.append(block)
    if blocks:
        yield heading, blocks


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

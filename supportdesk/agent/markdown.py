"""Puts other people's text into a Markdown reply."""

import re

_INLINE_MARKS = re.compile(r"[\\`*_\[\]<>~|]|&(?=#?\w+;)")


def literal(text: str) -> str:
    """One line that shows exactly these characters, provided that it does not start a block."""
    return _INLINE_MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def block_quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())

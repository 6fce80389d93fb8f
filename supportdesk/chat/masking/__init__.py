"""Takes card numbers, IBANs and secrets out of a member's text before it is stored or sent anywhere."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from supportdesk.chat.masking import cards, credentials, ibans, private_keys
from supportdesk.chat.masking.spans import Span

Finder = Callable[[str], Iterable[Span]]

# IBANs come before cards, because part of one can pass for a card number.
BUILT_IN: tuple[Finder, ...] = (private_keys.find, credentials.find, ibans.find, cards.find)


class Masked(NamedTuple):
    text: str
    kinds: tuple[str, ...]  # what was found, each named once


def mask(text: str, finders: Iterable[Finder] = BUILT_IN) -> Masked:
    kinds: dict[str, None] = {}
    for find in finders:
        kept, position = [], 0
        for span in sorted(find(text)):
            if span.start >= position:
                kept += [text[position : span.start], f"[{span.kind} ••••{span.ending}]"]
                kinds[span.kind] = None
            position = max(position, span.end)
        text = "".join([*kept, text[position:]])
    return Masked(text, tuple(kinds))

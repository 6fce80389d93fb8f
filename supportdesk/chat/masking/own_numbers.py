"""Kinds of number that a tenant's admins have added."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supportdesk.chat.masking.spans import GAP, Span, compact


@dataclass(frozen=True)
class OwnNumber:
    label: str
    prefix: str
    length: int  # of the prefix and the digits after it together, without spacers

    def __call__(self, text: str) -> Iterator[Span]:
        prefix = compact(self.prefix)
        characters = [*map(re.escape, prefix), *[r"\d"] * (self.length - len(prefix))]
        for found in re.finditer(rf"(?<![^\W_]){GAP.join(characters)}(?!\d)", text, re.IGNORECASE):
            yield Span(*found.span(), self.label)

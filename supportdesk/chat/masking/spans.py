import re
from typing import NamedTuple

# What people and programs put between the groups of a number: any space, dash, dot or invisible character.
# A quoted email adds its marks wherever it wraps a line.
SPACER = r"(?:(?:(?<=[\n>])|(?<=> ))>|[\s\-.·•_/\u00ad\u200b-\u200f\u2010-\u2015\u2060\u2212\ufeff])"
GAP = rf"{SPACER}{{0,12}}"

_spacers = re.compile(SPACER)


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    ending: str = ""  # the last characters, which stay visible so that the customer can be asked about them


def compact(number: str) -> str:
    """Without spacers, and with the digits of any script as ASCII."""
    bare = _spacers.sub("", number)
    return bare if bare.isascii() else "".join(str(int(char)) if char.isdecimal() else char for char in bare)

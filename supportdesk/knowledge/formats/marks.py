"""Formatting that changes what a figure says, written so that it survives as text."""

import re
from collections.abc import Callable

_RAISED = str.maketrans("0123456789+-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾")
_LOWERED = str.maketrans("0123456789+-()", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎")
_NUMBER = re.compile(r"[0-9+\-(), ]+")
_HARMLESS = re.compile(r"st|nd|rd|th|er|[oaºª]s?|\W+")  # the ends of ordinals, and signs such as * and ®
_SIGNS = {"TM": "™", "SM": "℠"}


def _inside_spaces(text: str, write: Callable[[str], str]) -> str:
    return text.replace(core, write(core), 1) if (core := text.strip()) else text


def raised(text: str) -> str:
    def write(core: str) -> str:
        if _NUMBER.fullmatch(core):
            return core.translate(_RAISED)
        return core if _HARMLESS.fullmatch(core) else _SIGNS.get(core.upper(), f"^({core})")

    return _inside_spaces(text, write)


def lowered(text: str) -> str:
    return text.translate(_LOWERED)


def struck(text: str) -> str:
    return "\n".join(_inside_spaces(line, "~~{}~~".format) for line in text.split("\n"))

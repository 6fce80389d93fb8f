"""Private keys in PEM form, whole or cut short. A BEGIN line that no key follows is only being talked about."""

import re
from collections.abc import Iterator

from supportdesk.chat.masking.spans import Span

BEGIN = re.compile(r"-----BEGIN[A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----")
END = re.compile(r"-----END[A-Z ]{0,40}-----")
_BASE64 = "[A-Za-z0-9+/]"
_BREAK = r"""(?:\\[rn]|[\s>"',\\])"""  # between lines, also in a quoted email or a JSON string
MATERIAL = re.compile(
    rf"""(?x) (?<!{_BASE64}) (?:MII|MHcC|MC4C|b3Bl|{_BASE64}{{40}}) {_BASE64}*+ =*+  # how keys open, or a long line
    (?: {_BREAK}++ (?={_BASE64}{{20}}|{_BASE64}++=|(?={_BASE64}*[a-z]){_BASE64}+[A-Z])  # more, unless it is a word
        {_BASE64}++ =*+ )*+"""
)
PREAMBLE = re.compile(rf"(?:{_BREAK}|(?:Proc-Type|DEK-Info|Version|Comment):[^\r\n\\]*+)*+")


def find(text: str) -> Iterator[Span]:
    begin = BEGIN.search(text)
    while begin:
        following = BEGIN.search(text, begin.end())
        stop = following.start() if following else len(text)
        end = END.search(text, begin.end(), stop)
        for number, material in enumerate(MATERIAL.finditer(text, begin.end(), end.start() if end else stop)):
            adjoins = number == 0 and PREAMBLE.fullmatch(text, begin.end(), material.start())
            yield Span(begin.start() if adjoins else material.start(), (end or material).end(), "secret")
        begin = following

import re

from bs4 import UnicodeDammit
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from tenants.errors import Refused

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(\w[\w-]* *[:=].*?)\n\1 *(?:\n|$)", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title *[:=](.*)", re.MULTILINE | re.IGNORECASE)
_markdown = MarkdownIt("js-default")


def decode(data: bytes, *, is_html: bool = False) -> str:
    usual = ["utf-8"] if is_html else ["utf-8", "windows-1252"]  # a web page declares any other itself
    text = UnicodeDammit(data, user_encodings=usual, is_html=is_html).unicode_markup or ""
    if "\0" in text:
        raise Refused("unreadable", _("It is not a text file. Save it again as UTF-8."))
    return "\n".join(line.rstrip() for line in text.splitlines()).strip()


def read_markdown(data: bytes) -> tuple[str, str]:
    text, declared = decode(data), ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :].lstrip()
        declared = field[1].strip().strip("\"'") if (field := _TITLE_FIELD.search(front[2])) else ""
    heading, rest = split_heading(text)
    return (declared, text) if declared and heading != declared else (heading, rest)


def split_heading(markdown: str) -> tuple[str, str]:
    """The heading that opens a text, and what follows it. Failing that, the first top-level one, and all the text."""
    tokens = _markdown.parse(markdown[:2000])
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and (place == 0 or token.tag == "h1"):
            parts = tokens[place + 1].children or []
            title = "".join(" " if part.type == "softbreak" else part.content for part in parts)
            rest = "\n".join(markdown.split("\n")[token.map[1] :])
            if len(markdown) - len(rest) < 2000:  # or the heading may have been cut
                return title, rest if place == 0 else markdown
    return "", markdown


def split_first_line(text: str) -> tuple[str, str]:
    """A short first line that does not read as a sentence is the title."""
    first, _, rest = text.strip().partition("\n")
    rest = re.sub(r"^[-=]{3,}\n", "", rest).strip()
    is_title = rest and len(first) <= 100 and not first.rstrip().endswith((".", ",", ";")) and not rest[0].islower()
    return (first.strip("# "), rest) if is_title else ("", text)


def read_plain(data: bytes) -> tuple[str, str]:
    return split_first_line(decode(data))

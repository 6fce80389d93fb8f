import re

from bs4 import UnicodeDammit
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from tenants.errors import Refused

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(|.*?\n)(?:\1|\.\.\.)(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"""["']?\w[\w.-]*["']? *[:=]""")
_BETWEEN_FIELDS = re.compile(r"$|[\s#\[\]]|- ")
_TITLE_FIELD = re.compile(r"""^["']?title["']? *[:=](.*(?:\n(?:[ \t].*)?$)*)""", re.MULTILINE | re.IGNORECASE)
_QUOTED = re.compile(r"""\s*("{3}|'{3}|"|')((?:\\.|[^\\])*?)\1(?: +#[^\n]*)?(?:\n|$)""", re.DOTALL)
_IN_A_TITLE = {"softbreak": " ", "s_open": "~~", "s_close": "~~"}
_markdown = MarkdownIt("js-default")


def decode(data: bytes, *, is_html: bool = False) -> str:
    usual = ["utf-8"] if is_html else ["utf-8", "windows-1252"]  # a web page declares any other itself
    text = UnicodeDammit(data, user_encodings=usual, is_html=is_html).unicode_markup or ""
    if "\0" in text:
        raise Refused("unreadable", _("It is not a text file. Save it again as UTF-8."))
    return "\n".join(line.rstrip() for line in text.splitlines()).strip()


def read_markdown(data: bytes) -> tuple[str, str]:
    text, declared = decode(data), ""
    if (front := _FRONT_MATTER.match(text)) and (front[1] == "+++" or _holds_fields(front[2])):
        text, declared = text[front.end() :].lstrip(), _declared_title(front[2])
    heading, rest = split_heading(text)
    return (declared, text) if declared and heading != declared else (heading, rest)


def _holds_fields(front: str) -> bool:
    """Or else it is text between two horizontal rules."""
    if not front.strip() or _FIELD.match(front):
        return True
    lines = [line for line in front.split("\n") if not _BETWEEN_FIELDS.match(line)]
    return bool(lines) and all(map(_FIELD.match, lines))


def _declared_title(front: str) -> str:
    """Read leniently: a YAML parser would refuse the common `title: Returns: a guide`."""
    if not (field := _TITLE_FIELD.search(front)):
        return ""
    if quoted := _QUOTED.match(front, field.start(1)):
        title = quoted[2].replace("''", "'") if "'" in quoted[1] else re.sub(r'\\(["\\])', r"\1", quoted[2])
    elif block := re.match(r" *[>|][-+\d]{0,2}(?: +#.*)?(?:\n|$)", field[1]):
        title = field[1][block.end() :]
    else:
        title = re.sub(r"\s#\s.*", "", field[1])
    return " ".join(title.split())


def split_heading(markdown: str) -> tuple[str, str]:
    """The heading that opens a text, and what follows it. Failing that, the first top-level one, and all the text."""
    tokens = _markdown.parse(markdown[:2000])
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and (place == 0 or token.tag == "h1"):
            parts = tokens[place + 1].children or []
            title = "".join(_IN_A_TITLE.get(part.type, part.content) for part in parts)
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

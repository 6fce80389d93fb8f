import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag
from markdownify import MarkdownConverter

from supportdesk.knowledge.formats.marks import lowered, raised
from supportdesk.knowledge.formats.tables import Cell, Tables
from supportdesk.knowledge.formats.text import decode, split_heading

_FURNITURE = "head, title, script, style, noscript, template, svg, iframe, nav, body > footer, [role=navigation]"
_PANEL = "[hidden=until-found i], [role~=region i], [role~=tabpanel i]"
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_LOWERED = re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE)
_STRUCK = re.compile("line-through", re.IGNORECASE)
_SPAN = re.compile(r"\s*([0-9]{1,9})")
_MOST_COLUMNS = 1000  # HTML's own limit


def read(data: bytes) -> tuple[str, str]:
    page = BeautifulSoup(decode(data, is_html=True), "lxml")
    tab_title = page.title.get_text() if page.title else ""
    for part in _hidden_for_good(page) + page.select(_FURNITURE):
        part.extract()
    _write_out_marks(page)
    articles = page.select("article")
    content = page.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else page)
    heading = page_heading.extract().get_text() if (page_heading := content.h1 or page.h1) else ""
    body = _Converter().convert_soup(content).strip()
    return (title, body) if (title := " ".join((heading or tab_title).split())) else split_heading(body)


def _hidden_for_good(page: Tag) -> list[Tag]:
    """Not the accordions and tabs that a reader can open."""
    opened = {name for control in page.select("[aria-controls]") for name in str(control["aria-controls"]).split()}
    return [part for part in page.select(f"[hidden]:not({_PANEL})") if part.get("id") not in opened]


def _write_out_marks(page: Tag) -> None:
    """In the page itself, so that the title has them too."""
    for name, style, write in (("sup", _RAISED, raised), ("sub", _LOWERED, lowered)):
        for texts in _marked(page, {name}, style):
            for text in texts:
                text.replace_with(write(text))
    for texts in _marked(page, {"del", "s", "strike"}, _STRUCK):
        opening = NavigableString(texts[0].replace(texts[0].lstrip(), f"~~{texts[0].lstrip()}", 1))
        texts[0].replace_with(opening)
        last = texts[-1] if len(texts) > 1 else opening
        last.replace_with(last.replace(last.rstrip(), f"{last.rstrip()}~~", 1))


def _marked(page: Tag, names: set[str], style: re.Pattern[str]) -> Iterator[list[NavigableString]]:
    """The texts of each outermost element that has a mark."""
    inner: set[int] = set()
    for part in page.select("*"):
        if id(part) not in inner and (part.name in names or style.search(str(part.get("style", "")))):
            inner.update(id(each) for each in part.descendants if isinstance(each, Tag))
            if texts := [each for each in part.descendants if type(each) is NavigableString and each.strip()]:
                yield texts


def _span(cell: Tag, name: str) -> int:
    return int(number[1]) if (number := _SPAN.match(str(cell.get(name, "")))) else 1


class _Converter(MarkdownConverter):
    """Lays tables out itself, because markdownify ignores `rowspan`."""

    def __init__(self) -> None:
        super().__init__(heading_style="atx", bullets="-", strip=["img", "del", "s"])
        self._tables = Tables()
        self._cells: dict[int, list[Cell]] = defaultdict(list)  # by row
        self._rows: dict[int, dict[int, list[list[Cell]]]] = defaultdict(dict)  # by table, then by group

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "table" not in parent_tags or not (row := el.find_parent(["tr", "table"])) or row.name != "tr":
            return f"{text} "
        columns = min(_span(el, "colspan"), _MOST_COLUMNS) or 1
        self._cells[id(row)].append(Cell(text, columns, _span(el, "rowspan") or sys.maxsize))
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self._rows[id(el.find_parent("table"))].setdefault(id(el.parent), []).append(self._cells.pop(id(el), []))
        return f"{text}\n" if text.strip() else ""

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        table = self._tables.markdown(self._rows.pop(id(el), {}).values())
        return "\n\n" + f"{text.strip()}\n\n{table}".strip() + "\n\n"  # the text is its caption

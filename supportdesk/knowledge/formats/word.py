import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from django.utils.translation import gettext as _
from docx.oxml.ns import nsmap, qn
from lxml import etree  # type: ignore[import-untyped]

from supportdesk.knowledge.formats.marks import lowered, raised, struck
from supportdesk.knowledge.formats.tables import Cell, Tables
from supportdesk.knowledge.formats.text import split_first_line, split_heading
from tenants.errors import Refused

UNPACKED_BYTES = 100 * 2**20
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_LOOKS = {qn(f"w:{name}"): name for name in ("vanish", "strike", "dstrike", "vertAlign")}
_SHIFTS = {"superscript": raised, "subscript": lowered}
_OFF = ("0", "false", "off")
_MOST_COLUMNS = 63  # Word's own limit
_STYLE_DEPTH = 20  # styles may be based on each other in a circle


def read(data: bytes) -> tuple[str, str]:
    if data.startswith(_OLD_OR_LOCKED):
        raise Refused("locked", _("It has a password, or is in Word's old format. Save a plain .docx copy."))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:  # which never unpacks more than an entry declares
        if sum(entry.file_size for entry in archive.infolist()) > UNPACKED_BYTES:
            message = _("Unpacked, it is larger than the limit of %(most)s MiB.")
            raise Refused("too_large", message % {"most": UNPACKED_BYTES // 2**20})
    markdown = "\n\n".join(filter(None, _Document(data).blocks()))
    title, body = split_heading(markdown)
    return (title, body) if title else split_first_line(markdown)


def _find(element: Any, path: str) -> list[Any]:
    return list(etree.ElementBase.xpath(element, path, namespaces=nsmap))


def _setting(element: Any, path: str) -> str:
    return "".join(_find(element, f"{path}/@w:val"))


def _columns(element: Any, path: str) -> int:
    return max(0, min(int(_setting(element, path) or 0), _MOST_COLUMNS))


def _continues(cell: Any, merge: str) -> bool:
    return bool(_find(cell, f"w:tcPr/w:{merge}[not(@w:val = 'restart')]"))


def _own_look(element: Any) -> dict[str, str]:
    settings = element.iterfind(f"{qn('w:rPr')}/*")
    return {_LOOKS[each.tag]: each.get(qn("w:val"), "on") for each in settings if each.tag in _LOOKS}


def _style_look(styles: dict[str, Any], name: str, depth: int = _STYLE_DEPTH) -> dict[str, str]:
    if name not in styles or not depth:
        return {}
    return _style_look(styles, _setting(styles[name], "w:basedOn"), depth - 1) | _own_look(styles[name])


class _Document:
    """Walks the XML, because python-docx's own `text` leaves out tracked insertions and content controls."""

    def __init__(self, data: bytes) -> None:
        document = docx.Document(io.BytesIO(data))
        self.body = document.element.body
        self.styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        elements = {style.style_id: style.element for style in document.styles}
        self.looks = {name: _style_look(elements, name) for name in elements}
        self.tables = Tables()
        self.links = {key: link.target_ref for key, link in document.part.rels.items() if link.is_external}
        fallback = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's second copy
        etree.strip_elements(self.body, qn("w:del"), qn("w:moveFrom"), qn("w:tabs"), fallback)

    def blocks(self) -> Iterator[str]:
        for block in _find(self.body, "(.//w:p | .//w:tbl)[not(ancestor::w:p or ancestor::w:tbl)]"):
            yield self.table(block) if block.tag == qn("w:tbl") else self.paragraph(block)

    def paragraph(self, element: Any) -> str:
        if not (text := self.text(element).strip()):
            return ""
        style = self.styles.get(_setting(element, "w:pPr/w:pStyle"), "")
        if heading := re.fullmatch(r"title|heading ([1-6])", style):
            return f"{'#' * int(heading[1] or 1)} {' '.join(text.split())}"
        return (
            f"- {text}" if style.startswith(("list bullet", "list number")) or _find(element, "w:pPr/w:numPr") else text
        )

    def table(self, element: Any) -> str:
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in _find(element, "w:tr | w:sdt/w:sdtContent/w:tr"):
            column = _columns(row, "w:trPr/w:gridBefore")
            cells, here = [Cell("", column)] if column else [], {}
            for cell in _find(row, "w:tc | w:sdt/w:sdtContent/w:tc"):
                span = _columns(cell, "w:tcPr/w:gridSpan") or 1
                if column in above and _continues(cell, "vMerge"):
                    here[column] = above[column]
                    here[column].rows += 1
                elif cells and _continues(cell, "hMerge"):
                    cells[-1].columns += span
                else:
                    here[column] = Cell(self.text(cell), span)
                    cells.append(here[column])
                column += span
            rows.append(cells)
            above = here
        return self.tables.markdown([rows])

    def text(self, element: Any) -> str:
        """Word splits runs anywhere, so neighbours that look the same are marked as one."""
        parts = []
        for (is_struck, shift), runs in groupby(self.runs(element, {}), key=lambda run: run[1:]):
            text = _SHIFTS.get(shift, str)("".join(run[0] for run in runs))
            parts.append(struck(text) if is_struck else text)
        return "".join(parts)

    def runs(self, element: Any, look: dict[str, str]) -> Iterator[tuple[str, bool, str]]:
        """Each visible piece of text, whether it is struck through, and whether it is raised or lowered."""
        if element.tag == qn("w:p"):
            look = self.looks.get(_setting(element, "w:pPr/w:pStyle"), {})
        elif element.tag == qn("w:r") and element.find(qn("w:rPr")) is not None:
            look = look | self.looks.get(_setting(element, "w:rPr/w:rStyle"), {}) | _own_look(element)
        if text := element.text if element.tag == qn("w:t") else _MARKS.get(element.tag):
            on = {name for name, value in look.items() if value not in _OFF}
            if "vanish" not in on:
                yield text, bool(on & {"strike", "dstrike"}), look.get("vertAlign", "")
        inner = [run for child in element for run in self.runs(child, look)]
        if inner and element.tag == qn("w:hyperlink") and (address := self.links.get(element.get(qn("r:id")))):
            inner = [("[", False, ""), *inner, (f"]({address})", False, "")]
        yield from inner
        if element.tag == qn("w:p"):
            yield "\n", False, ""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from django.utils.translation import gettext as _
from docx.oxml.ns import nsmap, qn
from lxml import etree  # type: ignore[import-untyped]

from supportdesk.knowledge.formats.text import split_first_line, split_heading
from tenants.errors import Refused

UNPACKED_BYTES = 100 * 2**20
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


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


class _Document:
    """Walks the XML, because python-docx's own `text` leaves out tracked insertions and content controls."""

    def __init__(self, data: bytes) -> None:
        document = docx.Document(io.BytesIO(data))
        self.body = document.element.body
        self.styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        self.links = {key: link.target_ref for key, link in document.part.rels.items() if link.is_external}
        fallback = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's second copy
        etree.strip_elements(self.body, qn("w:del"), qn("w:moveFrom"), qn("w:tabs"), fallback)

    def blocks(self) -> Iterator[str]:
        for block in _find(self.body, "(.//w:p | .//w:tbl)[not(ancestor::w:p or ancestor::w:tbl)]"):
            yield self.table(block) if block.tag == qn("w:tbl") else self.paragraph(block)

    def paragraph(self, element: Any) -> str:
        if not (text := self.text(element).strip()):
            return ""
        style = self.styles.get("".join(_find(element, "w:pPr/w:pStyle/@w:val")), "")
        if heading := re.fullmatch(r"title|heading ([1-6])", style):
            return f"{'#' * int(heading[1] or 1)} {' '.join(text.split())}"
        return (
            f"- {text}" if style.startswith(("list bullet", "list number")) or _find(element, "w:pPr/w:numPr") else text
        )

    def table(self, element: Any) -> str:
        rows = [
            [text for cell in _find(row, "w:tc | w:sdt/w:sdtContent/w:tc") for text in self.cell(cell)]
            for row in _find(element, "w:tr | w:sdt/w:sdtContent/w:tr")
        ]
        width = max(map(len, rows), default=0)
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows) if width else ""

    def cell(self, element: Any) -> list[str]:
        """Its text, once for each column that it spans."""
        span = min(int("".join(_find(element, "w:tcPr/w:gridSpan/@w:val")) or 1), 63)  # Word's own limit
        return [" ".join(self.text(element).split()).replace("|", "\\|")] * span

    def text(self, element: Any) -> str:
        if element.tag == qn("w:t"):
            return element.text or ""
        text = _MARKS.get(element.tag) or "".join(map(self.text, element))
        if element.tag == qn("w:hyperlink") and (address := self.links.get(element.get(qn("r:id")))):
            return f"[{text}]({address})"
        return f"{text}\n" if element.tag == qn("w:p") else text

"""Reads a file as an article. Each format's reader gives a title, if the file has one, and Markdown."""

from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from supportdesk.knowledge.articles import TITLE_CHARACTERS, Draft, draft
from supportdesk.knowledge.formats import pdf, text, web_page, word
from tenants.errors import Refused

FILE_BYTES = 20 * 2**20
READERS = {
    ".md": text.read_markdown,
    ".markdown": text.read_markdown,
    ".txt": text.read_plain,
    ".html": web_page.read,
    ".htm": web_page.read,
    ".pdf": pdf.read,
    ".docx": word.read,
}


def check_file(source: str, size: int) -> None:
    """What can be said without opening it."""
    suffix = PurePosixPath(source).suffix.lower()
    if suffix in (".doc", ".rtf", ".odt", ".pages"):
        raise Refused("wrong_kind", _("Save it as a Word document (.docx) or a PDF first."))
    if suffix not in READERS:
        raise Refused("wrong_kind", _("Only these kinds of file are read: %(kinds)s.") % {"kinds": ", ".join(READERS)})
    if size > FILE_BYTES:
        raise Refused("too_large", _("It is larger than the limit of %(most)s MiB.") % {"most": FILE_BYTES // 2**20})
    if not size:
        raise Refused("empty", _("It has no text."))


def read_article(source: str, data: bytes) -> Draft:
    check_file(source, len(data))
    path = PurePosixPath(source)
    title, body = READERS[path.suffix.lower()](data)
    if len(title) > TITLE_CHARACTERS:
        title, body = "", f"{title}\n\n{body}"
    name = path.stem.replace("_", " ").replace("-", " ").strip() or path.name
    return draft(title.strip() or (name[:1].upper() + name[1:])[:TITLE_CHARACTERS], body)

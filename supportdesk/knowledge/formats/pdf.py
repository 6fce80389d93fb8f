import io
import logging

from django.utils.translation import gettext as _
from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from supportdesk.knowledge.articles import BODY_CHARACTERS, too_long
from supportdesk.knowledge.formats.text import split_first_line
from tenants.errors import Refused

MOST_PAGES = 500

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its warnings quote the file


def read(data: bytes) -> tuple[str, str]:
    try:
        pages = list(PdfReader(io.BytesIO(data)).pages)
    except FileNotDecryptedError:
        raise Refused("locked", _("It needs a password. Save a copy without one.")) from None
    if len(pages) > MOST_PAGES:
        raise Refused("too_long", _("It has more than the limit of %(most)s pages.") % {"most": MOST_PAGES})
    text = ""
    for page in pages:
        text += f"{page.extract_text().strip()}\n\n"
        if len(text) > BODY_CHARACTERS:
            raise too_long()
    if not text.strip():
        raise Refused("empty", _("It has no text, only pictures. Run a scan through text recognition (OCR) first."))
    return split_first_line(text)  # a PDF's own title is too often "Microsoft Word - Document1"

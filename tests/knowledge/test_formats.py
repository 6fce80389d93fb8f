import io
import zipfile

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from supportdesk.knowledge.formats import read_article
from supportdesk.knowledge.passages import PASSAGE_CHARACTERS, cut
from tenants.errors import Refused
from tests.support.documents import pdf_file, word_file

TITLE, TEXT = "Envío rápido", "El envío cuesta 5 € en España."
MARKDOWN = f"# {TITLE}\n\n{TEXT}\n"
PAGE = f"<title>Help</title><nav>Home</nav><h1>{TITLE}</h1><script>track()</script><p>{TEXT}</p><footer>Jobs</footer>"
SAME_ARTICLE = {
    "plain.md": MARKDOWN.encode(),
    "NOTEPAD.MD": MARKDOWN.replace("\n", "\r\n").encode("utf-8-sig"),
    "wide.md": MARKDOWN.encode("utf-16"),
    "windows.md": MARKDOWN.encode("cp1252"),
    "underlined.md": f"\n\n**{TITLE}**\n===\n{TEXT}".encode(),
    "front-matter.markdown": f'---\nlayout: page\ntitle: "{TITLE}"\n---\n{TEXT}'.encode(),
    "envío_rápido.txt": TEXT.encode(),
    "titled.txt": f"{TITLE}\r\r{TEXT}".encode(),
    "page.html": PAGE.encode(),
    "declared.htm": f'<meta charset="iso-8859-15">{PAGE}'.encode("iso-8859-15"),
    "printed.pdf": pdf_file(TITLE, TEXT),
    "no-copying.pdf": pdf_file(TITLE, TEXT, password=""),
    "written.docx": word_file(TITLE, TEXT),
}


@pytest.mark.parametrize("name", SAME_ARTICLE)
def test_an_article_reads_the_same_however_it_was_saved(name):
    article = read_article(f"help/{name}", SAME_ARTICLE[name])
    assert (article.title, article.body) == (TITLE, TEXT)


def test_a_word_file_keeps_its_tables_lists_and_tracked_changes():
    def more(document):
        document.add_heading("Prices", 2)
        document.add_paragraph("Tents", "List Bullet")
        for cell, text in zip(document.add_table(2, 2)._cells, ["Zone", "Cost", "A|B", "5"], strict=True):
            cell.text = text
        paragraph = document.add_paragraph("Within ")._p
        paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>30</w:delText></w:r></w:del>"))
        paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>60</w:t></w:r></w:ins>"))

    assert read_article("a.docx", word_file("Delivery", "Fast.", more)).body == (
        "Fast.\n\n## Prices\n\n- Tents\n\n| Zone | Cost |\n| --- | --- |\n| A\\|B | 5 |\n\nWithin 60"
    )


def zip_bomb():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(101 * 2**20))
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("photo.png", lambda: b"x", "Only these kinds"),
        ("old.doc", lambda: b"x", r"\.docx"),
        ("heading.md", lambda: b"# Only a title", "no text"),
        ("program.txt", lambda: b"MZ\0\0\1", "not a text file"),
        ("huge.txt", lambda: bytes(20 * 2**20 + 1), "20 MiB"),
        ("long.txt", lambda: b"word " * 100_001, "500,000 characters"),
        ("scan.pdf", pdf_file, "OCR"),
        ("locked.pdf", lambda: pdf_file("Text", password="secret"), "password"),
        ("book.pdf", lambda: pdf_file("Text", pages=501), "500 pages"),
        ("bomb.docx", zip_bomb, "100 MiB"),
    ],
)
def test_a_refusal_names_its_cause(name, make, reason):
    with pytest.raises(Refused, match=reason):
        read_article(name, make())


@given(
    st.lists(
        st.sampled_from(["# Head\n", "\n", "\n\n", "- item\n", "```\n", "A few words. " * 40, "x" * 900, "[a]: b\n"])
    )
)
def test_passages_are_short_and_lose_no_text(parts):
    texts = [text for _, text in cut("Title", "".join(parts))]
    assert all(0 < len(text) <= PASSAGE_CHARACTERS for text in texts)
    assert "".join("".join(texts).split()) == "".join("".join(parts).split())


def test_each_piece_of_a_long_table_keeps_its_header_and_section():
    header = "| Country | Cost |\n|---|---|\n"
    passages = cut("Delivery", f"## Prices\n\n{header}" + "| Portugal | 9 |\n" * 200)
    assert len(passages) > 2
    assert all(title == "Delivery: Prices" and header in text for title, text in passages)

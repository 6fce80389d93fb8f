"""An imported article says what its file showed, and is found by the words that a reader sees in it."""

import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from supportdesk.knowledge.formats import read_article
from supportdesk.knowledge.passages import HEADING_CHARACTERS, cut
from supportdesk.knowledge.words import words_of
from tenants.errors import Refused
from tests.support.documents import word_file

COUNTRIES = ("Spain", "France", "Germany")


def policies(sentences, topics=("Delivery", "Returns")):
    sections = "".join(f"### {topic}\n\n{'Allow some days for this. ' * sentences}\n\n" for topic in topics)
    return "".join(f"## {country}\n\n{sections}" for country in COUNTRIES)


def test_a_passage_is_found_by_its_parent_heading(write, brief):
    write("Policies", policies(30))
    assert brief("How many days for returns in Germany?").sources[0].title == "Policies: Germany: Returns"


def test_a_title_names_only_headings_that_stand_over_the_whole_passage():
    assert [title for title, _ in cut("Policies", policies(1))] == ["Policies"]
    assert [title for title, _ in cut("Policies", policies(18, ("Delivery", "Repairs", "Returns")))] == [
        f"Policies: {country}{topic}" for country in COUNTRIES for topic in ("", ": Returns")
    ]


def test_long_headings_share_the_room_in_a_title():
    ((title, _),) = cut("T", f"## {'a' * 300}\n\n### Germany\n\n#### {'b' * 300}\n\nText")
    assert title == f"T: {'a' * 54}: Germany: {'b' * 54}"
    assert len(title) <= len("T: ") + HEADING_CHARACTERS


def page(html):
    return read_article("a.html", f"<h1>Prices</h1>{html}".encode()).body


def word(xml):
    def more(document):
        document.styles.add_style("Note", WD_STYLE_TYPE.CHARACTER).font.superscript = True
        document.styles.add_style("Mark", WD_STYLE_TYPE.CHARACTER).base_style = document.styles["Note"]
        document.styles.add_style("Private", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
        document.element.body.extend(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>"))

    return read_article("a.docx", word_file("Prices", "Text.", more)).body.removeprefix("Text.").strip()


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def row(*cells):
    return f"<w:tr>{''.join(cells)}</w:tr>"


def cell(text, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr><w:p>{run(text)}</w:p></w:tc>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("€5<sup>1</sup> H<sub>2</sub>O 1<sup>st</sup> Pay<sup>TM</sup>", "€5¹ H₂O 1st Pay™"),
        ('€5<span style="vertical-align: super">1b</span>', "€5^(1b)"),
        ("<del><s><span>£</span>20</s> </del>£25", "~~£20~~ £25"),
        ("<strike>£20</strike>£25", "~~£20~~£25"),
        ('<span style="text-decoration: line-through">£20</span>£25', "~~£20~~£25"),
        ('<p hidden>Draft</p><p hidden="until-found">Yes</p>', "Yes"),
        ("<p hidden role=region>Yes</p><p hidden role=tabpanel>No</p>", "Yes\n\nNo"),
        ('<nav><a aria-controls="a b">Tab</a></nav><p hidden id=b>Yes</p><p hidden id=c>Draft</p>', "Yes"),
    ],
)
def test_a_web_page_says_what_its_reader_can_see(html, expected):
    assert page(html) == expected


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("€5") + run("1", '<w:vertAlign w:val="superscript"/>'), "€5¹"),
        (run("€5") + run("1", '<w:rStyle w:val="Mark"/>'), "€5¹"),
        (run("£2", "<w:strike/>") + run("0", "<w:dstrike/>") + run("£25", '<w:strike w:val="0"/>'), "~~£20~~£25"),
        (run("£25") + run("0", "<w:vanish/>"), "£25"),
        ('<w:pPr><w:pStyle w:val="Private"/></w:pPr>' + run("Cost") + run("£25", '<w:vanish w:val="false"/>'), "£25"),
    ],
)
def test_a_word_file_says_what_its_reader_can_see(runs, expected):
    assert word(f"<w:p>{runs}</w:p>") == expected


def test_a_title_keeps_its_marks():
    assert read_article("a.html", b"<h1><s>20</s> 25<sup>1</sup></h1>Text").title == "~~20~~ 25¹"
    assert read_article("a.md", b"# ~~20~~ 25\nText").title == "~~20~~ 25"


def test_a_merged_cell_is_repeated_wherever_it_reaches():
    expected = "| Zone | Speed | Cost |\n| --- | --- | --- |\n| EU | Slow | 5 |\n| EU | Fast | 9 |\n|  | Ask | Ask |"
    html = (
        "<table><thead><tr><th rowspan=0>Zone</th><th>Speed</th><th>Cost</th></tr></thead><tbody>"
        "<tr><td rowspan=2>EU</td><td>Slow</td><td>5</td></tr><tr><td>Fast</td><td>9</td></tr>"
        "<tr><td></td><td colspan=999999999 rowspan=999999999>Ask</td></tr></tbody></table>"
    )
    rows = (
        row(cell("Zone"), cell("Speed"), cell("Cost"))
        + row(cell("EU", '<w:vMerge w:val="restart"/>'), cell("Slow"), cell("5"))
        + row(cell("", "<w:vMerge/>"), cell("Fast"), cell("9"))
        + row('<w:trPr><w:gridBefore w:val="1"/></w:trPr>', cell("Ask", '<w:gridSpan w:val="2"/>'))
    )
    assert page(html) == word(f"<w:tbl>{rows}</w:tbl>") == expected


def test_spans_that_would_fill_memory_are_refused():
    with pytest.raises(Refused, match="500,000 characters"):
        page("<table>" + "<tr><td rowspan=0 colspan=1000>x</td></tr>" * 2000)


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: >-\n  Ana's returns\n\n  policy\nlayout: page\n---",
        "---\ntitle: | # shown\n  Ana's returns policy\n---",
        "---\ntitle:\n  Ana's returns\n  policy\n...",
        "---\n\ntitle: Ana's returns policy # shown\n---",
        "---\n# A comment\ntags:\n- a\ntitle: 'Ana''s returns\n  policy'\n---",
        '+++\n# A comment\ntitle = """\nAna\'s returns policy"""\n[extra]\n+++',
        "---\n---\n# Ana's returns policy",
    ],
)
def test_front_matter_gives_its_title_however_it_is_written(front):
    article = read_article("a.md", f"{front}\nText".encode())
    assert (article.title, article.body) == ("Ana's returns policy", "Text")


def test_text_between_two_rules_is_not_front_matter():
    text = "---\n\n# Returns\n\nNote: be quick.\n\nYou have 30 days.\n\n---\n\nMore"
    assert read_article("a.md", text.encode()).body == text


def test_signs_do_not_join_the_word_before_them():
    assert " ".join(words_of("FlexPay™ Care℠ fees¹² €5¹ 1½ m² CO₂ №")) == "flexpay care fees 5 1 1 2 m2 co2 no"


def test_a_trade_mark_and_a_single_digit_or_letter_are_found(write, brief):
    for title in ["FlexPay™", "Plan B", "Plan C", *(f"Error {number}" for number in range(1, 9))]:
        write(title, "Ring us about it.")
    expected = {"What is FlexPay?": "FlexPay™", "What does error 7 mean?": "Error 7", "What is plan C?": "Plan C"}
    assert {question: brief(question).sources[0].title for question in expected} == expected

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenants.spreadsheet import Sheet, SpreadsheetError, export

COLUMNS = {"email": ["mail", "address"], "team": ["department"]}


def sheet(content, most_bytes=10**6, most_rows=100):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return Sheet(file, COLUMNS, optional=["team"], most_bytes=most_bytes, most_rows=most_rows)


@pytest.mark.parametrize(
    "content",
    [
        "email,team\na@x.example,Zoë\nb@x.example,\n",
        "\ufeffemail;team\r\na@x.example;Zoë\r\nb@x.example;",
        "email\tteam\ra@x.example\tZoë\rb@x.example\r",
        "sep=|\nemail|team\na@x.example|Zoë\nb@x.example|\n",
        'Staff, "all; 2027\n\nEmail\n;;\nE-Mail ;Department\na@x.example;Zoë\n;\n\nb@x.example;\n',
        'Team, notes, EMAIL,,\n Zoë , "one, two", a@x.example,,\n,,b@x.example\n',
        "address,email,team\n1 High St,a@x.example,Zoë\naddress,email,team\n2 High St,b@x.example,\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert [cells for _, cells in sheet(content)] == [["a@x.example", "Zoë"], ["b@x.example", ""]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_every_encoding_that_excel_saves_gives_the_same_text(encoding):
    assert list(sheet("email\tteam\r\na\tMuñoz – 5 €\r\n".encode(encoding))) == [(2, ["a", "Muñoz – 5 €"])]


def test_an_error_is_translated_before_its_values_are_put_in():
    spanish = {
        "Line %(line)d: %(problem)s": "Línea %(line)d: %(problem)s",
        "The header has no column for: %(names)s.": "Falta la columna %(names)s.",
    }
    with pytest.raises(SpreadsheetError) as raised:
        sheet("team\n")
    assert raised.value.in_words(spanish.get) == "Línea 1: Falta la columna email."
    assert str(SpreadsheetError("100% wrong")) == "100% wrong"


def test_a_missing_optional_column_can_be_told_from_an_empty_one():
    without = sheet("email\na@x.example\n")
    assert (without.present, list(without)) == ({"email"}, [(2, ["a@x.example", ""])])
    assert sheet("email,team\na@x.example,\n").present == {"email", "team"}


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("top", "row"),
    [
        ('Email,"Start\ndate",Team', "a,1,b"),
        ('Email,Team,"Start\r\ndate"', "a,b,1"),
        ('"Former\nteam","E-\nmail",Team', "1,a,b"),
        ('"Staff by\nEmail,Team\n2027"\n\nEmail,Team', "a,b"),
        pytest.param("Email,Team" + ',"Day\noff"' * 60, "a,b", id="many"),
    ],
)
def test_a_heading_or_title_may_hold_line_breaks(top, row, delimiter):
    assert list(sheet(f"{top}\r\n{row}\r\n".replace(",", delimiter))) == [(top.count("\n") + 2, ["a", "b"])]


def test_rows_carry_the_line_on_which_they_begin():
    content = 'Staff\n\nemail,team\na,"two\nlines"\n\n' + "b,\n" * 60
    assert [line for line, _ in sheet(content)] == [4, *range(7, 67)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "The file is empty."),
        ("a@x.example,Billing\n", "No header was found. .* email."),
        ("Staff\nname,team\n", "Line 2: The header has no column for: email."),
        ("email,Email\n", "Line 1: Two columns are named"),
        ("email,team\na,Sales, North\n", "Line 2: The row has more cells than the header."),
        ('email,team\na,b\nc,"Sales\nd,e\n', "Line 3: A quoted cell is not closed"),
        ('email,"team\na,b\nc,"d"\n', "Line 1: A quoted cell is not closed"),
        ('Staff\nteam;"Manager\nemail"\n', "Line 2: The header has no column for: email."),
        (b"PK\x03\x04\x14\x00\x06\x00", 'This is not a CSV file. In Excel, save it as "CSV UTF-8".'),
        pytest.param("email\n" + "a" * 200_000, "Line 2: The line is longer than", id="long line"),
        pytest.param("email\n" + "a\n" * 101, "more than 100 rows", id="many rows"),
        pytest.param("email\n" + "\n" * 10**6, "larger than 1 MB", id="large file"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(SpreadsheetError, match=message):
        list(sheet(content))


@given(st.binary() | st.text('emailt,;"\t\r\n sp=|\\').map(lambda text: b"email,team\n" + text.encode()))
def test_any_bytes_give_rows_or_a_message(content):
    try:
        answer = [len(cells) == len(COLUMNS) for _, cells in sheet(content)]
    except SpreadsheetError as error:
        answer = [str(error).endswith(".")]
    assert all(answer)


def test_the_file_is_left_open_for_its_owner():
    list(Sheet(file := io.BytesIO(b"email\na\n"), {"email": []}, most_bytes=99, most_rows=9))
    assert not file.closed


def test_an_export_keeps_formulas_as_text_and_numbers_as_numbers():
    content = b"".join(export(["Name"], [["=1+1", "+1", "-x", "@a", " =1", "\t1", "a;=b", -1.5, None, "Zoë"]]))
    assert content.decode() == '\ufeff"Name"\r\n"\'=1+1","\'+1","\'-x","\'@a","\' =1","\'\t1","a;=b",-1.5,"","Zoë"\r\n'


@given(st.text("'=+-@ab,;\"\n\r\té\u2028 ").map(str.strip))
def test_an_export_reads_back_as_it_was_and_holds_no_formula(text):
    content = b"".join(export(["email", "team"], [["a", text]]))
    assert list(sheet(content)) == [(2, ["a", text])]
    cells = [cell for row in csv.reader(io.StringIO(content.decode(), newline="")) for cell in row]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)

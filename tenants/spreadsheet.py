"""Reads CSV files as people save them, and writes ones that spreadsheets open as they are. It needs no Django."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, tee
from typing import IO, NamedTuple

from bs4 import UnicodeDammit

ENCODINGS = ["utf-8", "windows-1252"]  # for a file with no byte order mark
DELIMITERS = ",;\t"
LINES_ABOVE_HEADER = 50
LONGEST_LINE = 100_000
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\w\s"])', re.IGNORECASE)
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")  # with the full-width signs
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


def gettext_noop(message: str) -> str:
    """Marks a message for the catalogue. Whoever shows it translates it."""
    return message


_BADLY_QUOTED = gettext_noop("A quoted cell is not closed, or has text after its closing quote.")


class SpreadsheetError(ValueError):
    """Says what is wrong with a file, and where, in words for the person who saved it."""

    def __init__(self, problem: str, line: int | None = None, **values: object) -> None:
        super().__init__(problem, line)
        self.problem, self.line, self.values = problem, line, values

    def in_words(self, gettext: Callable[[str], str], number: Callable[[int], str] = "{:,}".format) -> str:
        values = {name: number(value) if isinstance(value, int) else value for name, value in self.values.items()}
        problem = gettext(self.problem) % values if values else gettext(self.problem)
        if not self.line:
            return problem
        return gettext("Line %(line)d: %(problem)s") % {"line": self.line, "problem": problem}

    def __str__(self) -> str:
        return self.in_words(str)


def quoted(cell: str) -> str:
    """A cell as an error message shows it: short, and with no control characters."""
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")


class _Record(NamedTuple):
    """A row that may be the header. It has several lines if a quoted cell holds a line break."""

    first_line: int
    last_line: int
    delimiter: str
    cells: list[str]
    closed: bool = True


class Sheet:
    """The rows below a file's header, read once and as they are needed. It raises `SpreadsheetError`.

    `columns` gives each wanted column's other names, best first. A row is its line number and its trimmed cells, in
    the order of `columns`. An `optional` column that the file lacks is empty, and is not in `present`.
    The file's other columns are named in `ignored`.
    """

    def __init__(
        self,
        file: IO[bytes],
        columns: Mapping[str, Sequence[str]],
        *,
        optional: Iterable[str] = (),
        most_bytes: int,
        most_rows: int,
    ) -> None:
        if file.seek(0, io.SEEK_END) > most_bytes:
            problem = gettext_noop("The file is larger than %(size)s MB, which is the limit.")
            raise SpreadsheetError(problem, size=f"{most_bytes / 1e6:g}")
        file.seek(0)
        self._most_rows = most_rows
        self._lines = _lines(file)
        header = self._find_header(columns, set(columns) - set(optional))
        self._header_end, self.delimiter, self._header = header.last_line, header.delimiter, header.cells
        self._positions = _positions(self._header, columns)
        self.present = {name for name, at in zip(columns, self._positions, strict=True) if at is not None}
        self.ignored = [
            cell.strip() for at, cell in enumerate(self._header) if at not in self._positions and cell.strip()
        ]
        headings = [plain(cell) for cell in self._header]
        for at in self._positions:
            if at is not None and headings.count(headings[at]) > 1:
                problem = gettext_noop("Two columns are named %(name)s. Keep one.")
                raise SpreadsheetError(problem, header.first_line, name=quoted(self._header[at]))

    def _find_header(self, columns: Mapping[str, Sequence[str]], required: set[str]) -> _Record:
        self._lines, ahead = tee(self._lines)
        candidates = []
        for record in _first_records(ahead):
            places = zip(columns, _positions(record.cells, columns), strict=True)
            found = {name for name, at in places if at is not None}
            rank = (required <= found, len(found), record.closed, -record.first_line, len(record.cells))
            candidates.append((rank, record, found))
        if not candidates:
            raise SpreadsheetError(gettext_noop("The file is empty."))
        # The row that names most columns, because a title such as "Email" can pass for a header too.
        _, header, found = max(candidates, key=lambda each: each[0])
        missing = ", ".join(name for name in columns if name in required - found)
        if not found:
            problem = gettext_noop("No header was found. Begin the table with a row that names its columns: %(names)s.")
            raise SpreadsheetError(problem, names=missing)
        if not header.closed:
            raise SpreadsheetError(_BADLY_QUOTED, header.first_line)
        if missing:
            problem = gettext_noop("The header has no column for: %(names)s.")
            raise SpreadsheetError(problem, header.first_line, names=missing)
        self._lines = islice(self._lines, header.last_line, None)
        return header

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(self._lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        width = max(at for at, cell in enumerate(self._header, 1) if cell.strip())
        positions = [width if at is None else at for at in self._positions]
        next_line, count = self._header_end + 1, 0
        try:
            for cells in reader:
                line, next_line = next_line, self._header_end + reader.line_num + 1
                if cells == self._header or not "".join(cells).strip():
                    continue
                if len(cells) > width and "".join(cells[width:]).strip():
                    problem = gettext_noop(
                        "The row has more cells than the header. "
                        "Put quotes around a value that holds %(delimiter)s, or name the extra column."
                    )
                    raise SpreadsheetError(problem, line, delimiter=repr(self.delimiter))
                if (count := count + 1) > self._most_rows:
                    problem = gettext_noop("The file has more than %(most)s rows, which is the limit.")
                    raise SpreadsheetError(problem, most=self._most_rows)
                cells += [""] * (width + 1 - len(cells))
                yield line, [_unguarded(cells[at]) if "'" in cells[at] else cells[at].strip() for at in positions]
        except csv.Error:
            raise SpreadsheetError(_BADLY_QUOTED, next_line) from None


def _first_records(lines: Iterator[str]) -> Iterator[_Record]:
    """Each row at the top of a file, as each delimiter would split it."""
    delimiters, number = DELIMITERS, 1
    while number <= LINES_ABOVE_HEADER + 1 and (line := next(lines, "")):
        if declared := _DECLARED_DELIMITER.match(line):
            delimiters = declared[1] + DELIMITERS
        last_line = number
        for delimiter in delimiters if line.strip() else "":
            lines, ahead = tee(lines)
            yield (record := _record(number, line, ahead, delimiter))
            last_line = max(last_line, record.last_line)
        lines = islice(lines, last_line - number, None)  # a line inside a quoted cell begins no row
        number = last_line + 1


def _record(number: int, line: str, following: Iterator[str], delimiter: str) -> _Record:
    def lines() -> Iterator[str]:
        yield line
        length = len(line)
        for more in following:
            if (length := length + len(more)) > LONGEST_LINE:
                return
            yield more

    # Strict, or a stray quote would swallow the rows below it.
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return _Record(number, number, delimiter, cells, closed=not cells[-1].endswith(("\r", "\n")))
    return _Record(number, number + reader.line_num - 1, delimiter, cells)


def _lines(file: IO[bytes]) -> Iterator[str]:
    text = UnicodeDammit(file.read(), user_encodings=ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise SpreadsheetError(gettext_noop('This is not a CSV file. In Excel, save it as "CSV UTF-8".'))
    for number, match in enumerate(_LINE.finditer(text), 1):
        if len(line := match[0]) > LONGEST_LINE:
            problem = gettext_noop("The line is longer than %(most)s characters.")
            raise SpreadsheetError(problem, number, most=LONGEST_LINE)
        yield line


def plain(words: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", words).casefold())


def _positions(header: list[str], columns: Mapping[str, Sequence[str]]) -> list[int | None]:
    places = {plain(cell): at for at, cell in enumerate(header)}
    return [
        next((places[name] for name in map(plain, (column, *others)) if name in places), None)
        for column, others in columns.items()
    ]


def _unguarded(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell).strip()


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def export(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """A CSV file, a line at a time. Text that a spreadsheet would run as a formula stays text, and numbers numbers."""
    yield "\ufeff".encode()  # without it, Excel reads the file in the computer's own code page
    line = io.StringIO()
    # Text is always quoted, so that a spreadsheet that also splits on ; or tab finds no new cell inside it.
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        writer.writerow(map(_guarded, row))
        yield line.getvalue().encode(errors="replace")
        line.seek(0)
        line.truncate()

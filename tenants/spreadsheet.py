"""Reads CSV files as people save them, and writes ones that spreadsheets open as they are. It needs no Django."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO

DELIMITERS = ",;\t"
LINES_ABOVE_HEADER = 50
LONGEST_LINE = 100_000
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\w\s"])', re.IGNORECASE)
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")  # with the full-width signs
_NOT_UTF8 = re.compile("[\0\udc80-\udcff]")


class SpreadsheetError(ValueError):
    """Says what is wrong with a file, and where, in words for the person who saved it."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem, line)
        self.problem, self.line = problem, line

    def __str__(self) -> str:
        return f"Line {self.line}: {self.problem}" if self.line else self.problem


def quoted(cell: str) -> str:
    """A cell as an error message shows it: short, and with no control characters."""
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")


class Sheet:
    """The rows below a file's header, read once and as they are needed. It raises `SpreadsheetError`.

    `columns` gives each wanted column's other names, best first. A row is its line number and its trimmed cells, in
    the order of `columns`. An `optional` column that the file lacks is empty, and is not in `present`.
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
            raise SpreadsheetError(f"The file is larger than {most_bytes / 1e6:g} MB, which is the limit.")
        file.seek(0)
        self._most_rows = most_rows
        self._lines = _lines(file)
        self._header_line, self.delimiter, self._header = self._find_header(columns, set(columns) - set(optional))
        self._positions = _positions(self._header, columns)
        self.present = {name for name, at in zip(columns, self._positions, strict=True) if at is not None}
        headings = [_plain(cell) for cell in self._header]
        for at in self._positions:
            if at is not None and headings.count(headings[at]) > 1:
                raise SpreadsheetError(
                    f"Two columns are named {quoted(self._header[at])}. Keep one.", self._header_line
                )

    def _find_header(self, columns: Mapping[str, Sequence[str]], required: set[str]) -> tuple[int, str, list[str]]:
        delimiters, candidates = DELIMITERS, []
        above = list(islice(self._lines, LINES_ABOVE_HEADER + 1))
        for number, line in enumerate(above, 1):
            if declared := _DECLARED_DELIMITER.match(line):
                delimiters = declared[1] + DELIMITERS
            for delimiter in delimiters:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                found = {name for name, at in zip(columns, _positions(cells, columns), strict=True) if at is not None}
                candidates.append((not required - found, len(found), -number, len(cells), delimiter, cells, found))
        if not any(line.strip() for line in above):
            raise SpreadsheetError("The file is empty.")
        # The line that names most columns, because a title such as "Email" can pass for a header too.
        complete, _, negated_number, _, delimiter, cells, found = max(candidates, key=lambda each: each[:4])
        missing = ", ".join(name for name in columns if name in required - found)
        if not found:
            raise SpreadsheetError(
                f"No header was found. Begin the table with a row that names its columns: {missing}."
            )
        if not complete:
            raise SpreadsheetError(f"The header has no column for: {missing}.", -negated_number)
        self._lines = chain(above[-negated_number:], self._lines)
        return -negated_number, delimiter, cells

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(self._lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        width = max(at for at, cell in enumerate(self._header, 1) if cell.strip())
        positions = [width if at is None else at for at in self._positions]
        next_line, count = self._header_line + 1, 0
        try:
            for cells in reader:
                line, next_line = next_line, self._header_line + reader.line_num + 1
                if cells == self._header or not "".join(cells).strip():
                    continue
                if len(cells) > width and "".join(cells[width:]).strip():
                    advice = f"Put quotes around a value that holds {self.delimiter!r}, or name the extra column."
                    raise SpreadsheetError(f"The row has more cells than the header. {advice}", line)
                if (count := count + 1) > self._most_rows:
                    raise SpreadsheetError(f"The file has more than {self._most_rows:,} rows, which is the limit.")
                cells += [""] * (width + 1 - len(cells))
                yield line, [_unguarded(cells[at]) if "'" in cells[at] else cells[at].strip() for at in positions]
        except csv.Error:
            raise SpreadsheetError(
                "A quoted cell is not closed, or has text after its closing quote.", next_line
            ) from None


def _lines(file: IO[bytes]) -> Iterator[str]:
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape", newline="")
    try:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
            if _NOT_UTF8.search(line):
                raise SpreadsheetError('This is not UTF-8 text. Save the file as "CSV UTF-8".', number)
            if len(line) > LONGEST_LINE:
                raise SpreadsheetError(f"The line is longer than {LONGEST_LINE:,} characters.", number)
            yield line
    finally:
        if not file.closed:
            text.detach()  # the file is the caller's to close


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _positions(header: list[str], columns: Mapping[str, Sequence[str]]) -> list[int | None]:
    places = {_plain(cell): at for at, cell in enumerate(header)}
    return [
        next((places[name] for name in map(_plain, (column, *others)) if name in places), None)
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

"""Reads a trace from a CSV file."""

import math
import re
import sys
from typing import IO

from supportdesk.pools.planner.outcome import Turn
from tenants.spreadsheet import Sheet, SpreadsheetError, quoted

MOST_TURNS = 5_000_000
MOST_BYTES = 500_000_000
LATEST_START = 1e10  # far beyond Unix time in seconds, and short of it in milliseconds
LONGEST_TURN = 86_400


def _in_seconds(*names: str) -> list[str]:
    return [name + unit for name in names for unit in ("", " s", " sec", " secs", " seconds", " in seconds")]


COLUMNS = {
    "start": _in_seconds("start", "start time", "started", "started at", "asked at", "timestamp"),
    "member": ["member id", "user", "user id", "email", "agent", "agent id"],
    "duration": _in_seconds("duration", "length"),
}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[.,\s'\u2019])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d*)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")  # 1.234 is about one, or over a thousand


def read_trace(file: IO[bytes]) -> list[Turn]:
    """The file's turns. Raises `SpreadsheetError` for the first row that is not one."""
    sheet = Sheet(file, COLUMNS, most_bytes=MOST_BYTES, most_rows=MOST_TURNS)
    numbers = _Numbers(sheet.delimiter)
    turns: list[Turn] = []
    put_off = []
    for line, cells in sheet:
        if turn := numbers.turn(line, *cells):
            turns.append(turn)
        else:
            put_off.append((len(turns), line, cells))
            turns.append((0, "", 0))  # its place, because turns that begin together run in the file's order
    numbers.seen_all = True
    for at, line, cells in put_off:
        turn = numbers.turn(line, *cells)
        assert turn
        turns[at] = turn
    if not turns:
        raise SpreadsheetError("The file has a header but no turns.")
    return turns


class _Numbers:
    """Reads 1234.5, 1234,5, 1,234.5 and 1.234,5. The file's other numbers say what 1.234 or 1,234 is."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self.decimal_marks: set[str] = set()
        self.seen_all = False

    def turn(self, line: int, start: str, member: str, duration: str) -> Turn | None:
        """None if the row must wait until the rest of the file has been seen."""
        begins, lasts = self._read(start, "start", line), self._read(duration, "duration", line)
        if begins is not None and not abs(begins) <= LATEST_START:
            raise SpreadsheetError(f"The start {quoted(start)} is too large. Give it in seconds.", line)
        if lasts is not None and not 0 <= lasts <= LONGEST_TURN:
            raise SpreadsheetError(f"The duration {quoted(duration)} is not 0 to {LONGEST_TURN:,} seconds.", line)
        if not member:
            raise SpreadsheetError("The member is missing.", line)
        return None if begins is None or lasts is None else (begins, sys.intern(member.casefold()), lasts)

    def _read(self, cell: str, column: str, line: int) -> float | None:
        digits = cell
        if grouped := _GROUPED.fullmatch(cell):
            if either := _EITHER.fullmatch(cell):
                return self._settle(cell, either["mark"], line) if self.seen_all else None
            digits = cell.replace(grouped["group"], "")
            self.decimal_marks.update({".": ",", ",": "."}.get(grouped["group"], ""))
        try:
            number = float(digits.replace(",", "."))
        except ValueError:
            number = math.nan
        if math.isnan(number):
            problem = f"{quoted(cell)} is not a number of seconds" if cell else "is missing"
            raise SpreadsheetError(f"The {column} {problem}.", line)
        self.decimal_marks.update("," if "," in digits else "." if "." in digits else "")
        return number

    def _settle(self, cell: str, mark: str, line: int) -> float:
        # With nothing else to go by, only a point in a file of commas is plain enough.
        marks = self.decimal_marks or ({"."} if (self.delimiter, mark) == (",", ".") else set())
        if len(marks) != 1:
            whole, fraction = cell.split(mark)
            advice = f"Write {whole}{fraction} or {cell}0."
            raise SpreadsheetError(f"In {quoted(cell)}, {mark!r} could mark thousands or decimals. {advice}", line)
        return float(cell.replace(mark, "." if mark in marks else ""))

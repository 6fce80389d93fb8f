"""Writes tables as Markdown, which has no merged cells: their text is repeated in each place that they cover."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from supportdesk.knowledge.articles import BODY_CHARACTERS, too_long

_BAR = re.compile(r"(?<!\\)\|")


@dataclass
class Cell:
    text: str
    columns: int = 1
    rows: int = 1


class Tables:
    """One file's tables. A small file can ask for endless repeats, so they are counted as they are made."""

    def __init__(self) -> None:
        self._added = 0

    def markdown(self, groups: Iterable[list[list[Cell]]]) -> str:
        """A cell reaches no further down than its group of rows."""
        rows = [row for group in groups for row in self._placed(group) if row]
        columns = sorted({column for row in rows for column, (_, starts) in row.items() if starts})
        lines = [[self._text(*row.get(column, ("", False))) for column in columns] for row in rows]
        lines.insert(1, ["---"] * len(columns))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines) if columns else ""

    def _placed(self, group: list[list[Cell]]) -> list[dict[int, tuple[str, bool]]]:
        """For each row and column, the text and whether its cell starts there."""
        grid: list[dict[int, tuple[str, bool]]] = [{} for _ in group]
        for top, cells in enumerate(group):
            left = 0
            for cell in cells:
                while left in grid[top]:
                    left += 1
                text, covered = _BAR.sub(r"\\|", " ".join(cell.text.split())), grid[top : top + cell.rows]
                self._add(len(covered) * cell.columns - 1)
                for row in covered:
                    row.update(dict.fromkeys(range(left, left + cell.columns), (text, False)))
                grid[top][left] = text, True
        return grid

    def _text(self, text: str, starts: bool) -> str:
        if not starts:
            self._add(len(text) + 2)
        return text

    def _add(self, characters: int) -> None:
        self._added += characters
        if self._added > BODY_CHARACTERS:
            raise too_long()

"""Pages of tables that are too long to count."""

from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet


class AtLeast(int):
    def __str__(self) -> str:
        return f"{int(self)}+"


class ShortSightedPaginator(Paginator[Any]):
    """Counts only as far as `most` rows. The caller moves that on with the page, so every row can be reached."""

    def __init__(self, rows: QuerySet[Any], per_page: int, most: int) -> None:
        super().__init__(rows, per_page)
        self._seen = rows.values("pk")[: most + 1]
        self._most = most

    @cached_property
    def count(self) -> int:
        seen = self._seen.count()
        return AtLeast(self._most) if seen > self._most else seen

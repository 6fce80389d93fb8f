"""A deleted row's number must never be given again: audit entries and usage figures still refer to it.

To alter a table, SQLite copies it, and the copy counts on from the highest row that is left. These undo that.
"""

from typing import Any

from django.db import connection

_reached: dict[str, int] = {}  # by table


def note_before_migrating(plan: list[Any], **_: Any) -> None:
    if plan and connection.vendor == "sqlite" and connection.introspection.table_names():
        with connection.cursor() as cursor:
            _reached.update(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())


def restore_after_migrating(**_: Any) -> None:
    while _reached:
        table, number = _reached.popitem()
        with connection.cursor() as cursor:
            cursor.execute("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", [number, table])

"""Thousands of rows in one short hold of the tenant's lock, which every turn of that tenant waits for."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

ROWS_PER_STATEMENT = 1000
AS_THEY_ARE = (str, int, bool, type(None))


def insert_copies(pattern: Model, **varying: Iterable[Any]) -> None:
    """Insert copies of an unsaved row that differ in the named fields. Give a reference as an id, JSON as a dict.

    `bulk_create` would build every row and convert each of its values, which takes several times as long.
    """
    connection, meta = connections[DEFAULT_DB_ALIAS], pattern._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    same = [field for field in fields if field.name not in varying]
    others = [field for field in fields if field.name in varying]
    shared = tuple(field.get_db_prep_save(field.pre_save(pattern, True), connection) for field in same)
    columns = [
        [
            each if type(each) in AS_THEY_ARE else field.get_db_prep_save(each, connection)
            for each in varying[field.name]
        ]
        for field in others
    ]
    rows = [shared + own for own in zip(*columns, strict=True)]
    names, marks = ", ".join(f'"{field.column}"' for field in same + others), f"({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            batch = rows[start : start + ROWS_PER_STATEMENT]
            statement = f'INSERT INTO "{meta.db_table}" ({names}) VALUES {", ".join([marks] * len(batch))}'
            cursor.execute(statement, list(chain.from_iterable(batch)))

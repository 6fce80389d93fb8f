"""Tells SQLite that a tenant has many rows.

With no statistics it expects ten for any value of any index, so it might read a tenant's whole history to find one
member's rows, or fifty by their numbers. Fixed figures, unlike measured ones, give every installation the same plans.
"""

from typing import Any

from django.db import connection, transaction

TABLE_ROWS, TENANT_ROWS = 2**20, 10_000  # the first is what SQLite assumes
FURTHER_ROWS = (9, 8, 7, 6, 5)  # and these, for each later column of an index

LED_BY_TENANT = """
    SELECT tables.name, indexes.name
    FROM sqlite_schema tables, pragma_index_list(tables.name) indexes, pragma_index_info(indexes.name) columns
    WHERE tables.type = 'table' AND NOT indexes.partial AND columns.seqno = 0 AND columns.name = 'tenant_id'
"""


def state_after_migrating(**_: Any) -> None:
    if connection.vendor != "sqlite":
        return
    rows = " ".join(map(str, (TABLE_ROWS, TENANT_ROWS, *FURTHER_ROWS)))
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # makes the table of statistics
        cursor.execute("DELETE FROM sqlite_stat1")
        cursor.execute(f"INSERT INTO sqlite_stat1 SELECT *, %s FROM ({LED_BY_TENANT})", [f"{rows} noskipscan"])
        cursor.execute("ANALYZE sqlite_schema")  # reads it

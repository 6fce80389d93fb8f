"""Copies a running SQLite installation into a folder that is itself a data folder."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from supportdesk.operations.secret_key import key_fingerprint
from tenants.errors import Refused
from tenants.models import Installation

DATABASE, KEY = "supportdesk.sqlite3", "secret-key"
PAGES_A_STEP = 1000


def back_up(folder: Path) -> int:
    """Returns the size of the copy. The folder appears whole or not at all, and only its owner can read it."""
    if connection.vendor != "sqlite":
        raise Refused(
            "not_sqlite",
            "`backup` copies SQLite only, and this installation is on PostgreSQL. Use `pg_dump --format=custom` or "
            "your provider's backups, and keep SECRET_KEY with them.",
        )
    source = Path(connection.settings_dict["NAME"]).resolve()
    if not source.is_file():
        raise _no_installation(source)
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refused("exists", f"{folder} already exists. Name a new folder, so that no earlier backup is lost.")
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}-unfinished-", dir=folder.parent) as name:
            unfinished = Path(name)
            for file in (DATABASE, KEY):
                (unfinished / file).touch(mode=0o600)
            _copy_database(source, unfinished / DATABASE)
            with (unfinished / KEY).open("w", encoding="utf-8") as key:
                key.write(settings.SECRET_KEY)
                key.flush()
                os.fsync(key.fileno())
            unfinished.rename(folder)
    except (OSError, sqlite3.Error) as error:
        raise Refused("failed", f"No backup was made in {folder}: {getattr(error, 'strerror', error)}") from None
    return (folder / DATABASE).stat().st_size


def _no_installation(source: Path) -> Refused:
    return Refused("empty", f"There is no installation at {source}. Give `backup` the same settings as `serve`.")


def _copy_database(source: Path, target: Path) -> None:
    table = Installation._meta.db_table
    with closing(sqlite3.connect(source, timeout=20)) as live, closing(sqlite3.connect(target)) as copy:
        live.execute("BEGIN")  # one snapshot, which holds up no writer; without it, every write would restart the copy
        if not live.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchall():
            raise _no_installation(source)
        ours = key_fingerprint()
        if any(theirs not in ("", ours) for (theirs,) in live.execute(f"SELECT key_fingerprint FROM {table}")):
            raise Refused("wrong_key", "The server has another SECRET_KEY. Give `backup` the same settings as `serve`.")
        with target.open("r+b") as file:  # flushed bit by bit, or the server's commits would queue behind all of it
            live.backup(copy, pages=PAGES_A_STEP, progress=lambda *_: os.fsync(file.fileno()))
        live.rollback()
        copy.execute("PRAGMA journal_mode=DELETE")  # one file, which can be read on a read-only disk
        if copy.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise Refused("damaged", f"No backup was made: {source} is damaged. Keep your earlier backups.")

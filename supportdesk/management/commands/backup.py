from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from supportdesk.management.base import DeskCommand
from supportdesk.operations.backup import back_up


class Command(DeskCommand):
    help = "Copy a SQLite installation's database and secret key to a new folder. The server can keep running."
    needs_tables = False  # the moment before an upgrade is migrated is a good one for a backup

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a folder that is new or empty")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        size = back_up(folder)
        self.say(f"Copied the database ({size / 1e6:,.1f} MB) and the secret key to {folder}.")
        self.say(f"To restore, stop the server and put a copy of that folder in the place of {settings.DATA_DIR}.")

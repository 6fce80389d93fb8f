from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from supportdesk.management.base import DeskCommand
from supportdesk.operations.apply import apply
from supportdesk.operations.setup_file import read_setup


class Command(DeskCommand):
    help = "Create or update the assistants, tenants, pools, teams and members that a TOML file names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="laid out like the supportdesk.toml that `init` writes")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        self.say("\n".join(change.line for change in apply(read_setup(file))) or "Nothing changed.")

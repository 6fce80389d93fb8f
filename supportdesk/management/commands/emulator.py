from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from supportdesk.emulator import cli
from supportdesk.management.base import DeskCommand


class Command(DeskCommand):
    help = "Run a local Foundry, with the bundled agent, on loopback."
    needs_tables = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        cli.add_arguments(parser)
        parser.set_defaults(data_dir=settings.DATA_DIR / "emulator")

    def handle(self, *args: Any, **options: Any) -> None:
        cli.run(options)

from argparse import ArgumentParser
from typing import Any

from supportdesk.management.base import DeskCommand
from tenants.links import DEFAULT_PORT


class Command(DeskCommand):
    help = "Run one server process. It migrates the database first."
    needs_tables = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from supportdesk.management.serving import Process

        process = Process(host, port, self.say)
        process.prepare()
        process.run()

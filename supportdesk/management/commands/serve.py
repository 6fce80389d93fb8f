from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from supportdesk.foundry.agents import is_loopback
from supportdesk.management.base import DeskCommand
from tenants.links import DEFAULT_PORT


class Command(DeskCommand):
    help = "Run one server process. It migrates the database first."
    needs_tables = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument(
            "--port", type=int, default=_usual_port(), help="the port to listen on (default: %(default)s)"
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from supportdesk.management.serving import Process

        process = Process(host, port, self.say)
        process.prepare()
        process.run()


def _usual_port() -> int:
    """A plain address on loopback has no proxy in front, so its links work only on its own port."""
    public = urlsplit(settings.PUBLIC_URL)
    return (public.scheme == "http" and is_loopback(public.hostname) and public.port) or DEFAULT_PORT

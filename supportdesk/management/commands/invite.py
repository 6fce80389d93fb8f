from argparse import ArgumentParser
from typing import Any

from supportdesk.management.base import DeskCommand
from tenants.access import members_named, tenant_named
from tenants.invitations import invite


class Command(DeskCommand):
    help = "Print a single-use link with which a person claims their membership."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant")
        parser.add_argument("email")

    def handle(self, *args: Any, tenant: str, email: str, **options: Any) -> None:
        self.say(invite(members_named(tenant_named(tenant), [email])[0]))

from argparse import ArgumentParser
from typing import Any

from supportdesk.management.base import TENANT_HELP, DeskCommand, find_tenant
from tenants.access import members_named
from tenants.invitations import invite


class Command(DeskCommand):
    help = "Print a single-use link with which a person claims their membership."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help=TENANT_HELP)
        parser.add_argument("email")

    def handle(self, *args: Any, tenant: str, email: str, **options: Any) -> None:
        [member] = members_named(find_tenant(tenant), [email])
        self.say(invite(member))

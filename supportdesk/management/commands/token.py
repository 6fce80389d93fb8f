from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from supportdesk.management.base import TENANT_HELP, DeskCommand, find_tenant
from tenants.access import members_named
from tenants.tokens import create_token


class Command(DeskCommand):
    help = "Print a new API token for each member, one a line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help=TENANT_HELP)
        parser.add_argument("emails", nargs="+", metavar="email")

    def handle(self, *args: Any, tenant: str, emails: list[str], **options: Any) -> None:
        with transaction.atomic():
            tokens = [create_token(member, "Command line") for member in members_named(find_tenant(tenant), emails)]
        self.say("\n".join(tokens))

from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from supportdesk.management.base import DeskCommand
from tenants.access import issue_token, members_named, tenant_named


class Command(DeskCommand):
    help = "Print a new API token for each member, one a line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant")
        parser.add_argument("emails", nargs="+", metavar="email")

    def handle(self, *args: Any, tenant: str, emails: list[str], **options: Any) -> None:
        with transaction.atomic():
            tokens = [issue_token(member, "Command line") for member in members_named(tenant_named(tenant), emails)]
        self.say("\n".join(tokens))

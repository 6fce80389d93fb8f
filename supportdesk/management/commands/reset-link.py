from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from supportdesk.management.base import DeskCommand, find_tenant
from tenants.access import members_named
from tenants.passwords import reset_link


class Command(DeskCommand):
    help = "Print a single-use link with which a member sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="Several accounts can bear one email; the tenant says which is meant.")
        parser.add_argument("email")

    def handle(self, *args: Any, tenant: str, email: str, **options: Any) -> None:
        [member] = members_named(find_tenant(tenant), [email])
        if not member.user:
            raise CommandError(f"{member.email} has not joined yet. Use `supportdesk invite`.")
        self.say(reset_link(member.user))

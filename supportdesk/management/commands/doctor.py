import textwrap
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from supportdesk.management.base import TENANT_HELP, DeskCommand, find_tenant
from supportdesk.operations import doctor
from supportdesk.pools.models import Grant
from tenants.scope import tenant_scope


class Command(DeskCommand):
    help = "Check that each of a tenant's assistants answers, and keeps one person's conversation from another."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help=TENANT_HELP)

    def handle(self, *args: Any, tenant: str, **options: Any) -> None:
        with tenant_scope(find_tenant(tenant).pk):
            grants = list(Grant.objects.select_related("assistant").order_by("assistant__name"))
        if not grants:
            raise CommandError(f"{tenant} has no assistant yet. Grant it one at /admin/, or with `supportdesk apply`.")
        if unwell := [str(grant) for grant in grants if not self._examine(grant)]:
            raise CommandError(f"Not shown to be working and isolated: {', '.join(unwell)}.")

    def _examine(self, grant: Grant) -> bool:
        self.say(f"{grant.assistant} ({grant.assistant.agent_name} at {grant.assistant.project_endpoint})")
        checkup = doctor.examine(grant)
        for check in doctor.checks_of(checkup):
            self.say(f"  {check.verdict:<10} {check.title}" + (f" ({check.answer})" if check.answer else ""))
            if check.fix:
                self.say(textwrap.indent(textwrap.fill(check.fix, 80), " " * 13))
        return checkup.passed

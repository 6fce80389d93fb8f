import contextlib
import difflib
from importlib.metadata import version
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import InterfaceError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.text import slugify

from tenants.access import tenant_named
from tenants.audit import Via, acting
from tenants.errors import NotFound, Refused
from tenants.models import Tenant

TENANT_HELP = "the tenant's slug, as in /t/SLUG/"


class DeskCommand(BaseCommand):
    """Reports a refusal, or a database that is out of reach, as one line with exit status 1."""

    requires_system_checks: list[str] = []  # they import every page, which doubles the time to start
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }
    needs_tables = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_tables:
                _require_tables()
            with acting(Via.COMMAND) if self.needs_tables else contextlib.nullcontext():
                return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(refusal.message) from None
        except (OperationalError, InterfaceError) as error:
            raise CommandError(f"The database cannot be used: {error}") from error

    def get_version(self) -> str:
        return version("supportdesk")

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _require_tables() -> None:
    executor = MigrationExecutor(connection)
    if not executor.loader.applied_migrations:
        raise CommandError(
            f"The database {connection.settings_dict['NAME']} is empty. Run this in the folder and with the settings "
            "of `serve`, or start an installation with `supportdesk init` or `supportdesk migrate`."
        )
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("The database is not up to date. Run `supportdesk migrate` first.")


def find_tenant(slug: str) -> Tenant:
    """People often type its name instead, so a refusal offers the nearest slugs."""
    try:
        return tenant_named(slug)
    except NotFound as refusal:
        slugs = list(Tenant.objects.values_list("slug", flat=True))
        near = difflib.get_close_matches(slugify(slug), slugs, cutoff=0.5)
        raise NotFound(refusal.message + (f" Did you mean {' or '.join(near)}?" if near else "")) from None

import contextlib
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tenants.audit import Via, acting
from tenants.errors import Refused


class DeskCommand(BaseCommand):
    """Reports a refusal as one line, with exit status 1."""

    requires_system_checks: list[str] = []  # they import every page, which doubles the time to start
    needs_tables = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        if self.needs_tables:
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                raise CommandError("The database is not up to date. Run `supportdesk migrate` first.")
        try:
            with acting(Via.COMMAND) if self.needs_tables else contextlib.nullcontext():
                return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(refusal.message) from None

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()

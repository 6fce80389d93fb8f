from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from supportdesk.management.base import DeskCommand
from supportdesk.operations.export import export_tenant
from tenants.access import tenant_named


class Command(DeskCommand):
    help = "Write everything that a tenant has stored, conversations included, to a new ZIP file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant")
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, tenant: str, file: Path, **options: Any) -> None:
        found = tenant_named(tenant)
        try:
            file.touch(mode=0o600, exist_ok=False)
            with file.open("wb") as out:
                manifest = export_tenant(found, out)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        self.say(f"Wrote {sum(each['rows'] for each in manifest['files'].values()):,} rows to {file}.")

from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from supportdesk.management.base import TENANT_HELP, DeskCommand, find_tenant
from supportdesk.operations.export import export_tenant


class Command(DeskCommand):
    help = "Write everything that a tenant has stored, conversations included, to a new ZIP file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help=TENANT_HELP)
        parser.add_argument("file", type=Path, help="the ZIP file to make")

    def handle(self, *args: Any, tenant: str, file: Path, **options: Any) -> None:
        found = find_tenant(tenant)
        try:
            file.touch(mode=0o600, exist_ok=False)
            with ExitStack() as on_failure:
                on_failure.callback(file.unlink)  # part of an export would pass for all of it
                with file.open("wb") as out:
                    manifest = export_tenant(found, out)
                on_failure.pop_all()
        except FileExistsError:
            raise CommandError(f"{file} already exists. Name a new file, such as {tenant}.zip.") from None
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        self.say(f"Wrote {sum(each['rows'] for each in manifest['files'].values()):,} rows to {file}.")

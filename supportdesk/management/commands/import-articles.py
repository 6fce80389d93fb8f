import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from supportdesk.knowledge.imports import Result, missing_sources, retire
from supportdesk.management.base import TENANT_HELP, DeskCommand, find_tenant
from supportdesk.operations.article_import import files_in, finish_import, import_files

MISSING_SHOWN = 20
PROGRESS_EVERY = 500


class Command(DeskCommand):
    help = "Import Markdown, text, HTML, PDF and Word files, or folders of them, as a tenant's help articles."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help=TENANT_HELP)
        parser.add_argument("paths", nargs="+", type=Path, metavar="path")
        parser.add_argument(
            "--retire-missing", action="store_true", help="unpublish imported articles whose files are not among these"
        )

    def handle(self, *args: Any, tenant: str, paths: list[Path], retire_missing: bool, **options: Any) -> None:
        tenant_id, has_folder = find_tenant(tenant).pk, any(path.is_dir() for path in paths)
        if not (files := files_in(paths)):
            raise CommandError("There are no files there.")
        if retire_missing and not has_folder:
            raise CommandError("--retire-missing needs a folder, or it would retire every other imported article.")
        counts: Counter[Result] = Counter()
        for done, outcome in enumerate(import_files(tenant_id, files), 1):
            counts[outcome.result] += 1
            if outcome.reason:
                self.say(f"Refused {outcome.source!r}: {outcome.reason}")
            if done % PROGRESS_EVERY == 0:
                self.stderr.write(f"{done:,} of {len(files):,} files", str)
        self.say(", ".join(f"{counts[result]:,} {result}" for result in Result) + ".")
        if has_folder and counts[Result.REFUSED] < len(files):
            self._offer_to_retire(
                tenant_id, missing_sources(tenant_id, [file.source for file in files]), retire_missing
            )
        finish_import(tenant_id)
        if counts[Result.REFUSED]:
            sys.exit(1)

    def _offer_to_retire(self, tenant_id: int, missing: list[str], agreed: bool) -> None:
        if not missing:
            return
        self.say(f"Imported before, and missing now ({len(missing):,}):")
        for source in missing[:MISSING_SHOWN]:
            self.say(f"  {source!r}")
        if len(missing) > MISSING_SHOWN:
            self.say(f"  and {len(missing) - MISSING_SHOWN:,} more")
        if agreed:
            self.say(f"{retire(tenant_id, missing):,} retired. Importing a file again publishes its article again.")
        else:
            self.say("To unpublish their articles, run this again with --retire-missing.")

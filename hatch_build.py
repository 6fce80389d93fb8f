"""Compiles the translations for the wheel and for an editable install, so that neither needs GNU gettext."""

from pathlib import Path
from typing import Any

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for source in Path(self.root).glob("supportdesk/locale/*/LC_MESSAGES/*.po"):
            compiled = source.with_suffix(".mo")
            polib.pofile(source.read_text(encoding="utf-8-sig")).save_as_mofile(str(compiled))
            build_data["artifacts"].append(f"/{compiled.relative_to(self.root).as_posix()}")  # though git ignores it

"""The two files that `init` writes: the settings and the `apply` file."""

import itertools
import json
import os
import re
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from django.utils.text import slugify

from supportdesk.operations import env_file
from supportdesk.operations.first_run.answers import Answers
from supportdesk.operations.setup_file import parse_setup, read_setup
from tenants.errors import Refused

SETUP = """\
# After changing this file, run `supportdesk apply supportdesk.toml`. A key that is left out keeps its stored value.

[[assistants]]
name = {agent}
project_endpoint = {endpoint}
agent_name = {agent}

[[tenants]]
slug = {slug}
name = {tenant}

[[tenants.pools]]
name = "general"
assistant = {agent}
default = true

[[tenants.members]]
email = {admin}
role = "admin"
"""


def _write_privately(path: Path, text: str) -> None:
    path = path.resolve()  # a link stays a link
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as new:
        new.write(text)
    Path(new.name).replace(path)


class EnvFile:
    """`.env`, of which only the lines that get a new value are touched."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text, self._stored = env_file.text_of(path), env_file.settings_in(path)
        self.new: dict[str, str] = {}

    def is_overridden(self, name: str) -> bool:
        """The process's own environment sets it, so that a line in the file would have no effect."""
        return name in os.environ and os.environ[name] != self._stored.get(name)

    def set(self, name: str, value: str) -> None:
        if self.is_overridden(name):
            raise Refused("overridden", f"{name} is set in the environment, which wins over .env. Change it there.")
        self.new[name] = value

    def overwrites(self) -> list[str]:
        return [f"{self.path}: a new value for {name}" for name in self.new if self._stored.get(name)]

    def write(self) -> None:
        _write_privately(self.path, with_settings(self._text, self.new))


def with_settings(text: str, values: Mapping[str, str]) -> str:
    for name, value in values.items():
        line = f"{name}={value}"
        text, found = re.subn(rf"^([ \t]*(?:export[ \t]+)?){name}[ \t]*=.*", rf"\g<1>{line}", text, flags=re.MULTILINE)
        if not found:
            text += ("\n" if text and not text.endswith("\n") else "") + f"{line}\n"
    return text


class SetupFile:
    """The `apply` file. It stays as the operator left it for as long as it agrees with their answers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.earlier, self._slug = Answers(), ""
        if not path.exists():
            return
        try:
            self._stored = read_setup(path)
        except Refused as refusal:
            raise Refused("invalid", f"Mend or remove {path}. {refusal.message}") from None
        if self._stored.assistants and self._stored.tenants:
            assistant, tenant = self._stored.assistants[0], self._stored.tenants[0]
            admin = next((member.email for member in tenant.members if member.role == "admin"), "")
            name, self._slug = tenant.name or tenant.slug, tenant.slug
            self.earlier = Answers(assistant.project_endpoint or "", assistant.agent_name or "", name, admin)

    def take(self, answers: Answers) -> None:
        self.is_current = answers == self.earlier
        self.slug = self._slug if answers.tenant == self.earlier.tenant else slug_of(answers.tenant)
        quoted = partial(json.dumps, ensure_ascii=False)
        self._text = SETUP.format(slug=quoted(self.slug), **{key: quoted(each) for key, each in vars(answers).items()})
        self.setup = self._stored if self.is_current else parse_setup(self._text)

    def _spare(self) -> Path:
        names = (self.path.with_name(f"{self.path.name}.{number}") for number in itertools.count(1))
        return next(name for name in names if not name.exists())

    def overwrites(self) -> list[str]:
        if self.is_current or not self.path.exists():
            return []
        return [f"{self.path}: written anew, with the old one kept as {self._spare()}"]

    def write(self) -> None:
        if self.path.exists():
            _write_privately(self._spare(), self.path.read_text(encoding="utf-8"))
        _write_privately(self.path, self._text)


def slug_of(name: str) -> str:
    return slugify(name)[:50].strip("-_") or "main"

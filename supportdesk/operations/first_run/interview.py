"""Gets each answer from a flag, from the operator, or from the last run."""

import getpass
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from django.core.exceptions import ValidationError

from supportdesk.foundry.agents import is_local
from supportdesk.foundry.credentials import KINDS
from supportdesk.operations.first_run import answers
from supportdesk.operations.first_run.answers import Answers
from supportdesk.operations.first_run.files import EnvFile
from tenants.errors import Refused

Reader = Callable[[str], str]

PUBLIC_URL, CREDENTIAL = "SUPPORTDESK_PUBLIC_URL", "SUPPORTDESK_AZURE_CREDENTIAL"


class Interview:
    def __init__(self, flags: Mapping[str, Any], say: Callable[[str], object], *, interactive: bool) -> None:
        self._flags, self._say, self._interactive = flags, say, interactive

    def hear(self, prompt: str, *, secret: bool = False) -> str:
        """Empty if nobody is there to answer."""
        if self._interactive:
            try:
                return (getpass.getpass if secret and sys.stdin.isatty() else input)(prompt).strip()
            except EOFError:
                self._say("")
                self._interactive = False
        return ""

    def conduct(self, earlier: Answers, env: EnvFile) -> Answers:
        """Answers that are settings go into `env`, which is not written yet."""
        endpoint = self._ask("--endpoint", "Foundry project endpoint", answers.read_endpoint, earlier.endpoint)
        agent = self._ask("--agent", "Name of the hosted agent", answers.read_agent, earlier.agent or "support")
        question = "Address at which people will reach the desk"
        self._setting(env, PUBLIC_URL, question, answers.read_public_url, flag="--public-url")
        tenant = self._ask("--tenant", "Name of your company or first client", answers.read_tenant, earlier.tenant)
        admin = self._ask("--admin", "Email of the first admin", answers.read_admin, earlier.admin)
        if self._flags.get("--credential") or not is_local(endpoint):
            self._credential(env)
        return Answers(endpoint, agent, tenant, admin)

    def _credential(self, env: EnvFile) -> None:
        question = f"How the desk signs in to Azure ({', '.join(KINDS)})"
        kind = self._setting(env, CREDENTIAL, question, answers.read_credential, flag="--credential", usual=KINDS[0])
        if kind == "client-secret":
            self._setting(env, "AZURE_TENANT_ID", "Directory (tenant) ID", answers.read_guid)
            self._setting(env, "AZURE_CLIENT_ID", "Application (client) ID", answers.read_guid)
            if not os.environ.get(name := "AZURE_CLIENT_SECRET"):
                env.set(name, self._ask(name, "Client secret", answers.read_secret, secret=True))

    def _setting(self, env: EnvFile, name: str, question: str, read: Reader, *, flag: str = "", usual: str = "") -> str:
        current = os.environ.get(name, "")
        if current and env.is_overridden(name) and self._flags.get(flag) is None:
            return current
        value = self._ask(flag or name, question, read, current or usual)
        if value != current:
            env.set(name, value)
        return value

    def _ask(self, source: str, question: str, read: Reader, default: str = "", *, secret: bool = False) -> str:
        if (given := self._flags.get(source)) is not None:
            try:
                return read(given.strip())
            except ValidationError as error:
                raise Refused("invalid", f"{source}: {error.messages[0]}") from None
        while True:
            if text := self.hear(f"{question}{f' [{default}]' if default else ''}: ", secret=secret):
                try:
                    return read(text)
                except ValidationError as error:
                    self._say(f"  {error.messages[0]}")
            elif default:
                return default
            elif not self._interactive:
                raise Refused("unanswered", f"Nothing was changed. {question}: give it with {source}.")

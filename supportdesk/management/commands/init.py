import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from supportdesk.foundry.agents import is_local
from supportdesk.foundry.credentials import KINDS
from supportdesk.management.base import DeskCommand
from supportdesk.operations.apply import apply
from supportdesk.operations.first_run.answers import Answers
from supportdesk.operations.first_run.azure import azure_commands, write_agent_folder
from supportdesk.operations.first_run.files import EnvFile, SetupFile
from supportdesk.operations.first_run.interview import CREDENTIAL, PUBLIC_URL, Interview
from supportdesk.operations.setup_file import Setup
from tenants.access import members_named, tenant_named
from tenants.audit import Via, acting
from tenants.invitations import LIFETIME, invite
from tenants.links import DEFAULT_PORT, absolute_url
from tenants.models import User

FLAGS = {
    "--endpoint": "the Foundry project: https://ACCOUNT.services.ai.azure.com/api/projects/PROJECT",
    "--agent": "the hosted agent's name, deployed already or not (default: support)",
    "--public-url": "where people will reach the desk: https://desk.example.com",
    "--tenant": "the name of your company or first client",
    "--admin": "the first admin's email",
    "--credential": f"how the desk signs in to Azure: {', '.join(KINDS)} (default: the first)",
}


class Command(DeskCommand):
    help = "Set the desk up for a Foundry project, in the current folder. It asks for whatever the flags leave out."
    needs_tables = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        for flag, meaning in FLAGS.items():
            parser.add_argument(flag, dest=flag, metavar=flag[2:].upper(), help=meaning)
        parser.add_argument("--no-input", action="store_true", help="ask nothing: use the last run's answers")
        parser.add_argument("--overwrite", action="store_true", help="replace earlier settings without asking")

    def handle(self, *args: Any, no_input: bool, overwrite: bool, **options: Any) -> None:
        self._interview = Interview(options, self.say, interactive=not no_input)
        try:
            with acting(Via.COMMAND):
                self._run(overwrite)
        except KeyboardInterrupt:
            raise CommandError("Stopped. `supportdesk init` is safe to run again.", returncode=130) from None
        except OSError as error:
            raise CommandError(str(error)) from None

    def _run(self, overwrite: bool) -> None:
        env, file = EnvFile(Path(".env")), SetupFile(Path("supportdesk.toml"))
        answers = self._interview.conduct(file.earlier, env)
        file.take(answers)
        where = connection.settings_dict["NAME"]
        self.say(f"\nPreparing the {connection.display_name} database {where}.")
        call_command("migrate", verbosity=0, skip_checks=True)
        if overwrites := env.overwrites() + file.overwrites() + _rows_changed_by(file.setup):
            self._confirm(overwrites, overwrite)
        self._write(env, file)
        changes = apply(file.setup)
        self.say("\n".join(change.line for change in changes) or f"The database already agrees with {file.path}.")
        self._show_azure_steps(answers)
        works = self._examine(file.slug)
        self._show_way_in(file.slug, answers.admin)
        if not works:
            raise SystemExit(1)

    def _confirm(self, overwrites: list[str], agreed: bool) -> None:
        self.say("This replaces earlier settings:\n" + "\n".join(f"  {line}" for line in overwrites))
        if not agreed and self._interview.hear("Go ahead? [y/N] ").lower() not in ("y", "yes"):
            raise CommandError("Nothing was replaced. To replace them, run it again with --overwrite.")

    def _write(self, env: EnvFile, file: SetupFile) -> None:
        if env.new:
            env.write()
            self.say(f"Wrote {', '.join(env.new)} to {env.path}. A running server needs a restart to see them.")
            # This process read its settings before they were written.
            os.environ.update(env.new)
            settings.PUBLIC_URL = env.new.get(PUBLIC_URL, settings.PUBLIC_URL)
            settings.AZURE_CREDENTIAL = env.new.get(CREDENTIAL, settings.AZURE_CREDENTIAL)
        if not file.is_current:
            file.write()
            self.say(f"Wrote {file.path}.")

    def _show_azure_steps(self, answers: Answers) -> None:
        folder = Path(f"agent-{answers.agent}")
        if kept := write_agent_folder(folder, answers.agent):
            self.say(f"Kept as they are, though this version's differ: {', '.join(map(str, kept))}.")
        local = is_local(answers.endpoint)
        self.say(
            f"\nThe agent and the role are in {folder}/. "
            + ("The emulator needs neither. On Azure you would" if local else "In another shell, in this folder,")
            + " set IDENTITY and MODEL, then run:\n\n"
        )
        self.say(azure_commands(answers.endpoint, answers.agent, folder))
        if not local:
            self._interview.hear("\nPress Enter to test the agent. New roles take a few minutes to apply. ")

    def _examine(self, slug: str) -> bool:
        self.say("\nTesting the agent. One that is asleep or missing can take a minute or two.")
        try:
            call_command("doctor", slug, stdout=self.stdout)
        except CommandError as error:
            self.say(f"{error} Questions will fail until that is mended. Test again with `supportdesk doctor {slug}`.")
            return False
        return True

    def _show_way_in(self, slug: str, email: str) -> None:
        url = urlsplit(settings.PUBLIC_URL)
        how = (
            f"behind a proxy that serves {settings.PUBLIC_URL} from 127.0.0.1:{DEFAULT_PORT}:\n  supportdesk serve"
            if url.scheme == "https"
            else f"with:\n  supportdesk serve --host {url.hostname} --port {url.port or 80}"
        )
        self.say(f"\nUnless the desk is running, start it in this folder, {how}")
        if not User.objects.filter(is_superuser=True).exists():
            self.say("To add tenants at /admin/, make yourself an operator with:\n  supportdesk createsuperuser")
        (admin,) = members_named(tenant_named(slug), [email])
        if admin.user_id:
            self.say(f"{email} has already joined, and signs in at:\n{absolute_url(f'/t/{slug}/')}")
        else:
            self.say(f"Send {email} this link. It works once, for {LIFETIME.days} days, and replaces any earlier one:")
            self.say(invite(admin))


def _rows_changed_by(setup: Setup) -> list[str]:
    """What applying would alter rather than add, such as a choice that an admin has since made in the console."""
    with transaction.atomic():
        changes = apply(setup)
        transaction.set_rollback(True)
    return [f"database: {change.line}" for change in changes if not change.only_adds]

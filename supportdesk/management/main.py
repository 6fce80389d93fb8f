import os
import sys
from importlib.metadata import version

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

# Django's own list would bury these among forty commands for developers, and say what none of them does.
OVERVIEW = """\
usage: supportdesk COMMAND [--help]

Starting
  demo             Try the desk with made-up tenants, without Azure
  init             Set the desk up for a Foundry project
  serve            Run a server
  createsuperuser  Make an operator's account, for /admin/
  emulator         Run a local Foundry

Tenants and people
  apply            Create or update what a TOML file names
  invite           Print a member's invitation link
  reset-link       Print a link that sets a member's password
  token            Print API tokens
  import-articles  Import a tenant's help articles
  export-tenant    Write all of a tenant's data to a ZIP file
  purge-tenant     Delete a tenant, here and in Foundry

Upkeep
  doctor           Test a tenant's assistants
  plan             Compare pool sizes and strategies on a trace
  backup           Copy a SQLite installation while it runs
  migrate          Bring the database up to date, as `serve` also does

Django's own commands work too: `supportdesk help --commands` lists them."""


def main() -> None:
    """The `supportdesk` command."""
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(OVERVIEW)
        case ["version" | "--version"]:
            print(version("supportdesk"))
        case [command, *_]:
            _run(command)


def _run(command: str) -> None:
    if command == "demo":
        os.environ["SUPPORTDESK_DEMO"] = "true"
    os.environ["DJANGO_SETTINGS_MODULE"] = "supportdesk.settings"
    try:
        settings.INSTALLED_APPS  # noqa: B018 (reads the settings)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    execute_from_command_line(sys.argv)

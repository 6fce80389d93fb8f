import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    """The `supportdesk` command."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "supportdesk.settings"
    if sys.argv[1:2] == ["demo"]:
        os.environ["SUPPORTDESK_DEMO"] = "true"
    execute_from_command_line(sys.argv)

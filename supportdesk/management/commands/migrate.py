from django.core.checks import Tags
from django.core.management.commands import migrate


class Command(migrate.Command):
    requires_system_checks = [Tags.database, Tags.models]  # the rest import every page, which takes four times as long

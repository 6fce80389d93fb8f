from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.db.models.functions import Lower

from supportdesk.management.base import DeskCommand
from tenants.links import absolute_url
from tenants.models import User


class Command(DeskCommand, createsuperuser.Command):
    help = "Make an operator's account, for the site at /admin/."

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        # Django keeps the capitals before the @, and signing in looks for small letters.
        User.objects.filter(is_superuser=True).update(email=Lower("email"))
        if options["verbosity"]:
            self.say(f"Sign in at {absolute_url('/admin/')}")

import asyncio
import time
from argparse import ArgumentParser
from typing import Any

from asgiref.sync import async_to_sync
from django.core.management import CommandError
from django.utils import timezone

from supportdesk.management.base import TENANT_HELP, DeskCommand, find_tenant
from supportdesk.operations import purge
from supportdesk.operations.background import on_a_thread
from supportdesk.operations.janitor import tend_sessions
from supportdesk.operations.leftovers import clear_leftovers
from supportdesk.pools.connection import connect_to_foundry
from tenants.models import Tenant


class Command(DeskCommand):
    help = "Delete a tenant and all of its data, here and in Foundry. It cannot be undone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help=TENANT_HELP)
        parser.add_argument("--confirm", metavar="TENANT", help="the tenant again")
        parser.add_argument("--wait", type=float, default=120, metavar="SECONDS", help="for Foundry (default 120)")

    def handle(self, *args: Any, tenant: str, confirm: str | None, wait: float, **options: Any) -> None:
        found = find_tenant(tenant)
        if confirm != tenant:
            raise CommandError(f"This deletes all of {found}'s data for good. To go ahead, add --confirm {tenant}.")
        purge.begin_purge(found)
        progress = async_to_sync(_see_through)(found, time.monotonic() + wait)
        if not progress.done:
            raise CommandError(
                f"{tenant} is closed and its conversations are gone from the desk. Foundry still holds "
                f"{progress.responses} responses and {progress.sessions} sessions. A running server keeps trying; "
                "or run this again."
            )
        self.say(f"Purged {tenant} at {timezone.now():%Y-%m-%d %H:%M:%S} UTC. Foundry holds none of its responses.")
        for key in progress.refused_sessions:
            self.say(f"We may not delete the session {key}. Foundry removes it 30 days after its last use.")


async def _see_through(tenant: Tenant, give_up_at: float) -> purge.Progress:
    foundry = connect_to_foundry()
    try:
        await on_a_thread(purge.advance_purge, tenant)
        while True:
            await clear_leftovers(foundry)
            await tend_sessions(foundry)
            progress = await on_a_thread(purge.advance_purge, tenant)
            if progress.done or time.monotonic() >= give_up_at:
                return progress
            await asyncio.sleep(1)
    finally:
        await foundry.close()

"""Deletes from Foundry what has been deleted here, trying again until it is done."""

import asyncio
from datetime import timedelta

from supportdesk.chat.deletion import delete_responses_later
from supportdesk.chat.models import Leftover
from supportdesk.foundry.client import Caller, Foundry, message
from supportdesk.foundry.errors import FoundryError
from supportdesk.foundry.reply import Reply
from supportdesk.operations.background import on_a_thread
from tenants.scope import across_tenants, database_time, locked_tenant

FORGET = "/forget"  # the bundled agent's command; to another agent it is a harmless question
AT_ONCE = 8
CLAIM = timedelta(minutes=5)
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=5), timedelta(hours=1)

Outcome = tuple[Leftover, FoundryError | None, str]  # the last is a response that the attempt itself made


async def clear_leftovers(foundry: Foundry) -> None:
    """Tenants take turns, and one whose Foundry is failing sits out the rest of the round."""
    tenants = await on_a_thread(_tenants_with_work)
    while tenants:
        tenant = tenants.pop(0)
        outcomes = await asyncio.gather(*(_delete(foundry, each) for each in await on_a_thread(_claim, tenant)))
        await on_a_thread(_record, tenant, outcomes)
        if any(error is None for _, error, _ in outcomes):
            tenants.append(tenant)


def _tenants_with_work() -> list[int]:
    with across_tenants():
        return list(Leftover.objects.filter(due_at__lte=database_time()).values_list("tenant", flat=True).distinct())


def _claim(tenant: int) -> list[Leftover]:
    with locked_tenant(tenant) as now:
        claimed = list(
            Leftover.objects.filter(due_at__lte=now).select_related("assistant").order_by("due_at")[:AT_ONCE]
        )
        Leftover.objects.filter(pk__in=[each.pk for each in claimed]).update(due_at=now + CLAIM)
    return claimed


async def _delete(foundry: Foundry, leftover: Leftover) -> Outcome:
    caller, reply = Caller(leftover.assistant.agent, leftover.identity), Reply()
    try:
        if leftover.kind == Leftover.Kind.NOTES:
            await foundry.respond(caller, leftover.target, [message("user", FORGET)], None, reply)
        else:
            await foundry.delete_response(caller, leftover.target)
    except FoundryError as error:
        return leftover, error, reply.response_id
    return leftover, None, reply.response_id


def _record(tenant: int, outcomes: list[Outcome]) -> None:
    with locked_tenant(tenant) as now:
        for leftover, error, made in outcomes:
            delete_responses_later(tenant, [(leftover.assistant_id, leftover.identity, made, now)])
            row = Leftover.objects.filter(pk=leftover.pk)
            if error:
                pause = min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** min(leftover.tries, 20))
                row.update(tries=leftover.tries + 1, last_answer=error.answer, due_at=now + pause)
            else:
                row.delete()

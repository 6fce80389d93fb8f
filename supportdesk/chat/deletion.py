"""The one way in which conversations are deleted: here at once, and in Foundry as soon as it can be done."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from supportdesk.chat.ending import end_turn
from supportdesk.chat.models import Conversation, Leftover, Status, Turn
from supportdesk.chat.state import Changes, Ending
from tenants.bulk import insert_copies
from tenants.scope import locked_tenant, tenant_scope

BATCH = 50  # conversations in one transaction, so that turns never wait long for the lock
STOPPING_SECONDS = 3
# Foundry answers 404 for a response that it is still winding down or storing, and then keeps it.
SETTLING = timedelta(seconds=10)


def delete_conversations(tenant: int, conversations: QuerySet[Conversation]) -> int:
    """Returns how many went. Call it outside any transaction: it waits a moment for running replies to stop."""
    deleted = 0
    with tenant_scope(tenant):
        while batch := list(conversations.order_by().values_list("pk", flat=True)[:BATCH]):
            _stop_running_turns(tenant, batch)
            with locked_tenant(tenant) as now:
                deleted += _delete(tenant, list(conversations.filter(pk__in=batch).values_list("pk", flat=True)), now)
    return deleted


def _stop_running_turns(tenant: int, conversations: list[int]) -> None:
    """A running turn is the lease on its slot, so it should not vanish while Foundry is still answering it."""
    running = Turn.objects.filter(conversation__in=conversations, ended_at=None, status=Status.RUNNING)
    give_up_at = time.monotonic() + STOPPING_SECONDS
    while running.exists() and time.monotonic() < give_up_at:
        with locked_tenant(tenant):
            running.update(stop_requested=True)
        time.sleep(0.1)


def _delete(tenant: int, conversations: list[int], now: datetime) -> int:
    turns = Turn.objects.filter(conversation__in=conversations)
    for turn, server in turns.filter(ended_at=None).values_list("pk", "server"):
        end_turn(Changes(tenant), turn, server, Ending(Status.STOPPED), now)  # so that its figures are kept
    columns = ("assistant", "member__identity", "response_ids", Coalesce("ended_at", now))
    delete_responses_later(tenant, turns.exclude(response_ids="").values_list(*columns))
    turns.only("pk").delete()
    Conversation.objects.filter(pk__in=conversations).only("pk").delete()
    return len(conversations)


def delete_responses_later(tenant: int, turns: Iterable[tuple[int, str, str, datetime]]) -> None:
    """For each turn, give its assistant, its member's identity, its response ids and when it ended."""
    rows = [
        (assistant, identity, response_id, ended_at + SETTLING)
        for assistant, identity, response_ids, ended_at in turns
        for response_id in response_ids.split()
    ]
    if rows:
        assistants, identities, targets, due = zip(*rows, strict=True)
        insert_copies(Leftover(tenant_id=tenant), assistant=assistants, identity=identities, target=targets, due_at=due)

"""What the assistant is sent besides the question, so that it sees what the member sees."""

from collections.abc import Sequence

from supportdesk.chat import limits
from supportdesk.chat.models import Status, Turn
from supportdesk.chat.state import Job, Past, TurnState
from supportdesk.foundry.client import message
from supportdesk.foundry.errors import Fault
from tenants.scope import tenant_scope

Items = list[dict[str, str]]

# Sending these again would make every later turn fail in the same way.
POISONOUS = (Fault.FILTERED, Fault.TOO_LARGE)
RETRIES_BEFORE_NEW_CHAIN = 2


def _items_of(past: Past) -> Items:
    answered = past.status == Status.COMPLETED and past.reply
    return [message("user", past.text), *([message("assistant", past.reply)] if answered else [])]


def within_budget(turns: Sequence[Past], budget: int = limits.TRANSCRIPT_CHARACTERS) -> Items:
    """The first question, which is usually the pasted ticket, and then as many of the latest turns as fit."""
    exchanges = [_items_of(past) for past in turns if past.problem not in POISONOUS]
    if not exchanges:
        return []
    first_question = message("user", exchanges[0].pop(0)["content"][:budget])
    budget -= len(first_question["content"])
    kept: list[Items] = []
    for exchange in reversed(exchanges):
        budget -= sum(len(item["content"]) for item in exchange)
        if budget < 0:
            break
        kept.append(exchange)
    return [first_question, *(item for exchange in reversed(kept) for item in exchange)]


def continuation(job: Job) -> tuple[str | None, Items] | None:
    """The response to continue from and what has happened since, or None if the chain must be started afresh."""
    earlier = job.since_head
    if not (earlier and earlier[0].in_chain):
        return (None, within_budget(earlier)) if len(earlier) < limits.TRANSCRIPT_TURNS else None
    if earlier[0].assistant_id != job.assistant_id or job.retries >= RETRIES_BEFORE_NEW_CHAIN:
        return None
    return earlier[0].response_ids.split()[-1], within_budget(earlier[1:])


def whole_transcript(turn: TurnState) -> Items:
    """The opening of a new chain."""
    with tenant_scope(turn.tenant_id):
        earlier = Turn.objects.filter(conversation=turn.conversation_id, pk__lt=turn.id, replaced=False)
        rows = earlier.exclude(problem__in=POISONOUS).values_list("pk", *Past._fields)
        chosen = {*rows.order_by("pk")[:1], *rows.order_by("-pk")[: limits.TRANSCRIPT_TURNS]}
    return within_budget([Past(*row[1:]) for row in sorted(chosen)])

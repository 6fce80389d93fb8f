"""A member's own conversations. Every function takes the member, so none can return another's."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

from django.db.models import Q
from django.utils.translation import gettext as _

from supportdesk.chat import limits, privacy
from supportdesk.chat.deletion import delete_conversations
from supportdesk.chat.models import Conversation, Turn
from supportdesk.chat.questions import title_for
from supportdesk.chat.state import Json, TurnState
from tenants.errors import NotFound, Refused
from tenants.models import Membership
from tenants.scope import tenant_scope
from tenants.text import storable

T = TypeVar("T")

CONVERSATIONS_PER_PAGE = 50
TURNS_PER_PAGE = 30
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    before: str | None  # the cursor of the next older page


def as_json(conversation: Conversation) -> Json:
    return {"id": conversation.pk, "title": conversation.title, "asked_at": conversation.asked_at.isoformat()}


def start(member: Membership, title: str = "") -> Conversation:
    return Conversation.objects.create(
        tenant_id=member.tenant_id, member=member, title=title_for(privacy.masked(member.tenant_id, title[:1000]))
    )


def conversation_of(member: Membership, conversation_id: int) -> Conversation:
    with tenant_scope(member.tenant_id):
        if found := Conversation.objects.filter(member=member, pk=conversation_id).first():
            return found
    raise NotFound


def delete(member: Membership, conversation_id: int) -> None:
    with tenant_scope(member.tenant_id):
        if not delete_conversations(member.tenant_id, Conversation.objects.filter(member=member, pk=conversation_id)):
            raise NotFound


def turn_of(member: Membership, turn_id: int) -> TurnState:
    with tenant_scope(member.tenant_id):
        if found := Turn.objects.filter(member=member, pk=turn_id).first():
            return TurnState.of(found)
    raise NotFound


def unfinished_turns(member: Membership) -> list[TurnState]:
    with tenant_scope(member.tenant_id):
        # Through the tenant's few unfinished turns, not through all that the member ever asked.
        unfinished = Turn.objects.filter(ended_at=None).values_list("pk", "member")
        mine = sorted(pk for pk, owner in unfinished if owner == member.pk)
        return [TurnState.of(turn) for turn in Turn.objects.filter(pk__in=mine).order_by("pk")]


def _numbers(cursor: str, count: int, largest: int) -> list[int]:
    parts = cursor.split("-")
    if len(parts) != count or not all(p.isascii() and p.isdigit() and len(p) < 20 and int(p) <= largest for p in parts):
        raise Refused("invalid", _("`before` must be a value from an earlier page."))
    return [int(part) for part in parts]


def newest_first(member: Membership, query: str = "", before: str = "") -> Page[Conversation]:
    with tenant_scope(member.tenant_id):
        found = Conversation.objects.filter(member=member).order_by("-asked_at", "-pk")
        if query := storable(query).strip():
            found = found.filter(title__icontains=query)
        if before:
            microseconds, pk = _numbers(before, 2, 2**57)
            moment = EPOCH + microseconds * MICROSECOND
            found = found.filter(Q(asked_at__lt=moment) | Q(pk__lt=pk), asked_at__lte=moment)
        rows = list(found[: CONVERSATIONS_PER_PAGE + 1])
    if len(rows) <= CONVERSATIONS_PER_PAGE:
        return Page(rows, None)
    last = rows[-2]
    return Page(rows[:-1], f"{(last.asked_at - EPOCH) // MICROSECOND}-{last.pk}")


def latest_turns(conversation: Conversation, before: str = "") -> Page[TurnState]:
    """One page of the thread, oldest first."""
    with tenant_scope(conversation.tenant_id):
        found = Turn.objects.filter(conversation=conversation).order_by("-pk")
        if before:
            found = found.filter(pk__lt=_numbers(before, 1, limits.LARGEST_ID)[0])
        rows = list(found[: TURNS_PER_PAGE + 1])
    turns = [TurnState.of(turn) for turn in reversed(rows[:TURNS_PER_PAGE])]
    return Page(turns, str(turns[0].id) if len(rows) > TURNS_PER_PAGE else None)

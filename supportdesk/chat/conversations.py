"""A member's own conversations. Every function takes the member, so none can return another's."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from supportdesk.chat import limits, privacy, search, tickets
from supportdesk.chat.deletion import delete_conversations
from supportdesk.chat.models import Conversation, Turn
from supportdesk.chat.questions import title_for
from supportdesk.chat.state import Json, TurnState
from tenants.errors import NotFound, Refused
from tenants.models import Membership
from tenants.scope import locked_tenant, tenant_scope

T = TypeVar("T")

CONVERSATIONS_PER_PAGE = 50
TURNS_PER_PAGE = 30
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    before: str | None  # the cursor of the next older page


def as_json(conversation: Conversation, helpdesk: str) -> Json:
    """`helpdesk` is the tenant's URL pattern for tickets."""
    giver, taker = conversation.handed_from, conversation.handed_to
    handed_over = {"from": giver and giver.email, "note": conversation.hand_over_note}
    return {
        "id": conversation.pk,
        "title": conversation.title,
        "asked_at": conversation.asked_at.isoformat(),
        "ticket": conversation.ticket,
        "ticket_url": tickets.link(helpdesk, conversation.ticket),
        "archived": conversation.archived,
        "handed_over": handed_over if giver or conversation.hand_over_note else None,
        "handed_to": taker and taker.email,
        "news": conversation.news or None,
    }


def _own(member: Membership) -> QuerySet[Conversation]:
    with tenant_scope(member.tenant_id):
        return Conversation.objects.filter(member=member).select_related("handed_from", "handed_to")


def start(member: Membership, title: str = "", ticket: str = "") -> Conversation:
    with locked_tenant(member.tenant_id):
        return _describe(Conversation(tenant_id=member.tenant_id, member=member), title, ticket)


def change(
    member: Membership,
    conversation_id: int,
    title: str | None = None,
    ticket: str | None = None,
    archived: bool | None = None,
    seen: bool = False,
) -> Conversation:
    """None leaves a value as it is."""
    with locked_tenant(member.tenant_id):
        conversation = conversation_of(member, conversation_id)
        conversation.archived = conversation.archived if archived is None else archived
        conversation.news = "" if seen else conversation.news
        return _describe(conversation, title, ticket)


def _describe(conversation: Conversation, title: str | None, ticket: str | None) -> Conversation:
    if title is not None:
        conversation.title = title_for(privacy.masked(conversation.tenant_id, title[: limits.NOTE_CHARACTERS]))
    if ticket is not None:
        conversation.ticket = tickets.normal_reference(ticket)
    conversation.save()
    search.index_heading(conversation)
    return conversation


def retitle_after_edit(replaced: Turn, title: str) -> None:
    """A title that came from the only question follows its edit. One that the member chose stays."""
    conversation = replaced.conversation
    was_automatic = conversation.title == (title_for(replaced.text[replaced.typed_from :]) or replaced.action)
    if was_automatic and not conversation.turns.filter(replaced=False).exists():
        conversation.title = title
        conversation.save(update_fields=["title"])
        search.index_heading(conversation)


def for_ticket(member: Membership, reference: str) -> Conversation:
    """The member's latest conversation about a ticket, or a new one."""
    if not (reference := tickets.normal_reference(reference)):
        raise NotFound
    with locked_tenant(member.tenant_id):
        about_it = _own(member).filter(ticket=reference)
        return max(about_it, key=lambda each: each.asked_at, default=None) or start(member, ticket=reference)


def conversation_of(member: Membership, conversation_id: int) -> Conversation:
    if found := _own(member).filter(pk=conversation_id).first():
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


def _numbers(cursor: str, count: int, largest: int) -> list[int]:
    parts = cursor.split("-")
    if len(parts) != count or not all(p.isascii() and p.isdigit() and len(p) < 20 and int(p) <= largest for p in parts):
        raise Refused("invalid", _("`before` must be a value from an earlier page."))
    return [int(part) for part in parts]


def newest_first(
    member: Membership, query: str = "", before: str = "", *, archived: bool = False, news: bool = False
) -> Page[Conversation]:
    """A search covers archived conversations too, and so does the list of those with `news`."""
    with tenant_scope(member.tenant_id):
        found = _own(member).order_by("-asked_at", "-pk")
        if news:
            found = found.exclude(news="")
        if query := search.normal_query(query):
            found = found.filter(search.matching(query))
        elif not news:
            found = found.filter(archived=archived)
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

"""Gives a colleague a copy of a conversation. Foundry ties a chain to one person, so theirs starts from the copy."""

import uuid

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from supportdesk.chat import conversations, limits, privacy, search
from supportdesk.chat.models import Conversation, SearchWords, Turn
from supportdesk.chat.questions import is_command
from tenants.errors import NotFound, Refused
from tenants.models import ApiToken, Membership
from tenants.scope import locked_tenant, tenant_scope
from tenants.text import normal_email

COLLEAGUES_SHOWN = 20
COPIED = (
    *("status", "problem", "problem_detail", "text", "reply", "seq", "masked", "created_at", "ended_at"),
    *("action", "typed_from", "is_rewrite", "sources", "no_article"),
)


class NoSuchColleague(NotFound):
    def __init__(self) -> None:
        super().__init__(_("That colleague is no longer a member."))
        self.code = "unknown_colleague"


def _colleagues(member: Membership) -> QuerySet[Membership]:
    """Those who can come in. A copy for anyone else would be open to the admin who holds their invitation link."""
    with tenant_scope(member.tenant_id):
        has_token = Exists(ApiToken.objects.filter(member=OuterRef("pk")))
        return Membership.objects.filter(Q(user__is_active=True) | Q(has_token, user=None), active=True).exclude(
            pk=member.pk
        )


def find_colleagues(member: Membership, query: str) -> list[Membership]:
    found = _colleagues(member).filter(email__contains=normal_email(query))
    return list(found.select_related("team").order_by("email")[:COLLEAGUES_SHOWN])


def hand_over(member: Membership, conversation_id: int, to: int, note: str) -> tuple[Conversation, Conversation]:
    """Returns the member's own conversation, now archived, and the colleague's."""
    note = privacy.masked_note(member.tenant_id, note)
    with locked_tenant(member.tenant_id):
        original = conversations.conversation_of(member, conversation_id)
        if not (colleague := _colleagues(member).filter(pk=to).first()):
            raise NoSuchColleague
        if original.archived and original.handed_to_id == to:  # a repeated request must not make a second copy
            raise Refused("conflict", _("You have already handed this conversation to them."))
        turns = _turns_to_copy(original)
        copy = Conversation.objects.create(
            tenant_id=member.tenant_id,
            member=colleague,
            title="" if is_command(original.title) else original.title,
            ticket=original.ticket,
            handed_from=member,
            hand_over_note=note,
            news=Conversation.News.RECEIVED,
        )
        owner = {"tenant_id": member.tenant_id, "member": colleague, "conversation": copy}
        Turn.objects.bulk_create(
            Turn(**owner, client_id=uuid.uuid4().hex, **{name: getattr(turn, name) for name in COPIED})
            for turn in turns
        )
        body = search.words_of(" ".join(f"{turn.text[turn.typed_from :]} {turn.reply}" for turn in turns))
        SearchWords.objects.create(tenant_id=member.tenant_id, conversation=copy, body=body)
        search.index_heading(copy)
        original.archived, original.handed_to = True, colleague
        original.save(update_fields=["archived", "handed_to"])
    return original, copy


def _turns_to_copy(original: Conversation) -> list[Turn]:
    turns = list(original.turns.filter(replaced=False).order_by("pk")[: limits.HAND_OVER_TURNS + 1])
    if len(turns) > limits.HAND_OVER_TURNS:
        message = _("A conversation of more than %(most)d turns cannot be handed over.")
        raise Refused("too_long", message % {"most": limits.HAND_OVER_TURNS})
    if any(not turn.ended_at for turn in turns):
        raise Refused("conflict", _("Wait for the reply to finish, or stop it, and then hand over."))
    return [turn for turn in turns if not is_command(turn.text)]  # shift notes are the member's own

"""A conversation as a Markdown file."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from supportdesk.chat import wording
from supportdesk.chat.models import Conversation, Status
from supportdesk.chat.state import TurnState
from tenants.scope import tenant_scope


def _verbatim(text: str) -> str:
    """A question is plain text, so it goes in a fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _inline(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&#])", r"\\\1", text)


def _blocks(conversation: Conversation) -> Iterator[str]:
    yield f"# {_inline(conversation.title or _('Conversation'))}"
    if conversation.ticket:
        yield _("Ticket: %(reference)s") % {"reference": _inline(conversation.ticket)}
    if conversation.hand_over_note:
        yield f"## {_('Hand-over note')}"
        yield _verbatim(conversation.hand_over_note)
    for turn in map(TurnState.of, conversation.turns.filter(replaced=False).order_by("pk").iterator(200)):
        yield f"## {_('Question')}, {turn.created_at:%Y-%m-%d %H:%M} UTC"
        yield _verbatim(turn.text)
        yield f"## {_('Reply')}"
        yield turn.reply
        if turn.problem or turn.status == Status.STOPPED:
            yield f"*{wording.describe_problem(turn.problem, turn.problem_detail) if turn.problem else _('Stopped.')}*"
        yield "\n".join(f"- [{each['number'] or '*'}] {_inline(each['title'])}" for each in turn.sources_json())


def as_markdown(conversation: Conversation) -> str:
    with tenant_scope(conversation.tenant_id):
        return "\n\n".join(filter(None, _blocks(conversation))) + "\n"

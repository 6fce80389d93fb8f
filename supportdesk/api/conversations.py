from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from ninja import Body, Router, Status
from pydantic import BaseModel

from supportdesk.api import schemas
from supportdesk.api.auth import MemberRequest
from supportdesk.chat import conversations, engine, export, hand_over, snippets, tickets
from supportdesk.chat.models import Conversation
from supportdesk.chat.questions import RowId
from supportdesk.chat.state import Json

router = Router(tags=["conversations"])


class NewConversation(BaseModel):
    title: str = ""
    ticket: str = ""


class Change(BaseModel):
    title: str | None = None
    ticket: str | None = None
    archived: bool | None = None
    seen: bool = False


class HandOver(BaseModel):
    to: RowId
    note: str = ""


def _shown(conversation: Conversation) -> Json:
    return conversations.as_json(
        conversation, tickets.url_pattern(conversation.tenant_id) if conversation.ticket else ""
    )


def _announced(conversation: Conversation) -> Json:
    shown = _shown(conversation)
    engine.tell(conversation.member_id, {"type": "conversation", "conversation": shown})
    return shown


@router.post("/conversations", response={201: schemas.Thread})
def start_conversation(request: MemberRequest, details: Body[NewConversation | None] = None) -> Status[Json]:
    conversation = conversations.start(request.auth, **(details or NewConversation()).model_dump())
    return Status(201, _shown(conversation) | {"turns": [], "before": None})


@router.get("/conversations", response=schemas.Conversations)
def list_conversations(
    request: MemberRequest, q: str = "", before: str = "", archived: bool = False, news: bool = False
) -> Json:
    """Newest first. `q` searches all of their text, archived or not. Pass an answer's `before` for the next page."""
    page = conversations.newest_first(request.auth, q, before, archived=archived, news=news)
    helpdesk = tickets.url_pattern(request.auth.tenant_id)
    found = snippets.for_results(request.auth, page.items, q)
    results = [conversations.as_json(each, helpdesk) | {"snippet": found.get(each.pk)} for each in page.items]
    return {"results": results, "before": page.before}


@router.get("/conversations/{int:id}", response=schemas.Thread)
def get_conversation(request: MemberRequest, id: int, before: str = "") -> Json:
    """The latest page of turns, oldest first. Pass an answer's `before` back for older ones."""
    conversation = conversations.conversation_of(request.auth, id)
    page = conversations.latest_turns(conversation, before)
    turns = [engine.freshest(turn).as_json() for turn in page.items]
    return _shown(conversation) | {"turns": turns, "before": page.before}


@router.patch("/conversations/{int:id}", response=schemas.Conversation)
def change_conversation(request: MemberRequest, id: int, change: Change) -> Json:
    """Rename it, set its ticket, archive it, or say that its `news` has been `seen`."""
    return _announced(conversations.change(request.auth, id, **change.model_dump()))


@router.delete("/conversations/{int:id}", response={204: None})
def delete_conversation(request: MemberRequest, id: int) -> Status[None]:
    """For good. Its responses are then deleted in Foundry too."""
    conversations.delete(request.auth, id)
    engine.tell(request.auth.pk, {"type": "deleted", "conversation": id})
    return Status(204, None)


@router.get("/conversations/{int:id}/export")
def export_conversation(request: MemberRequest, id: int) -> HttpResponse:
    """As a Markdown file."""
    conversation = conversations.conversation_of(request.auth, id)
    name = f"{slugify(conversation.ticket or conversation.title) or id}.md"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(export.as_markdown(conversation), "text/markdown; charset=utf-8", headers=headers)


@router.post("/conversations/{int:id}/hand-over", response=schemas.Conversation)
def hand_conversation_over(request: MemberRequest, id: int, details: HandOver) -> Json:
    """The colleague gets a copy, with the note. Yours is archived."""
    original, copy = hand_over.hand_over(request.auth, id, details.to, details.note)
    _announced(copy)
    return _announced(original)


@router.get("/colleagues", response=schemas.Colleagues)
def list_colleagues(request: MemberRequest, q: str = "") -> Json:
    """The first 20 whose email holds `q`."""
    found = hand_over.find_colleagues(request.auth, q)
    return {"results": [{"id": each.pk, "email": each.email, "team": each.team and each.team.name} for each in found]}

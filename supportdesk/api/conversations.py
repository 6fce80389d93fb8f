from asgiref.sync import async_to_sync
from ninja import Body, Router, Status
from pydantic import BaseModel

from supportdesk.api import schemas
from supportdesk.api.auth import MemberRequest
from supportdesk.chat import conversations, engine
from supportdesk.chat.questions import Question
from supportdesk.chat.state import Json

router = Router(tags=["conversations"])


class NewConversation(BaseModel):
    title: str = ""


@router.post("/conversations", response={201: schemas.Thread})
def start_conversation(request: MemberRequest, details: Body[NewConversation | None] = None) -> Status[Json]:
    conversation = conversations.start(request.auth, details.title if details else "")
    return Status(201, conversations.as_json(conversation) | {"turns": [], "before": None})


@router.get("/conversations", response=schemas.Conversations)
def list_conversations(request: MemberRequest, q: str = "", before: str = "") -> Json:
    """Newest first. Pass an answer's `before` back for the next page."""
    page = conversations.newest_first(request.auth, q, before)
    return {"results": [conversations.as_json(each) for each in page.items], "before": page.before}


@router.get("/conversations/{int:id}", response=schemas.Thread)
def get_conversation(request: MemberRequest, id: int, before: str = "") -> Json:
    """The latest page of turns, oldest first. Pass an answer's `before` back for older ones."""
    conversation = conversations.conversation_of(request.auth, id)
    page = conversations.latest_turns(conversation, before)
    turns = [engine.freshest(turn).as_json() for turn in page.items]
    return conversations.as_json(conversation) | {"turns": turns, "before": page.before}


@router.delete("/conversations/{int:id}", response={204: None})
def delete_conversation(request: MemberRequest, id: int) -> Status[None]:
    """For good. Its responses are then deleted in Foundry too."""
    conversations.delete(request.auth, id)
    engine.tell(request.auth.pk, {"type": "deleted", "conversation": id})
    return Status(204, None)


@router.post("/conversations/{int:id}/turns", response={202: schemas.Turn})
def ask(request: MemberRequest, id: int, question: Question) -> Status[Json]:
    """Once this answers, the question is stored. The same `client_id` always means the same turn."""
    turn, _ = async_to_sync(engine.current().ask)(request.auth, id, question)
    return Status(202, turn.as_json())


@router.get("/turns/{int:id}", response=schemas.Turn)
def get_turn(request: MemberRequest, id: int) -> Json:
    return engine.freshest(conversations.turn_of(request.auth, id)).as_json()


@router.post("/turns/{int:id}/stop", response=schemas.Turn)
def stop_turn(request: MemberRequest, id: int) -> Json:
    """A running turn ends within a second or so of the answer."""
    return async_to_sync(engine.current().stop)(request.auth, id).as_json()

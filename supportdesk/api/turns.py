from typing import Literal

from asgiref.sync import async_to_sync
from ninja import Router, Status
from pydantic import BaseModel

from supportdesk.api import schemas
from supportdesk.api.auth import MemberRequest
from supportdesk.chat import conversations, engine, feedback, grounding
from supportdesk.chat.questions import Question
from supportdesk.chat.state import Json, TurnState

router = Router(tags=["turns"])


class Rating(BaseModel):
    rating: Literal["up", "down"] | None
    reason: str = ""


def _announced(turn: TurnState) -> Json:
    engine.tell_of(turn)
    return turn.as_json()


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


@router.get("/turns/{int:id}/sources", response=schemas.Sources)
def get_sources(request: MemberRequest, id: int) -> Json:
    """Each passage as it was when it was sent with the question."""
    return {"results": grounding.sources_with_text(engine.freshest(conversations.turn_of(request.auth, id)))}


@router.put("/turns/{int:id}/rating", response=schemas.Turn)
def rate_turn(request: MemberRequest, id: int, details: Rating) -> Json:
    """A thumbs down shows this question, its reply and the reason to the tenant's admins. Null takes it back."""
    return _announced(feedback.rate(request.auth, id, details.rating or "", details.reason))


@router.post("/turns/{int:id}/review", response=schemas.Turn)
def report_missing_article(request: MemberRequest, id: int) -> Json:
    """Shows the question to the tenant's admins, as one that needs an article."""
    return _announced(feedback.report_missing_article(request.auth, id))

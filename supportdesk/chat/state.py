"""A turn as its member may see it, and the values that pass between the database and the event loop."""

import json
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, NamedTuple

from supportdesk.chat import wording
from supportdesk.chat.models import Status, Turn
from supportdesk.foundry.client import Caller

Json = dict[str, Any]

# A turn only moves up. `completed` is last because a finished reply may replace `interrupted`.
STAGES = {"queued": 0, "running": 1, "stopped": 2, "failed": 2, "completed": 3}
FIRST_ENDED_STAGE = 2


class Wait(NamedTuple):
    reason: str
    place: int | None = None

    def as_json(self) -> Json:
        return {"reason": self.reason, "place": self.place, "message": wording.describe_wait(self.reason)}


@dataclass(slots=True)
class TurnState:
    id: int
    tenant_id: int
    member_id: int
    conversation_id: int
    client_id: str
    status: str
    text: str
    reply: str
    seq: int
    problem: str
    problem_detail: str
    replaces: int | None
    replaced: bool
    masked: str
    action: str
    typed_from: int
    sources: str
    no_article: bool
    rating: str
    review_state: str
    server: str
    created_at: datetime
    wait: Wait | None = None

    @classmethod
    def of(cls, turn: Turn) -> "TurnState":
        return cls(*(getattr(turn, column) for column in STATE_COLUMNS))

    @property
    def ended(self) -> bool:
        return STAGES[self.status] >= FIRST_ENDED_STAGE

    def sources_json(self) -> list[Json]:
        """Our passages come first, numbered as the model saw them. The agent's own citations have no number."""
        return [
            {"number": number if "passage" in each else None, "title": each["title"], "url": each.get("url")}
            for number, each in enumerate(json.loads(self.sources) if self.sources else (), 1)
        ]

    def as_json(self) -> Json:
        problem = self.problem and {
            "code": self.problem,
            "detail": self.problem_detail,
            "message": wording.describe_problem(self.problem, self.problem_detail),
        }
        return {
            "id": self.id,
            "conversation": self.conversation_id,
            "client_id": self.client_id,
            "status": self.status,
            "text": self.text,
            "reply": self.reply,
            "seq": self.seq,
            "error": problem if problem and self.status == Status.FAILED else None,
            "notice": problem if problem and self.status != Status.FAILED else None,
            "waiting": self.wait.as_json() if self.wait else None,
            "masked": self.masked.splitlines(),
            "action": {"name": self.action, "text": self.text[self.typed_from :]} if self.action else None,
            "sources": self.sources_json(),
            "no_article": bool(self.no_article),
            "rating": self.rating or None,
            "review": self.review_state or None,
            "replaces": self.replaces,
            "replaced": bool(self.replaced),
            "created_at": self.created_at.isoformat(),
        }


STATE_COLUMNS = [each.name for each in fields(TurnState) if each.name != "wait"]


class Past(NamedTuple):
    """An earlier turn of the conversation."""

    text: str
    reply: str
    status: str
    problem: str
    in_chain: bool
    response_ids: str
    assistant_id: int | None


class Recent(NamedTuple):
    """What an earlier turn can tell the article search."""

    typed: str
    sources: str


@dataclass(slots=True)
class Job:
    """A claimed turn, with all that its runner needs."""

    turn: TurnState
    caller: Caller
    assistant_id: int
    session_id: int
    session_key: str
    retries: int
    since_head: list[Past]  # oldest first, from the chain's head if there is one
    recent: list[Recent]  # oldest first
    is_rewrite: bool
    uses_articles: bool


@dataclass(slots=True)
class Ending:
    status: str
    problem: str = ""
    problem_detail: str = ""
    reply: str | None = None  # None keeps the text of the last checkpoint
    seq: int | None = None
    response_ids: str | None = None
    sources: str | None = None
    searched: bool = False
    no_article: bool = False
    chainable: bool = False
    foundry_answer: str = ""
    request_id: str = ""
    retried_for: str = ""
    first_text_ms: int | None = None
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(slots=True)
class Changes:
    """What one transaction did, to be acted on once it has committed."""

    tenant_id: int
    subject: TurnState | None = None  # the turn that the caller asked about
    turns: dict[int, TurnState] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    waits: dict[int, Wait] = field(default_factory=dict)
    ended: list[Json] = field(default_factory=list)  # figures, for the log and the metrics
    admit_again_in: float | None = None

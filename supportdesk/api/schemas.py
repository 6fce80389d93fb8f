"""The shapes of the API's answers, for its OpenAPI description. The chat package builds the values."""

from typing import Literal

from pydantic import BaseModel


class Problem(BaseModel):
    code: str
    detail: str
    message: str


class Waiting(BaseModel):
    reason: str
    place: int | None
    message: str


class Source(BaseModel):
    number: int | None
    title: str
    url: str | None


class SourceWithText(Source):
    text: str | None


class ActionUsed(BaseModel):
    name: str
    text: str


class Turn(BaseModel):
    id: int
    conversation: int
    client_id: str
    status: Literal["queued", "running", "completed", "stopped", "failed"]
    text: str
    reply: str
    seq: int
    error: Problem | None
    notice: Problem | None
    waiting: Waiting | None
    masked: list[str]
    action: ActionUsed | None
    sources: list[Source]
    no_article: bool
    rating: Literal["up", "down"] | None
    review: Literal["open", "resolved"] | None
    replaces: int | None
    replaced: bool
    created_at: str


class Conversation(BaseModel):
    id: int
    title: str
    asked_at: str
    ticket: str
    ticket_url: str | None
    archived: bool
    handed_over: dict[Literal["from", "note"], str | None] | None
    handed_to: str | None
    news: Literal["received", "resolved"] | None


class Thread(Conversation):
    turns: list[Turn]
    before: str | None


class Snippet(BaseModel):
    before: str
    word: str
    after: str


class ListedConversation(Conversation):
    snippet: Snippet | None


class Conversations(BaseModel):
    results: list[ListedConversation]
    before: str | None


class Sources(BaseModel):
    results: list[SourceWithText]


class Colleague(BaseModel):
    id: int
    email: str
    team: str | None


class Colleagues(BaseModel):
    results: list[Colleague]


class Action(BaseModel):
    id: str
    name: str
    text: str
    is_rewrite: bool
    own: bool


class Actions(BaseModel):
    results: list[Action]

"""The shapes of the API's answers, for its OpenAPI description. The chat package builds the values."""

from typing import Literal

from pydantic import BaseModel


class Problem(BaseModel):
    code: str
    message: str


class Waiting(BaseModel):
    reason: str
    place: int | None
    message: str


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
    replaces: int | None
    replaced: bool
    created_at: str


class Conversation(BaseModel):
    id: int
    title: str
    asked_at: str


class Thread(Conversation):
    turns: list[Turn]
    before: str | None


class Conversations(BaseModel):
    results: list[Conversation]
    before: str | None

"""Reads the Responses items of a turn into the conversation that the agent answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from .briefing import Briefing, read_briefing
from .commands import read_command
from .reply import ReplyFailed

Item: TypeAlias = Mapping[str, Any]


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Conversation:
    earlier: list[Message]
    briefing: Briefing
    question: str


def read_conversation(history: Sequence[Item], inputs: Sequence[Item], *, continued: bool) -> Conversation:
    # Foundry stores an answer after it has streamed it, so a quick follow-up can find the question alone.
    if continued and not (history and history[-1].get("role") == "assistant"):
        raise ReplyFailed("history_not_ready", "The last answer of this conversation has not been stored.")
    spoken = [item for item in inputs if item.get("role") in ("user", "assistant")]
    if not spoken or spoken[-1]["role"] != "user":
        raise ReplyFailed("server_error", "The input must end with a question from the user.")
    # Only this turn's briefing counts: earlier passages answered other questions, and may since have been withdrawn.
    briefing = read_briefing("\n".join(_text(item) for item in inputs if item.get("role") == "developer"))
    return Conversation(_dialogue([*history, *spoken[:-1]]), briefing, _text(spoken[-1]))


def _dialogue(items: Iterable[Item]) -> list[Message]:
    """Leaves out note commands and their replies, or a forgotten note would still reach the model."""
    messages = []
    after_command = False
    for item in items:
        role, text = item.get("role"), _text(item)
        if role == "user":
            after_command = read_command(text) is not None
        if role in ("user", "assistant") and text.strip() and not after_command:
            messages.append(Message(role, text))
    return messages


def _text(item: Item) -> str:
    content = item.get("content") or ""
    text = content if isinstance(content, str) else "\n".join(part["text"] for part in content if part.get("text"))
    return text.encode(errors="replace").decode()  # JSON can carry half an emoji, which UTF-8 cannot

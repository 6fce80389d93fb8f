"""What a reply is made of, whoever writes it: pieces of text, perhaps usage, or a failure with a name."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

FailureCode: TypeAlias = Literal["history_not_ready", "rate_limit_exceeded", "content_filter", "server_error"]


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    reasoning_tokens: int = 0


Piece: TypeAlias = str | Usage


class ReplyFailed(Exception):
    """The message goes to the caller and the log, so it is our own wording and never quotes anyone's text."""

    def __init__(self, code: FailureCode, message: str) -> None:
        super().__init__(message)
        self.code = code

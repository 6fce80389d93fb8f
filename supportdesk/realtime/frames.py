"""The frames that a client may send."""

import json
import time
from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from supportdesk.chat.questions import Question, RowId
from tenants.errors import Refused

FRAMES_PER_SECOND = 50
BURST = 200


class Send(Question):
    type: Literal["send"]
    conversation: RowId | None = None


class Stop(BaseModel):
    type: Literal["stop"]
    turn: RowId


class Sync(BaseModel):
    type: Literal["sync"]
    turn: RowId


class Ping(BaseModel):
    type: Literal["ping"]


Frame = Send | Stop | Sync | Ping
_frames: TypeAdapter[Frame] = TypeAdapter(Annotated[Frame, Field(discriminator="type")])


def decode(text: str | None) -> dict[str, Any]:
    try:
        data = json.loads(text or "")
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise Refused("invalid", _("A frame must be a JSON object, sent as text."))
    return data


def validate(data: dict[str, Any]) -> Frame:
    try:
        return _frames.validate_python(data)
    except (ValidationError, UnicodeError) as error:
        where = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
        raise Refused(
            "invalid", _("The frame's `%(name)s` is missing or wrong.") % {"name": ("type", *where)[-1]}
        ) from None


class Allowance:
    """A token bucket for one socket."""

    def __init__(self) -> None:
        self._left = float(BURST)
        self._counted_at = time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left = min(BURST, self._left + (now - self._counted_at) * FRAMES_PER_SECOND)
        self._counted_at = now
        if self._left < 1:
            raise Refused(
                "too_fast", _("Too many frames. The limit is %(most)d a second.") % {"most": FRAMES_PER_SECOND}
            )
        self._left -= 1

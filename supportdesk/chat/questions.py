"""What the socket and the API accept as a question."""

import re
import textwrap
from dataclasses import dataclass
from typing import Annotated

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, Field

from supportdesk.chat import limits
from supportdesk.chat.masking import mask
from tenants.errors import Refused
from tenants.text import storable

RowId = Annotated[
    int,
    Field(ge=0, le=limits.LARGEST_ID),
    BeforeValidator(lambda value: "" if isinstance(value, bool) else value),  # or `true` would mean row 1
]


class Question(BaseModel):
    client_id: str
    text: str
    replaces: RowId | None = None
    action: str | None = None

    def checked(self) -> "Asked":
        """Takes up to half a second for the longest question."""
        if not 0 < len(self.client_id) <= limits.CLIENT_ID_CHARACTERS or not self.client_id.isprintable():
            message = _("client_id must be 1 to %(most)d printable characters.")
            raise Refused("invalid", message % {"most": limits.CLIENT_ID_CHARACTERS})
        if len(self.text) > limits.QUESTION_CHARACTERS:
            message = _(
                "The question has %(size)s characters, and the limit is %(most)s. Shorten it and send it again."
            )
            raise Refused(
                "too_long", message % {"size": intcomma(len(self.text)), "most": intcomma(limits.QUESTION_CHARACTERS)}
            )
        if not self.text.strip() and not self.action:
            raise Refused("empty", _("Type a question first."))
        return Asked(self.client_id, *mask(storable(self.text)), self.replaces, self.action)


@dataclass(frozen=True, slots=True)
class Asked:
    """A question that is fit to store."""

    client_id: str
    text: str
    masked: tuple[str, ...]
    replaces: int | None
    action: str | None


def is_command(text: str) -> bool:
    """One of the bundled agent's commands for shift notes."""
    return bool(re.match(r"\s*/(notes?|forget)(\s|$)", text, re.IGNORECASE))


def title_for(text: str) -> str:
    opening = " ".join(text.lstrip()[: limits.TITLE_CHARACTERS * 4].split())
    if len(opening) <= limits.TITLE_CHARACTERS:
        return opening
    return textwrap.wrap(opening, limits.TITLE_CHARACTERS - 1)[0] + "…"

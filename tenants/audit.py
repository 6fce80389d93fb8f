"""The audit log. The function that makes a change records it, and the doorway has already said who is acting."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy

from tenants.models import AuditEntry, Membership


class Via(models.TextChoices):
    PAGE = "page", gettext_lazy("Browser")
    API = "api", gettext_lazy("API")
    ADMIN_SITE = "admin_site", gettext_lazy("Operator's site")
    COMMAND = "command", gettext_lazy("Command line")
    SYSTEM = "system", gettext_lazy("Automatic")


_doorway: ContextVar[tuple[Via, HttpRequest | None]] = ContextVar("doorway", default=(Via.SYSTEM, None))

ACTIONS: dict[str, "Action"] = {}


@contextmanager
def acting(via: Via, request: HttpRequest | None = None) -> Iterator[None]:
    token = _doorway.set((via, request))
    try:
        yield
    finally:
        _doorway.reset(token)


@dataclass(frozen=True)
class Action:
    """A kind of entry. `sentence` is marked with gettext_noop, and may hold %(member)s and %(subject)s."""

    code: str
    sentence: str

    def __post_init__(self) -> None:
        ACTIONS[self.code] = self

    def entry(
        self,
        tenant_id: int,
        subject: object = "",
        *,
        member: Membership | None = None,
        actor: Membership | None = None,
        details: Mapping[str, Any] | None = None,
    ) -> AuditEntry:
        """An unsaved entry, for `bulk_create`. Neither `subject` nor `details` may hold an email or a message."""
        via, request = _doorway.get()
        # Pages keep their member in `member`, and the API in `auth`.
        present = actor or getattr(request, "member", None) or getattr(request, "auth", None)
        return AuditEntry(
            tenant_id=tenant_id,
            action=self.code,
            via=via,
            actor=present if isinstance(present, Membership) and present.tenant_id == tenant_id else None,
            operator=request.user.get_username() if request and via is Via.ADMIN_SITE else "",
            member=member,
            subject=str(subject)[:300],
            details=dict(details or {}),
        )

    def record(self, tenant_id: int, subject: object = "", **more: Any) -> None:
        """Call it inside the change's transaction. Takes the same arguments as `entry`."""
        self.entry(tenant_id, subject, **more).save()


def differences(before: models.Model | None, after: models.Model, *names: str) -> dict[str, list[Any]]:
    """{field: [old, new]} for an entry's details."""

    def value(row: models.Model | None, name: str) -> Any:
        found = getattr(row, name, None)
        return found if isinstance(found, bool | int | None) else str(found)

    pairs = {name: [value(before, name), value(after, name)] for name in names}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def name_of(member_id: int | None, email: str | None) -> str:
    return email or (gettext("an erased member") if member_id else "")


def sentence(code: str, member: str, subject: str) -> str:
    action = ACTIONS.get(code)
    if not action:
        return code
    words = gettext(action.sentence)
    return (words[:1].upper() + words[1:]) % {"member": member, "subject": subject}


def describe(entry: AuditEntry) -> str:
    return sentence(entry.action, name_of(entry.member_id, entry.member.email if entry.member else None), entry.subject)

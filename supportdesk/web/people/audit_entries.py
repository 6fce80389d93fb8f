"""The audit log in words, a batch at a time. No query counts or skips rows, so its size does not matter."""

import pkgutil
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tenants import audit
from tenants.models import AuditEntry, Role

# The layers below the pages. A server does not otherwise load the modules that only commands use.
DECLARING_PACKAGES = [
    "tenants",
    "supportdesk.pools",
    "supportdesk.knowledge",
    "supportdesk.chat",
    "supportdesk.operations",
]
BATCH = 1000


class Line(NamedTuple):
    pk: int
    at: datetime
    by: str
    via: str
    action: str
    sentence: str
    member: str
    details: str


@cache
def all_actions() -> Mapping[str, audit.Action]:
    for package in map(import_module, filter(find_spec, DECLARING_PACKAGES)):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not {"migrations", "__main__"} & set(module.name.split(".")):
                import_module(module.name)
    return audit.ACTIONS


def newest(entries: QuerySet[AuditEntry], count: int, before: tuple[datetime, int] | None = None) -> list[Line]:
    all_actions()
    if before:
        entries = entries.filter(at__lte=before[0]).exclude(at=before[0], pk__gte=before[1])
    stored = entries.order_by("-at", "-pk").values_list(
        "pk",
        "at",
        "action",
        "via",
        "operator",
        "actor",
        "actor__email",
        "member",
        "member__email",
        "subject",
        "details",
    )
    vias, operator_named, details_of = (
        {via.value: str(via.label) for via in audit.Via},
        _("Operator %(name)s"),
        _Details(),
    )
    lines = []
    for pk, at, action, via, operator, actor, actor_email, member, email, subject, details in stored[:count]:
        by = operator_named % {"name": operator} if operator else audit.name_of(actor, actor_email)
        about = audit.name_of(member, email)
        sentence = audit.sentence(action, about, subject)
        lines.append(Line(pk, at, by, vias.get(via, via), action, sentence, about, details_of(details)))
    return lines


def every_line(entries: QuerySet[AuditEntry]) -> Iterator[Line]:
    batch = newest(entries, BATCH)
    while batch:
        yield from batch
        batch = newest(entries, BATCH, before=(batch[-1].at, batch[-1].pk))


class _Details:
    def __init__(self) -> None:
        self.names = {
            "active": _("active"),
            "address": _("address"),
            "article": _("article"),
            "conversations": _("conversations"),
            "days": _("days"),
            "directory": _("directory"),
            "grant": _("assistant"),
            "is_default": _("default"),
            "kind": _("kind"),
            "label": _("label"),
            "length": _("length"),
            "max_sessions": _("sessions"),
            "members_moved": _("members moved"),
            "name": _("name"),
            "own_knowledge": _("own knowledge"),
            "passed": _("passed"),
            "paused": _("paused"),
            "pool": _("pool"),
            "prefix": _("starts with"),
            "role": _("role"),
            "session": _("session"),
            "session_quota": _("session quota"),
            "sessions": _("sessions"),
            "strategy": _("strategy"),
            "team": _("team"),
            "turns_per_session": _("turns at once per session"),
            "users_per_session": _("members per session"),
            "value": _("value"),
            "when": _("when"),
        }
        self.roles = {role.value: str(role.label) for role in Role}
        self.yes, self.no, self.none = _("yes"), _("no"), _("none")

    def __call__(self, details: Mapping[str, Any]) -> str:
        return "; ".join(
            f"{self.names.get(name, name.replace('_', ' '))}: {self._change(name, value)}"
            for name, value in sorted(details.items())
        )

    def _change(self, name: str, value: Any) -> str:
        if isinstance(value, list) and len(value) == 2:
            return " → ".join(self._value(name, each) for each in (value[1:] if value[0] is None else value))
        return self._value(name, value)

    def _value(self, name: str, value: Any) -> str:
        if isinstance(value, bool):
            return self.yes if value else self.no
        if value is None or value == "":
            return self.none
        return self.roles.get(str(value), str(value)) if name == "role" else str(value)

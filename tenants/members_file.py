"""A tenant's members as a CSV file, in English or Spanish."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, TypeVar

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tenants import roster, teams
from tenants.errors import Refused
from tenants.models import Membership, Role
from tenants.roster import Wanted
from tenants.spreadsheet import Sheet, SpreadsheetError, export, plain, quoted

T = TypeVar("T")

MOST_ROWS = 20_000
MOST_BYTES = 10_000_000
MOST_PROBLEMS = 50


def _names(listed: str) -> list[str]:
    return listed.split(", ")


def _meaning(value: T, listed: str) -> dict[str, T]:
    return dict.fromkeys(map(plain, _names(listed)), value)


COLUMNS = {
    "email": _names(
        "email address, work email, mail, correo electrónico, correo, dirección de correo electrónico, "
        "dirección de correo, user principal name, upn"
    ),
    "role": _names("rol, perfil"),
    "team": _names("team name, equipo, department, departamento"),
    "active": _names("is active, activo, activa, enabled, account enabled, habilitado, status, estado"),
}
ROLES = _meaning(Role.AGENT.value, "agent, support agent, agente, agente de soporte") | _meaning(
    Role.ADMIN.value, "admin, administrator, administrador, administradora, administrador/a"
)
YES_OR_NO = _meaning(True, "yes, y, true, 1, x, active, enabled, sí, s, verdadero, activo, activa, alta") | _meaning(
    False, "no, n, false, 0, inactive, disabled, deactivated, falso, inactivo, inactiva, desactivado, desactivada, baja"
)
_DRESSED_EMAIL = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^<>]*)>?", re.IGNORECASE)  # as mail programs copy it


@dataclass
class Reading:
    wanted: list[Wanted] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # the first few. With any, nothing may be imported.
    repeated: int = 0
    ignored_columns: list[str] = field(default_factory=list)


def read(file: IO[bytes]) -> Reading:
    reading = Reading()
    seen: dict[str, tuple[int, Wanted]] = {}
    try:
        sheet = Sheet(file, COLUMNS, optional=["role", "team", "active"], most_bytes=MOST_BYTES, most_rows=MOST_ROWS)
        reading.ignored_columns = sheet.ignored
        for line, (email, role, team, active) in sheet:
            try:
                wanted = _wanted(email, role, team if "team" in sheet.present else None, active)
                first_line, first = seen.setdefault(wanted.email, (line, wanted))
                if first_line != line:
                    _require_same(first, first_line, wanted)
                    reading.repeated += 1
            except Refused as refusal:
                reading.problems.append(_("Line %(line)d: %(problem)s") % {"line": line, "problem": refusal.message})
                if len(reading.problems) == MOST_PROBLEMS:
                    break
    except SpreadsheetError as error:
        reading.problems.append(error.in_words(_, intcomma))
    if not seen and not reading.problems:
        reading.problems.append(_("The file has a header but no members."))
    reading.wanted = [wanted for _line, wanted in seen.values()]
    return reading


def _wanted(email: str, role: str, team: str | None, active: str) -> Wanted:
    if not email:
        raise Refused("invalid", _("The email is missing."))
    if active and plain(active) not in YES_OR_NO:
        message = _("%(value)s does not say whether the member is active. Use yes or no.")
        raise Refused("invalid", message % {"value": quoted(active)})
    dressed = _DRESSED_EMAIL.fullmatch(email)
    email = dressed[1] if dressed else email
    return roster.checked(Wanted(email, _meant(role, ROLES) or role or None, team, _meant(active, YES_OR_NO)))


def _meant(cell: str, words: Mapping[str, T]) -> T | None:
    return words.get(plain(cell))


def _require_same(first: Wanted, first_line: int, again: Wanted) -> None:
    one, other = (each._replace(team=teams.name_key(each.team or "")) for each in (first, again))
    if one != other:
        message = _("%(email)s is also on line %(line)d, with other values. Keep one of the two.")
        raise Refused("invalid", message % {"email": first.email, "line": first_line})


def write(members: QuerySet[Membership]) -> Iterator[bytes]:
    """A file that `read` takes back."""
    stored = members.order_by("email").values_list("email", "role", "team__name", "active")
    return export(list(COLUMNS), [(*values, "yes" if active else "no") for *values, active in stored])

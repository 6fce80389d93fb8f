"""Many members at once, all or nothing. The rules are checked on the outcome, so the list's order does not matter."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from tenants import members, teams
from tenants.bulk import insert_copies
from tenants.errors import Refused
from tenants.models import Invitation, Membership, Role, Team, new_identity
from tenants.scope import locked_tenant, tenant_scope
from tenants.spreadsheet import quoted
from tenants.text import normal_email

LONGEST_EMAIL = 254
IDS_PER_STATEMENT = 10_000


class Wanted(NamedTuple):
    """None leaves a value as it is, or at its default for a new member. A team is a name, and "" is no team."""

    email: str
    role: str | None = None
    team: str | None = None
    active: bool | None = None


class Standing(NamedTuple):
    role: str = Role.AGENT.value
    team: str | None = None
    active: bool = True

    @property
    def is_admin(self) -> bool:
        return self.active and self.role == Role.ADMIN


class Change(NamedTuple):
    email: str
    before: Standing | None  # None for a new member
    after: Standing
    pk: int | None

    @property
    def details(self) -> dict[str, list[Any]]:
        pairs = zip(Standing._fields, self.before or (None, None, None), self.after, strict=True)
        return {name: [old, new] for name, old, new in pairs if old != new}


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    new_teams: list[str]
    unchanged: int

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.changes, self.new_teams)).encode()).hexdigest()


def checked(wanted: Wanted) -> Wanted:
    """In normal spelling. Raises Refused for a value that no member can have."""
    email, team = normal_email(wanted.email), wanted.team and teams.normal_name(wanted.team)
    try:
        validate_email(email if len(email) <= LONGEST_EMAIL else "")
    except ValidationError:
        raise Refused("invalid", _("%(email)s is not a valid email address.") % {"email": quoted(email)}) from None
    if wanted.role not in (None, Role.AGENT, Role.ADMIN):
        raise Refused("invalid", _("%(role)s is not a role. Use agent or admin.") % {"role": quoted(str(wanted.role))})
    if team and len(team) > teams.LONGEST_NAME:
        message = _("The team name %(team)s is longer than %(most)d characters.")
        raise Refused("invalid", message % {"team": quoted(team), "most": teams.LONGEST_NAME})
    return Wanted(email, wanted.role and str(wanted.role), team, wanted.active)


def preview(tenant_id: int, wanted: Iterable[Wanted], *, create_teams: bool = False) -> Plan:
    """What `set_members` would do, or the refusal that it would give."""
    with tenant_scope(tenant_id):
        return _plan(_each_once(wanted), create_teams)


def set_members(tenant_id: int, wanted: Iterable[Wanted], *, create_teams: bool = False, agreed: str = "") -> Plan:
    """Add and change members, and leave those who are not named alone. Raises Refused.

    `agreed` is a preview's fingerprint. With it, nothing is done unless the outcome is still the one previewed.
    """
    people = _each_once(wanted)  # the slow part, so it comes before the lock
    with locked_tenant(tenant_id):
        plan = _plan(people, create_teams)
        if agreed and agreed != plan.fingerprint:
            raise Refused("stale", _("Members have changed since the preview, so nothing was imported. Check again."))
        insert_copies(Team(tenant_id=tenant_id), name=plan.new_teams)
        insert_copies(teams.CREATED.entry(tenant_id), subject=plan.new_teams)
        team_ids: dict[str | None, int] = dict(Team.objects.values_list("name", "pk"))
        _add(tenant_id, [change for change in plan.changes if not change.before], team_ids)
        _update(tenant_id, [change for change in plan.changes if change.before], team_ids)
    return plan


def _each_once(wanted: Iterable[Wanted]) -> list[Wanted]:
    people = [checked(each) for each in wanted]
    for email, times in Counter(each.email for each in people).items():
        if times > 1:
            raise Refused("invalid", _("%(email)s is listed more than once.") % {"email": email})
    return people


def _team_names(people: list[Wanted], create: bool) -> tuple[dict[str, str | None], list[str]]:
    """The team that each spelling means, and the teams to create."""
    stored = list(Team.objects.values_list("name", flat=True))
    by_key, new = {teams.name_key(name): name for name in stored}, []
    meant: dict[str, str | None] = {"": None} | {name: name for name in stored}
    for name in (each.team for each in people):
        if name is None or name in meant:
            continue
        if (key := teams.name_key(name)) not in by_key:
            if not create:
                message = _("There is no team %(team)s (known: %(known)s).")
                raise Refused("no_team", message % {"team": quoted(name), "known": ", ".join(stored) or "-"})
            by_key[key] = name
            new.append(name)
            teams.require_room(len(by_key))
        meant[name] = by_key[key]
    return meant, new


def _plan(people: list[Wanted], create_teams: bool) -> Plan:
    meant, new_teams = _team_names(people, create_teams)
    ids, standings, can_sign_in = {}, {}, {}
    stored = Membership.objects.values_list("email", "pk", "user__is_active", "role", "team__name", "active")
    for email, pk, account_active, role, team, active in stored:
        ids[email], can_sign_in[email], standings[email] = pk, account_active, Standing(role, team, active)
    changes = []
    for each in people:
        before = standings.get(each.email)
        old = before or Standing()
        after = standings[each.email] = Standing(
            each.role or old.role,
            old.team if each.team is None else meant[each.team],
            old.active if each.active is None else each.active,
        )
        if after != before:
            changes.append(Change(each.email, before, after, ids.get(each.email)))
    admins = {can_sign_in.get(email) for email, standing in standings.items() if standing.is_admin}
    for change in changes:
        if change.before and change.before.is_admin and not change.after.is_admin:
            members.require_successor(change.email, can_sign_in[change.email] is not None, admins)
    return Plan(changes, new_teams, len(people) - len(changes))


def _add(tenant_id: int, new: list[Change], team_ids: dict[str | None, int]) -> None:
    insert_copies(
        Membership(tenant_id=tenant_id),
        email=(each.email for each in new),
        role=(each.after.role for each in new),
        team=(team_ids.get(each.after.team) for each in new),
        active=(each.after.active for each in new),
        identity=(new_identity() for _each in new),
    )
    ids = dict(Membership.objects.values_list("email", "pk")) if new else {}
    entry = members.ADDED.entry(tenant_id)
    insert_copies(entry, member=(ids[each.email] for each in new), details=(each.details for each in new))


def _update(tenant_id: int, changed: list[Change], team_ids: dict[str | None, int]) -> None:
    alike: dict[Standing, list[Any]] = defaultdict(list)
    for each in changed:
        alike[each.after].append(each.pk)
    for after, ids in alike.items():
        for start in range(0, len(ids), IDS_PER_STATEMENT):
            batch = Membership.objects.filter(pk__in=ids[start : start + IDS_PER_STATEMENT])
            batch.update(role=after.role, team=team_ids.get(after.team), active=after.active)
    Invitation.objects.filter(member__active=False).delete()
    details = [each.details for each in changed]
    insert_copies(
        members.CHANGED.entry(tenant_id),
        action=(members.action_for(each).code for each in details),
        member=(each.pk for each in changed),
        details=details,
    )

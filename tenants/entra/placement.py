"""What a tenant's mappings make of a person at sign-in. Call all of it under the tenant's lock."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_noop

from tenants import audit
from tenants.entra.models import Kind, MappedMember, Mapping
from tenants.entra.provider import Person
from tenants.errors import Refused
from tenants.members import change_member
from tenants.models import AuditEntry, Membership, Role, Team

ADMIN_KEPT = audit.Action(
    "entra.last_admin_kept", gettext_noop("Kept %(member)s as the last admin, although the mappings say otherwise")
)


@dataclass(frozen=True)
class Verdict:
    matched: Sequence[Mapping]
    undecided: Sequence[Mapping]  # the group mappings, when the token had no room for the person's groups

    @property
    def team(self) -> Team | None:
        return next((mapping.team for mapping in self.matched if mapping.team), None)

    def role(self, present: str = Role.AGENT) -> str:
        """An undecided mapping can keep an admin's role, and never gives it."""
        counted = [*self.matched, *(self.undecided if present == Role.ADMIN else ())]
        return Role.ADMIN if any(mapping.role == Role.ADMIN for mapping in counted) else Role.AGENT


def judge(mappings: Sequence[Mapping], person: Person) -> Verdict:
    held = {Kind.GROUP.value: person.groups or frozenset(), Kind.APP_ROLE.value: person.app_roles}
    return Verdict(
        matched=[mapping for mapping in mappings if mapping.value in held[mapping.kind]],
        undecided=[mapping for mapping in mappings if mapping.kind == Kind.GROUP and person.groups is None],
    )


def place(member: Membership, verdict: Verdict) -> None:
    state = MappedMember.objects.filter(member=member).first()
    if not member.active and not (state and verdict.matched and _removed_by_mapping(member, state)):
        return
    if verdict.matched:
        _grant(member, state or MappedMember(tenant_id=member.tenant_id, member=member, own_role=member.role), verdict)
    elif state and not verdict.undecided:
        withdraw(member, state)
    elif state and state.own_role != Role.ADMIN:
        _change(member, role=verdict.role(member.role))


def _grant(member: Membership, state: MappedMember, verdict: Verdict) -> None:
    team = member.team
    if not (verdict.undecided and state.team_is_mapped):  # their team may come from a group that we cannot see
        if not state.team_is_mapped:
            state.own_team = member.team
        team, state.team_is_mapped = verdict.team or state.own_team, verdict.team is not None
    role = verdict.role(member.role if member.active else Role.AGENT)
    if not _change(member, role=role, team=team, active=True):
        change_member(member, team=team)
    state.removal_entry = None
    state.save()


def withdraw(member: Membership, state: MappedMember) -> None:
    """Take back what mappings gave: the membership itself, or an invited member's role and team."""
    if state.own_role:
        role = member.role if state.own_role == Role.ADMIN else Role.AGENT  # losing a mapping never promotes
        if _change(member, role=role, team=state.own_team if state.team_is_mapped else member.team):
            state.delete()
    elif member.active and _change(member, active=False):
        state.removal_entry = _last_switch(member)
        state.save()


def _change(member: Membership, **changes: Any) -> bool:
    try:
        change_member(member, **changes)
    except Refused as refusal:
        if refusal.code != "last_admin":
            raise
        member.refresh_from_db()
        ADMIN_KEPT.record(member.tenant_id, member=member)
        return False
    return True


def _last_switch(member: Membership) -> int | None:
    switches = AuditEntry.objects.filter(member=member, details__has_key="active")
    return switches.order_by("pk").values_list("pk", flat=True).last()


def _removed_by_mapping(member: Membership, state: MappedMember) -> bool:
    """Only if nobody has switched them on or off since."""
    return state.removal_entry is not None and state.removal_entry == _last_switch(member)

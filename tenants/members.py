"""Changes to a tenant's people. The console, `apply`, Entra mappings and the admin site all come through here."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import audit
from tenants.errors import Refused
from tenants.models import Membership, Role, Team
from tenants.scope import locked_tenant
from tenants.text import normal_email

ADDED = audit.Action("member.added", gettext_noop("added %(member)s"))
CHANGED = audit.Action("member.changed", gettext_noop("changed %(member)s"))
DEACTIVATED = audit.Action("member.deactivated", gettext_noop("deactivated %(member)s"))
REACTIVATED = audit.Action("member.reactivated", gettext_noop("reactivated %(member)s"))

AUDITED = ("role", "team", "active")


def add_member(
    tenant_id: int, email: str, role: str = Role.AGENT, team: Team | None = None, active: bool = True
) -> Membership:
    """Raises ValidationError for a bad value."""
    member = Membership(tenant_id=tenant_id, email=normal_email(email), role=role, team=team, active=active)
    member.clean_fields(exclude=["tenant", "team", "user"])
    with locked_tenant(tenant_id):
        if Membership.objects.filter(email=member.email).exists():
            raise Refused("already_member", _("%(email)s is already a member.") % {"email": member.email})
        member.save()
        ADDED.record(tenant_id, member=member, details=audit.differences(None, member, *AUDITED))
    return member


def change_member(member: Membership, **changes: Any) -> None:
    """Set any of `role`, `team` and `active`."""
    with locked_tenant(member.tenant_id):
        before = Membership.objects.get(pk=member.pk)
        for name in AUDITED:
            setattr(member, name, changes.get(name, getattr(before, name)))
        member.clean_fields(exclude=["tenant", "team", "user", "email"])
        if not (details := audit.differences(before, member, *AUDITED)):
            return
        if before.active and before.is_admin and not (member.active and member.is_admin):
            require_another_admin(before)
        member.save(update_fields=AUDITED)
        action = CHANGED if "active" not in details else REACTIVATED if member.active else DEACTIVATED
        action.record(member.tenant_id, member=member, details=details)


def require_another_admin(leaving: Membership) -> None:
    """An admin who can sign in may leave only if another one can. Call it under the tenant's lock."""
    others = Membership.objects.filter(role=Role.ADMIN, active=True).exclude(pk=leaving.pk)
    if not (others.filter(user__is_active=True) if leaving.user_id else others).exists():
        message = _("%(email)s is the last admin. Make someone else who has joined an admin first.")
        raise Refused("last_admin", message % {"email": leaving.email})

"""Changes to a tenant's people. The console, `apply`, Entra mappings and the admin site all come through here."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import audit
from tenants.errors import Refused
from tenants.models import Invitation, Membership, Role, Team, User
from tenants.scope import across_tenants, locked_tenant
from tenants.text import normal_email

ADDED = audit.Action("member.added", gettext_noop("Added %(member)s"))
CHANGED = audit.Action("member.changed", gettext_noop("Changed %(member)s"))
DEACTIVATED = audit.Action("member.deactivated", gettext_noop("Deactivated %(member)s"))
REACTIVATED = audit.Action("member.reactivated", gettext_noop("Reactivated %(member)s"))
ACCOUNT_RENAMED = audit.Action("account.renamed", gettext_noop("Changed the sign-in name of %(member)s"))
ACCOUNT_DISABLED = audit.Action("account.disabled", gettext_noop("Disabled the account of %(member)s"))
ACCOUNT_ENABLED = audit.Action("account.enabled", gettext_noop("Enabled the account of %(member)s"))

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
        if not member.active:
            Invitation.objects.filter(member=member).delete()  # or reactivating would revive an old link
        action_for(details).record(member.tenant_id, member=member, details=details)


def action_for(details: Mapping[str, list[Any]]) -> audit.Action:
    return CHANGED if "active" not in details else REACTIVATED if details["active"][1] else DEACTIVATED


def require_another_admin(leaving: Membership) -> None:
    """Call it under the tenant's lock."""
    others = Membership.objects.filter(role=Role.ADMIN, active=True).exclude(pk=leaving.pk)
    require_successor(leaving.email, bool(leaving.user_id), set(others.values_list("user__is_active", flat=True)))


def require_successor(email: str, has_joined: bool, others_can_sign_in: Collection[bool | None]) -> None:
    """An admin may leave only if another stays, and one who has joined only if another can sign in."""
    if not (any(others_can_sign_in) if has_joined else others_can_sign_in):
        message = _("%(email)s is the last admin. Make someone else who has joined an admin first.")
        raise Refused("last_admin", message % {"email": email})


def save_account(user: User) -> None:
    """Store what the operator typed. A new account has no password, and an existing one keeps its own."""
    user.email = normal_email(user.email)
    if not user.pk:
        user.set_unusable_password()
        user.save()
        return
    with transaction.atomic(), across_tenants():
        set_account_active(user, user.is_active)
        if not User.objects.filter(pk=user.pk, email=user.email, username=user.username).exists():
            for member in Membership.objects.filter(user=user):
                ACCOUNT_RENAMED.record(member.tenant_id, member=member)
        user.save(update_fields=["username", "email", "is_staff", "is_superuser"])


def set_account_active(user: User, active: bool) -> None:
    """The operator's switch for a person in all their tenants at once."""
    with transaction.atomic(), across_tenants():
        if User.objects.filter(pk=user.pk).exclude(is_active=active).update(is_active=active):
            for member in Membership.objects.filter(user=user).select_related("tenant").order_by("tenant__slug"):
                with locked_tenant(member.tenant_id):
                    if not active and Membership.objects.filter(pk=member.pk, role=Role.ADMIN, active=True).exists():
                        try:
                            require_another_admin(member)
                        except Refused as refusal:
                            raise Refused(refusal.code, f"{member.tenant}: {refusal}") from None
                    (ACCOUNT_ENABLED if active else ACCOUNT_DISABLED).record(member.tenant_id, member=member)
    user.is_active = active

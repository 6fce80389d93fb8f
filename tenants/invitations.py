"""A membership is claimed once, by whoever holds its link."""

import secrets
import uuid
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import links
from tenants.access import admitted_members, digest_of
from tenants.audit import Action, Via
from tenants.backends import user_with_password
from tenants.bulk import insert_copies
from tenants.errors import NotFound, Refused
from tenants.models import AuditEntry, Invitation, Membership, User
from tenants.scope import locked_tenant

LIFETIME = timedelta(days=7)

INVITED = Action("invitation.created", gettext_noop("Invited %(member)s"))
WITHDRAWN = Action("invitation.withdrawn", gettext_noop("Withdrew the invitation of %(member)s"))
CLAIMED = Action("invitation.claimed", gettext_noop("Accepted the invitation of %(member)s"))


def invite(member: Membership) -> str:
    """Return a new link, which replaces any earlier one."""
    if links := invite_all(member.tenant_id, Membership._base_manager.filter(pk=member.pk)):
        return links[0][1]
    if Membership._base_manager.filter(pk=member.pk, user=None).exists():
        raise Refused("inactive", _("%(email)s is deactivated. Reactivate them first.") % {"email": member.email})
    raise Refused("already_claimed", _("%(email)s has already joined.") % {"email": member.email})


def invite_all(tenant_id: int, members: QuerySet[Membership]) -> list[tuple[str, str]]:
    """(email, new link) for each of them who is active and has not joined."""
    waiting = members.filter(tenant=tenant_id, active=True, user=None)
    with locked_tenant(tenant_id) as now:
        emails = dict(waiting.order_by("email").values_list("pk", "email"))
        keys = [secrets.token_urlsafe(32) for _member in emails]
        Invitation.objects.filter(member__in=waiting).delete()
        invitation = Invitation(tenant_id=tenant_id, expires_at=now + LIFETIME)
        insert_copies(invitation, member=emails, digest=map(digest_of, keys))
        insert_copies(INVITED.entry(tenant_id), member=emails)
    return list(zip(emails.values(), links.holding(links.INVITATION, keys), strict=True))


def without_link(valid_at: datetime) -> QuerySet[Membership]:
    """Members who have yet to join, and hold no link that still works at that time."""
    return Membership.objects.filter(active=True, user=None).exclude(invitation__expires_at__gt=valid_at)


def withdraw(member: Membership, recorded_as: Action = WITHDRAWN) -> None:
    with locked_tenant(member.tenant_id):
        if Invitation.objects.filter(member=member).delete()[0]:
            recorded_as.record(member.tenant_id, member=member)


def withdraw_admins_link(member: Membership) -> None:
    """For a member who is about to work without joining. The admin who made the link could join as them, and read."""
    with locked_tenant(member.tenant_id):
        if not Invitation.objects.filter(member=member).exists():
            return
        latest = AuditEntry.objects.filter(member=member).order_by("-at", "-pk").values_list("action", "via")
        # Filtered here, or the database might read every member's invitations instead of this member's entries.
        if next((via for action, via in latest if action == INVITED.code), None) == Via.PAGE:
            withdraw(member)


def invited_member(secret: str) -> Membership:
    valid = {"invitation__digest": digest_of(secret), "invitation__expires_at__gt": timezone.now()}
    if member := admitted_members().filter(user=None, **valid).first():
        return member
    raise NotFound(_("This link has expired or was already used. Ask your admin for a new one."))


def claim(secret: str, user: User) -> Membership:
    """Bind the invited membership to an account, for good."""
    with locked_tenant(invited_member(secret).tenant_id):
        member = invited_member(secret)  # again under the lock, so that only one of two claims wins
        if Membership.objects.filter(user=user).exists():
            raise Refused(
                "already_member", _("This account is already a member of %(tenant)s.") % {"tenant": member.tenant}
            )
        member.user = user
        member.save(update_fields=["user"])
        Invitation.objects.filter(member=member).delete()
        CLAIMED.record(member.tenant_id, member=member, actor=member)
    return member


def claim_with_password(secret: str, password: str) -> Membership:
    """Make an account, unless the password proves that the person already has one under this email."""
    invited = invited_member(secret)
    if user := user_with_password(invited.email, password):
        return claim(secret, user)
    user = new_user(invited.email)
    user.set_password(password)  # slow, so it happens before the lock is taken
    with locked_tenant(invited.tenant_id):
        user.save()
        return claim(secret, user)


def new_user(email: str) -> User:
    """An unsaved account with no password."""
    user = User(username=uuid.uuid4().hex, email=email)
    user.set_unusable_password()
    return user

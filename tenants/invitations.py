"""A membership is claimed once, by whoever holds its link."""

import secrets
import uuid
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from tenants.access import admitted_members, digest_of
from tenants.backends import user_with_password
from tenants.errors import NotFound, Refused
from tenants.links import absolute_url
from tenants.models import Invitation, Membership, User
from tenants.scope import locked_tenant

LIFETIME = timedelta(days=7)


def invite(member: Membership) -> str:
    """Return a new link, which replaces any earlier one."""
    secret = secrets.token_urlsafe(32)
    with locked_tenant(member.tenant_id) as now:
        if Membership.objects.filter(pk=member.pk, user__isnull=False).exists():
            raise Refused("already_claimed", _("%(email)s has already joined.") % {"email": member.email})
        Invitation.objects.update_or_create(
            tenant_id=member.tenant_id,
            member=member,
            defaults={"digest": digest_of(secret), "expires_at": now + LIFETIME},
        )
    return absolute_url(reverse("invitation", args=[secret]))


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

"""Changing and resetting passwords. A password opens all of a user's tenants, so no tenant's admin has a part in it."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core import signing
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import audit, links
from tenants.entra.models import EntraAccount
from tenants.errors import NotFound, Refused
from tenants.models import ApiToken, Membership, User
from tenants.scope import across_tenants
from tenants.text import normal_email

log = logging.getLogger(__name__)

CHANGED = audit.Action("password.changed", gettext_noop("Changed their password"))
RESET = audit.Action("password.reset", gettext_noop("Reset their password, which revoked their API tokens"))
LINK_ISSUED = audit.Action("password.link_issued", gettext_noop("Made a password reset link for %(member)s"))

BY_EMAIL, BY_OPERATOR = "email", "operator"
LIFETIMES = {BY_EMAIL: timedelta(hours=1), BY_OPERATOR: timedelta(hours=24)}

_outbox = ThreadPoolExecutor(2, "reset-mail")


def _all_memberships(user: User) -> QuerySet[Membership]:
    with across_tenants():
        return Membership.objects.filter(user=user)


def record_everywhere(action: audit.Action, user: User, *, by_themselves: bool = True) -> None:
    for member in _all_memberships(user):
        action.record(member.tenant_id, member=member, actor=member if by_themselves else None)


def change_password(user: User, password: str) -> None:
    """The caller has checked the current password. Every session of the user ends."""
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        record_everywhere(CHANGED, user)


def mailbox_may_reset(user: User) -> bool:
    """An account's email is whatever the first admin typed, so it counts only if all the user's tenants typed it.

    It never counts for an operator, nor beside a Microsoft account: that would get round the directory's own checks,
    or leave the mailbox's owner in an account to which someone else still holds a key.
    """
    if user.is_staff or not user.has_usable_password() or EntraAccount.objects.filter(user=user).exists():
        return False
    return set(_all_memberships(user).values_list("email", flat=True)) == {user.email}


def _fingerprint(user: User) -> str:
    return salted_hmac("password reset", f"{user.password} {user.email}", algorithm="sha256").hexdigest()[:32]


def _link(user: User, issuer: str) -> str:
    secret = signing.dumps([user.pk, _fingerprint(user)], salt=f"password reset by {issuer}")
    return links.holding(links.PASSWORD_RESET, [secret])[0]


def reset_link(user: User) -> str:
    """For operators only. The link works until the password changes, for at most a day."""
    if not user.is_active:
        raise Refused("inactive", _("That account is switched off. Make it active first."))
    with transaction.atomic():
        record_everywhere(LINK_ISSUED, user, by_themselves=False)
    return _link(user, BY_OPERATOR)


def mail_reset_links(email: str) -> None:
    """One message for all the accounts under the address, sent later so that timing does not show if there are any."""
    email = normal_email(email)
    users = list(User.objects.filter(email=email, is_active=True).order_by("pk"))
    if not users:
        return
    accounts = [
        {"tenants": _all_memberships(user).values_list("tenant__name", flat=True), "link": _link(user, BY_EMAIL)}
        for user in users
        if mailbox_may_reset(user)
    ]
    body = render_to_string("account/reset_mail.txt", {"accounts": accounts, "others": len(accounts) < len(users)})
    _outbox.submit(_send, _("Reset your Supportdesk password"), body, email)


def _send(subject: str, body: str, email: str) -> None:
    try:
        send_mail(subject, body, None, [email])
    except Exception:
        log.exception("reset mail not sent")


def _dead_link() -> NotFound:
    return NotFound(_("This link has expired or was already used. Ask for a new one."))


def user_to_reset(secret: str) -> User:
    for issuer, lifetime in LIFETIMES.items():
        try:
            pk, fingerprint = signing.loads(secret, salt=f"password reset by {issuer}", max_age=lifetime)
        except signing.BadSignature:
            continue
        user = User.objects.filter(pk=pk, is_active=True).first()
        # Asked again now: the user may have joined another tenant since the mail went out.
        if user and _fingerprint(user) == fingerprint and (issuer == BY_OPERATOR or mailbox_may_reset(user)):
            return user
    raise _dead_link()


def reset_password(secret: str, password: str) -> User:
    """Whoever held the old password loses their sessions, and the tokens that they could have made."""
    user = user_to_reset(secret)
    old, user.password = user.password, make_password(password)
    with transaction.atomic(), across_tenants():
        if not User.objects.filter(pk=user.pk, password=old).update(password=user.password):
            raise _dead_link()
        ApiToken.objects.filter(member__user=user).delete()
        record_everywhere(RESET, user)
    return user

"""Every browser session starts and ends here, and so reaches the audit log of each tenant that it opens."""

from datetime import timedelta

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_noop

from tenants import audit, throttle
from tenants.access import (
    ENTRA_SESSION_KEY,
    SIGNED_IN_BY_ENTRA,
    Proof,
    admitted_members,
    digest_of,
    doors,
    memberships_of,
)
from tenants.backends import BY_ENTRA, BY_PASSWORD
from tenants.entra.models import EntraAccount, EntraSession
from tenants.entra.provider import Person
from tenants.models import Membership, User

SIGNED_IN = audit.Action("session.signed_in", gettext_noop("Signed in"))
SIGNED_OUT = audit.Action("session.signed_out", gettext_noop("Signed out"))


def start_with_password(request: HttpRequest, user: User) -> None:
    with transaction.atomic():
        _start(request, user, BY_PASSWORD)
        _record(SIGNED_IN, user, Proof(password=True))


def start_with_entra(request: HttpRequest, account: EntraAccount, person: Person) -> None:
    """A password that the same user has shown still counts, since another of their tenants may need it."""
    has_password = request.user == account.user and Proof.of(request.session).password
    with transaction.atomic():
        _start(request, account.user, BY_PASSWORD if has_password else BY_ENTRA)
        request.session[ENTRA_SESSION_KEY] = {
            "account": account.pk,
            "sid_digest": digest_of(person.sid) if person.sid else "",
            "logout_hint": person.logout_hint,
        }
        _index(request)
        _record(SIGNED_IN_BY_ENTRA, account.user, Proof(entra_account=account.pk))


def _start(request: HttpRequest, user: User, backend: str) -> None:
    # A second proof does not prolong the session, or a password could keep an old Entra sign-in alive for ever.
    continues = request.user == user
    if request.user.is_authenticated and not continues:
        end(request)
    auth.login(request, user, backend)
    if not continues:
        request.session.set_expiry(timezone.now() + timedelta(seconds=settings.SESSION_COOKIE_AGE))


def extend_to(request: HttpRequest, member: Membership) -> None:
    """A signed-in user has just become this member. API tokens count their days from the entry that this makes."""
    proof = Proof.of(request.session)
    if any(door.opens_by_entra(proof) for door in doors(admitted_members().filter(pk=member.pk))):
        SIGNED_IN_BY_ENTRA.record(member.tenant_id, actor=member, member=member)


def keep_after_password_change(request: HttpRequest, user: User) -> None:
    """The change has ended the user's other sessions. This one goes on under a new key."""
    auth.update_session_auth_hash(request, user)
    _index(request)


def _index(request: HttpRequest) -> None:
    entra = request.session.get(ENTRA_SESSION_KEY)
    if entra and EntraAccount.objects.filter(pk=entra["account"]).exists():
        request.session.save()
        values = {"account_id": entra["account"], "sid_digest": entra["sid_digest"]}
        EntraSession.objects.update_or_create(session_id=request.session.session_key, defaults=values)


def end(request: HttpRequest) -> None:
    with transaction.atomic():
        if isinstance(request.user, User):
            _record(SIGNED_OUT, request.user, Proof.of(request.session))
        auth.logout(request)


def end_microsoft_session(sid: str) -> None:
    """The person has signed out at Microsoft, or in another application."""
    for found in EntraSession.objects.filter(sid_digest=digest_of(sid)).select_related("account__user"):
        session = SessionStore(found.session_id)
        with transaction.atomic(), audit.acting(audit.Via.SYSTEM):
            _record(SIGNED_OUT, found.account.user, Proof.of(session))
            session.delete(found.session_id)


def _record(action: audit.Action, user: User, proof: Proof) -> None:
    for door in doors(memberships_of(user)):
        if door.opens(proof):
            action.record(door.member.tenant_id, actor=door.member, member=door.member)


def clear_expired() -> None:
    """A chore: forget expired sessions, and failed attempts that no longer count."""
    SessionStore.clear_expired()
    throttle.forget_old_attempts()

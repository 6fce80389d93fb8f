"""Who may open a socket, and whether they may still hold it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.http.cookie import parse_cookie
from django.http.request import split_domain_port, validate_host
from django.utils import timezone

from tenants import access
from tenants.models import Membership, User


@dataclass(frozen=True, eq=False)
class Pass:
    """A member, and the one credential by which they came in."""

    member: Membership
    token_digest: str = ""
    session_key: str = ""
    password_hash: str = ""
    proof: access.Proof = field(default_factory=access.Proof)


def _is_our_origin(origin: str, host: str) -> bool:
    if settings.PUBLIC_URL:
        return bool(origin == settings.PUBLIC_URL)
    return origin == f"http://{host}" and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def admit(slug: str, headers: dict[str, str]) -> Pass | None:
    """A page sends its cookie and an Origin. A program sends a token and, since no page can, no Origin."""
    if "origin" not in headers:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        member = access.member_for_token(token) if scheme.lower() == "bearer" else None
        return Pass(member, token_digest=access.digest_of(token)) if member and member.tenant.slug == slug else None
    if not _is_our_origin(headers["origin"], headers.get("host", "")):
        return None
    request = HttpRequest()
    session_key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    user = auth.get_user(request)
    proof = access.Proof.of(request.session)
    if isinstance(user, User) and (member := access.member_for_browser(user, proof, slug)):
        return Pass(member, session_key=request.session.session_key or "", password_hash=user.password, proof=proof)
    return None


def revoked(passes: Collection[Pass]) -> list[Pass]:
    """Asks the database afresh, so it does not matter by which route a right was taken away."""
    tokens = {each.token_digest for each in passes if each.token_digest}
    browsers = [each for each in passes if each.session_key]
    members = access.admitted_members()
    valid_tokens = set(members.filter(tokens__digest__in=tokens).values_list("tokens__digest", flat=True))
    present = members.filter(pk__in={each.member.pk for each in browsers}).select_related("user")
    doors = {door.member.pk: door for door in access.doors(present)}
    sessions = Session.objects.filter(pk__in={each.session_key for each in browsers}, expire_date__gt=timezone.now())
    valid_sessions = set(sessions.values_list("pk", flat=True))

    def still_opens(each: Pass) -> bool:
        door = doors.get(each.member.pk)
        if not (door and door.member.user and each.session_key in valid_sessions):
            return False
        return door.member.user.password == each.password_hash and door.opens(each.proof)

    return [each for each in passes if each.token_digest not in valid_tokens and not still_opens(each)]

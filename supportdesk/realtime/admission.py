"""Who may open a socket, and whether they may still hold it."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from importlib import import_module
from urllib.parse import parse_qsl

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models.expressions import RawSQL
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


def admit(slug: str, headers: dict[str, str], query: str) -> Pass | None:
    """A page names its member, since a tab that was left open must not ask as whoever has signed in since."""
    entry = _pass_for(slug, headers)
    named = dict(parse_qsl(query)).get("member")
    return entry if entry and named in (None, str(entry.member.pk)) else None


def _pass_for(slug: str, headers: dict[str, str]) -> Pass | None:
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


def _among(values: Collection[object]) -> RawSQL:
    """For `__in`, as one text: the ORM, or psycopg's arrays, would prepare each of thousands in Python."""
    if connection.vendor == "sqlite":
        listing = "SELECT value FROM json_each(%s)"
    else:
        listing = f"SELECT json_array_elements_text(%s)::{'bigint' if isinstance(next(iter(values)), int) else 'text'}"
    return RawSQL(listing, [json.dumps(list(values))])


def revoked(passes: Collection[Pass]) -> list[Pass]:
    """Asks the database afresh, so it does not matter by which route a right was taken away."""
    programs = [each for each in passes if each.token_digest]
    browsers = [each for each in passes if not each.token_digest]
    return (_revoked_programs(programs) if programs else []) + (_revoked_browsers(browsers) if browsers else [])


def _revoked_programs(passes: list[Pass]) -> list[Pass]:
    holders = access.token_holders().filter(tokens__digest__in=_among({each.token_digest for each in passes}))
    valid = set(holders.values_list("tokens__digest", flat=True))
    return [each for each in passes if each.token_digest not in valid]


def _revoked_browsers(passes: list[Pass]) -> list[Pass]:
    present = access.admitted_members().filter(pk__in=_among({each.member.pk for each in passes}))
    rows = access.with_ways_in(present).values_list("pk", "user__password", "needs_entra", "account")
    standing = {row[0]: row for row in rows}  # models would take ten times as long
    keys = _among({each.session_key for each in passes})
    sessions = set(Session.objects.filter(pk__in=keys, expire_date__gt=timezone.now()).values_list("pk", flat=True))

    def still_opens(each: Pass) -> bool:
        if not (each.session_key in sessions and (row := standing.get(each.member.pk))):
            return False
        _, password, needs_entra, account = row
        return password == each.password_hash and access.Door(each.member, not needs_entra, account).opens(each.proof)

    return [each for each in passes if not still_opens(each)]

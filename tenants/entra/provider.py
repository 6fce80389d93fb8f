"""The conversation with Microsoft: MSAL runs the code flow, and we check the token that it brings back."""

import logging
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit
from uuid import UUID

import jwt
import msal
from django.conf import settings
from django.db import close_old_connections
from django.utils.translation import gettext as _

from tenants.errors import Refused
from tenants.text import normal_email

log = logging.getLogger(__name__)

CLOCK_SKEW_SECONDS = 120
TIMEOUT_SECONDS = 10

_http_cache: dict[Any, Any] = {}  # holds the discovery document, which MSAL would otherwise fetch for each client


@dataclass(frozen=True)
class Person:
    """What a checked token says. Its `email` claim is left out, since anyone can put any address there."""

    directory_id: UUID
    object_id: UUID
    sign_in_name: str
    groups: frozenset[str] | None  # None: there were too many for the token
    app_roles: frozenset[str]
    sid: str = ""
    logout_hint: str = ""


def _client() -> Any:
    """A new one each time, so that nobody's tokens stay in its cache."""
    global _http_cache
    close_old_connections()  # the pool's connections must not wait for Microsoft
    cache = deepcopy(_http_cache)  # MSAL locks it per client, so clients on several threads cannot share one
    client = msal.ConfidentialClientApplication(
        settings.ENTRA_CLIENT_ID,
        client_credential=settings.ENTRA_CLIENT_SECRET,
        authority=settings.ENTRA_AUTHORITY,
        instance_discovery=False,
        azure_region=False,
        exclude_scopes=["offline_access"],
        http_cache=cache,
        timeout=TIMEOUT_SECONDS,
    )
    _http_cache = deepcopy(cache)
    return client


def _unreachable(error: Exception) -> Refused:
    log.error("entra not reached", exc_info=error)
    return Refused("unavailable", _("The desk could not reach Microsoft. Try again; if it lasts, tell the operator."))


def begin(redirect_uri: str, *, choose_account: bool) -> dict[str, Any]:
    """The flow to keep on the server. The browser goes to its `auth_uri`."""
    prompt = "select_account" if choose_account else None
    try:
        return dict(_client().initiate_auth_code_flow([], redirect_uri, prompt=prompt, response_mode="form_post"))
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreachable(error) from None


def finish(flow: dict[str, Any], answer: dict[str, str]) -> Person:
    if answer.get("error") == "access_denied":
        raise Refused("declined", _("The sign-in was cancelled, or your organisation has not approved this desk."))
    try:
        result = _client().acquire_token_by_auth_code_flow(flow, answer)
    except OSError as error:
        raise _unreachable(error) from None
    except (ValueError, RuntimeError) as error:  # a wrong state or nonce, or an answer that is no token
        raise _bad_token(error) from None
    if "id_token" not in result:
        codes = ", ".join(f"AADSTS{code}" for code in result.get("error_codes", ())) or result.get("error", "")
        message = _("Microsoft refused the sign-in (%(codes)s). Try again; if it lasts, tell the operator.")
        raise Refused("refused", message % {"codes": codes[:80]})
    return _checked(result["id_token"])


def _bad_token(error: Exception) -> Refused:
    log.error("entra token rejected", exc_info=error)
    return Refused("bad_token", _("Microsoft's answer was out of date or not meant for this desk. Try again."))


def _checked(id_token: str) -> Person:
    """MSAL checks none of this. The token came straight from the token endpoint, so TLS stands for its signature."""
    try:
        claims = jwt.decode(
            id_token,
            audience=settings.ENTRA_CLIENT_ID,
            leeway=CLOCK_SKEW_SECONDS,
            options={
                "verify_signature": False,
                "verify_aud": True,
                "strict_aud": True,
                "verify_exp": True,
                "verify_nbf": True,
                "require": ["aud", "exp", "iss", "tid", "oid"],
            },
        )
        directory_id, object_id = UUID(str(claims["tid"])), UUID(str(claims["oid"]))
        if claims["iss"] != f"https://{urlsplit(settings.ENTRA_AUTHORITY).netloc}/{directory_id}/v2.0":
            raise jwt.InvalidIssuerError
    except (jwt.InvalidTokenError, ValueError) as error:
        raise _bad_token(error) from None
    overage = "groups" in claims.get("_claim_names", ()) or claims.get("hasgroups")
    return Person(
        directory_id,
        object_id,
        sign_in_name=normal_email(claims.get("preferred_username", ""))[:254],
        groups=None if overage else frozenset(group.lower() for group in claims.get("groups", ())),
        app_roles=frozenset(role.lower() for role in claims.get("roles", ())),
        sid=claims.get("sid", ""),
        logout_hint=claims.get("login_hint", ""),
    )


def sign_out_address(return_to: str, logout_hint: str) -> str:
    query = {"client_id": settings.ENTRA_CLIENT_ID, "post_logout_redirect_uri": return_to, "logout_hint": logout_hint}
    return f"{settings.ENTRA_AUTHORITY}/oauth2/v2.0/logout?{urlencode({k: v for k, v in query.items() if v})}"

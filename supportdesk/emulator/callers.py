"""Who is calling: the gateway's checks on a request, and the ids that it gives the agent in their place."""

import re
import secrets
from dataclasses import dataclass

from starlette.requests import Request

from .errors import Refusal, invalid
from .files import name_for
from .switches import Switches

LEGACY_HEADERS = (
    "x-ms-user-isolation-key",
    "x-session-isolation-key",
    "x-agent-user-isolation-key",
    "x-agent-chat-isolation-key",
)
_IDENTITY = re.compile(r"[A-Za-z0-9._:@-]{1,256}")


@dataclass(frozen=True)
class Caller:
    user_id: str
    delegated: bool

    def new_call_id(self) -> str:
        return f"{secrets.token_hex(16)}.{self.user_id}"


def user_of_call(call_id: str) -> str:
    """A call id names its user for good, because a turn's last write comes after its HTTP reply has ended."""
    return call_id.partition(".")[2]


def identify(request: Request, switches: Switches) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Refusal(401, "unauthorized", "A bearer token is required.")
    if request.query_params.get("api-version") != "v1":
        raise invalid("The query parameter api-version must be v1.")
    for header in LEGACY_HEADERS:
        if header in request.headers:
            raise invalid(f"Protocol 2.0.0 has no {header} header. Send x-ms-user-identity.")
    identities = request.headers.getlist("x-ms-user-identity")
    if not identities:
        return Caller(name_for("the service itself"), delegated=False)  # no identity holds a space
    if not switches.impersonation:
        raise Refusal(
            403, "forbidden", "The caller may not delegate to another user: it lacks UserIdentityImpersonation."
        )
    if len(identities) > 1 or not _IDENTITY.fullmatch(identities[0]):
        raise invalid("x-ms-user-identity must be one value of 1 to 256 letters, digits and . _ : - @")
    return Caller(name_for(identities[0]), delegated=True)

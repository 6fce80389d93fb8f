from django.http import HttpRequest
from ninja.security import APIKeyCookie, HttpBearer

from tenants import access
from tenants.models import Membership, User


class MemberRequest(HttpRequest):
    auth: Membership


class Token(HttpBearer):
    """An API token, which stands for one membership."""

    def authenticate(self, request: HttpRequest, token: str) -> Membership | None:
        if not (member := access.member_for_token(token)):
            access.refuse_if_paused(token)
        return member


class SignedInPage(APIKeyCookie):
    """The desk's own pages: the session cookie, Django's CSRF header, and the tenant's slug in `X-Tenant`."""

    param_name = "sessionid"

    def __call__(self, request: HttpRequest) -> Membership | None:
        # Without this, a program with a bad token would be told about CSRF.
        return super().__call__(request) if "X-Tenant" in request.headers else None

    def authenticate(self, request: HttpRequest, key: str | None) -> Membership | None:
        if not isinstance(request.user, User):
            return None
        member = access.member_for_browser(request.user, access.Proof.of(request.session), request.headers["X-Tenant"])
        # A tab that was left open must not act as whoever signed in afterwards.
        return member if member and request.headers.get("X-Member", str(member.pk)) == str(member.pk) else None

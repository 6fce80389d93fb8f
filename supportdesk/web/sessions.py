from django.http import HttpRequest

from tenants import sessions
from tenants.models import Membership


def start_session(request: HttpRequest, member: Membership) -> None:
    """Sign in as a member's account, once something other than the sign-in form has vouched for them."""
    assert member.user  # given None, Django would keep whoever is signed in
    sessions.start_with_password(request, member.user)

from django.contrib import auth
from django.http import HttpRequest

from tenants.models import Membership


def start_session(request: HttpRequest, member: Membership) -> None:
    """Sign in as a member's account, once something other than the sign-in form has vouched for them."""
    assert member.user  # given None, Django would keep whoever is signed in
    auth.login(request, member.user, "tenants.backends.PasswordBackend")

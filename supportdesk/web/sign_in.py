"""Signing in with a password, and signing out."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from supportdesk.web.demo import picker_is_open
from supportdesk.web.entra.handover import hand_over
from tenants import sessions
from tenants.access import ENTRA_SESSION_KEY, door_for_user
from tenants.entra import provider
from tenants.links import absolute_url
from tenants.models import User

LONGEST_EMAIL = 254


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("That email and password do not match. Check both and try again.")
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Not an EmailField, because an operator may sign in by user name.
        hints = {"autofocus": True, "autocomplete": "username", "autocapitalize": "none", "inputmode": "email"}
        self.fields["username"] = forms.CharField(
            label=_("Email"), max_length=LONGEST_EMAIL, widget=forms.TextInput(hints)
        )


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "account/sign_in.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if picker_is_open(request) and "password" not in request.GET:  # demo members have no password
            return redirect(reverse("demo", query=request.GET))
        if "password" not in request.GET and self._tenant_wants_entra():
            return redirect(self.get_redirect_url())
        return super().get(request, *args, **kwargs)

    def _tenant_wants_entra(self) -> bool:
        """Then a password would not help, and the tenant's own page says what will."""
        steps, user = self.get_redirect_url().split("/"), self.request.user
        door = (
            door_for_user(user, steps[2]) if steps[:2] == ["", "t"] and steps[2:] and isinstance(user, User) else None
        )
        return bool(door and not door.takes_password)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(demo=picker_is_open(self.request), entra=settings.ENTRA_CLIENT_ID, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sessions.start_with_password(self.request, form.get_user())
        return redirect(self.get_success_url())


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    entra = request.session.get(ENTRA_SESSION_KEY)
    sessions.end(request)
    if not entra:
        return redirect("signed-out")
    address = provider.sign_out_address(absolute_url(reverse("signed-out")), entra["logout_hint"])
    return hand_over(request, address, signed_out=True)


@never_cache
@require_safe
def signed_out(request: HttpRequest) -> HttpResponse:
    """This page wipes the browser's drafts. The sign-in page must not, since an expired sign-in leads there too."""
    return redirect("home") if request.user.is_authenticated else render(request, "account/signed_out.html")

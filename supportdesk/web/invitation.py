"""The page behind an invitation link. Opening it changes nothing, since mail scanners open links too."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from supportdesk.web.errors import error_page
from supportdesk.web.sessions import start_session
from tenants import invitations
from tenants.errors import NotFound, Refused
from tenants.models import Membership, User


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Choose a password"),
        help_text=_("At least 10 characters. A few unrelated words work well."),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password", "autofocus": True}),
    )
    again = forms.CharField(
        label=_("Type it again"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ. Type both again."))
        return again


def _join(request: HttpRequest, secret: str, form: NewPasswordForm) -> Membership | None:
    if isinstance(request.user, User):
        # Only the account that the page named. Someone else may have signed in since it was shown.
        confirmed = request.POST.get("account") == str(request.user.pk)
        return invitations.claim(secret, request.user) if confirmed else None
    if not form.is_valid():
        return None
    member = invitations.claim_with_password(secret, form.cleaned_data["password"])
    start_session(request, member)
    return member


@never_cache
@sensitive_post_parameters()
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    form = NewPasswordForm(request.POST if "password" in request.POST else None)
    context: dict[str, Any] = {"form": form}
    try:
        context["invited"] = invitations.invited_member(secret)
        if member := _join(request, secret, form):
            return redirect("workspace", member.tenant.slug)
    except NotFound as missing:
        return error_page(404, str(_("This invitation no longer works")), missing.message)
    except Refused as refusal:
        context["refusal"] = refusal.message
    return render(request, "account/invitation.html", context)

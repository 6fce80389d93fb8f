from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tenants import throttle


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Choose a password"),
        help_text=_("At least 10 characters. A few unrelated words work well."),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("Type it again"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ. Type both again."))
        return again


class CurrentPasswordForm(forms.Form):
    """Shows that the account's owner is at the keyboard, and not someone who found it signed in."""

    current = forms.CharField(
        label=_("Current password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None, **options)
        self.request = request

    def clean_current(self) -> None:
        name = str(self.request.user)
        if not throttle.allows(self.request, name):
            raise forms.ValidationError(_("Too many wrong passwords. Wait a quarter of an hour, then try again."))
        if not self.request.user.check_password(self.cleaned_data["current"]):
            throttle.count(self.request, name)
            raise forms.ValidationError(_("That is not your current password."))


class ChangePasswordForm(CurrentPasswordForm, NewPasswordForm):
    field_order = ["current"]


class ForgottenForm(forms.Form):
    email = forms.EmailField(
        label=_("Email"), max_length=254, widget=forms.EmailInput({"autofocus": True, "autocomplete": "username"})
    )

"""A signed-in person's own account, which belongs to no one tenant."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from supportdesk.web.account.forms import ChangePasswordForm, ForgottenForm, NewPasswordForm
from supportdesk.web.errors import error_page, locked_out
from tenants import access, passwords, sessions, throttle
from tenants.entra.accounts import account_of
from tenants.entra.models import TrustedDirectory
from tenants.errors import NotFound
from tenants.models import User
from tenants.scope import across_tenants


class SignedInRequest(HttpRequest):
    user: User


@never_cache
@login_required
@require_safe
def account(request: SignedInRequest) -> HttpResponse:
    members = list(access.memberships_of(request.user))
    with across_tenants():
        trusted = TrustedDirectory.objects.filter(tenant__in=[member.tenant_id for member in members]).exists()
    context = {
        "members": members,
        "microsoft": account_of(request.user),
        "can_link": settings.ENTRA_CLIENT_ID and trusted and not request.user.is_staff,
    }
    return render(request, "account/account.html", context)


@never_cache
@login_required
@sensitive_post_parameters()
def change_password(request: SignedInRequest) -> HttpResponse:
    if not request.user.has_usable_password():
        return redirect("account")
    form = ChangePasswordForm(request)
    if not form.is_valid():
        return render(request, "account/change_password.html", {"form": form})
    passwords.change_password(request.user, form.cleaned_data["password"])
    sessions.keep_after_password_change(request, request.user)
    messages.success(request, _("Your password is changed, and your other browsers are signed out."))
    return redirect("account")


@never_cache
def forgotten_password(request: HttpRequest) -> HttpResponse:
    """Answers alike whether or not the address has an account."""
    form = ForgottenForm(request.POST if request.method == "POST" else None)
    if sent := settings.EMAIL_ENABLED and form.is_valid():
        email = form.cleaned_data["email"]
        if not throttle.allows(request, email, throttle.RESET):
            return locked_out(request)
        throttle.count(request, email, throttle.RESET)
        passwords.mail_reset_links(email)
    return render(request, "account/forgotten.html", {"form": form, "by_email": settings.EMAIL_ENABLED, "sent": sent})


@never_cache
@sensitive_post_parameters()
def reset_password(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link changes nothing, since mail scanners open links too."""
    form = NewPasswordForm(request.POST if request.method == "POST" else None)
    try:
        owner = passwords.user_to_reset(secret)
        if not form.is_valid():
            return render(request, "account/reset_password.html", {"form": form, "owner": owner})
        owner = passwords.reset_password(secret, form.cleaned_data["password"])
    except NotFound as missing:
        return error_page(404, _("This link no longer works"), missing.message)
    sessions.end(request)
    sessions.start_with_password(request, owner)
    return redirect("home")

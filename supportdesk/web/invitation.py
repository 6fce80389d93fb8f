"""The page behind an invitation link. Opening it changes nothing, since mail scanners open links too."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from supportdesk.web.account.forms import NewPasswordForm
from supportdesk.web.entra.flow import begin_trip
from supportdesk.web.entra.handover import hand_over
from supportdesk.web.errors import error_page
from supportdesk.web.sessions import start_session
from tenants import invitations, sessions, throttle
from tenants.access import Proof
from tenants.entra.models import EntraAccount, Requirement, TrustedDirectory
from tenants.errors import NotFound, Refused
from tenants.models import Membership, User
from tenants.scope import tenant_scope


def _ways_in(request: HttpRequest, invited: Membership) -> dict[str, bool]:
    proof = Proof.of(request.session)
    with tenant_scope(invited.tenant_id):
        trusted = TrustedDirectory.objects.values("directory_id")
        vouched = EntraAccount.objects.filter(pk=proof.entra_account or 0, directory_id__in=trusted)
        return {
            "by_entra": bool(settings.ENTRA_CLIENT_ID) and trusted.exists(),
            "by_password": not Requirement.objects.exists(),
            "by_this_account": proof.password or vouched.exists(),
        }


def _join_with_password(request: HttpRequest, secret: str, invited: Membership, password: str) -> Membership:
    """The password is also tried on the accounts under this email, so it counts as a guess at them."""
    namesakes = set(User.objects.filter(email=invited.email).values_list("pk", flat=True))
    if namesakes and not throttle.allows(request, invited.email):
        raise Refused("throttled", _("Too many wrong passwords. Wait a quarter of an hour, then try again."))
    member = invitations.claim_with_password(secret, password)
    if namesakes and member.user_id not in namesakes:
        throttle.count(request, invited.email)
    start_session(request, member)
    return member


@never_cache
@sensitive_post_parameters()
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    form = NewPasswordForm(request.POST if "password" in request.POST else None)
    context: dict[str, Any] = {"form": form}
    try:
        invited = invitations.invited_member(secret)
        ways = _ways_in(request, invited)
        context |= {"invited": invited, **ways}
        if ways["by_entra"] and "microsoft" in request.POST:
            return hand_over(request, begin_trip(request, choose_account=True, invitation=secret))
        if isinstance(request.user, User):
            # Only the account that the page named. Someone else may have signed in since it was shown.
            if ways["by_this_account"] and request.POST.get("account") == str(request.user.pk):
                sessions.extend_to(request, member := invitations.claim(secret, request.user))
                return redirect("workspace", member.tenant.slug)
        elif ways["by_password"] and form.is_valid():
            member = _join_with_password(request, secret, invited, form.cleaned_data["password"])
            return redirect("workspace", member.tenant.slug)
    except NotFound as missing:
        return error_page(404, _("This invitation no longer works"), missing.message)
    except Refused as refusal:
        context["refusal"] = refusal.message
    return render(request, "account/invitation.html", context)

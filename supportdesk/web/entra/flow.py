"""The browser's round trip to Microsoft."""

import json
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from supportdesk.web.account.forms import CurrentPasswordForm
from supportdesk.web.account.pages import SignedInRequest
from supportdesk.web.entra.handover import hand_over
from supportdesk.web.responses import refusal_on
from tenants import sessions
from tenants.entra import accounts, provider
from tenants.errors import Refused
from tenants.links import absolute_url
from tenants.models import User

TRIPS = "entra_trips"  # in the session, by state
TRIP_SECONDS = 15 * 60
TRIPS_AT_ONCE = 5
ANSWER_COOKIE = "entra_answer"
ANSWER_SECONDS = 60

View = Callable[..., HttpResponse]


def entra_step(view: View) -> View:
    """Exists only where Entra is set up, and shows a refusal as a page."""

    @never_cache
    @wraps(view)
    def step(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not settings.ENTRA_CLIENT_ID:
            raise Http404
        try:
            return view(request, **arguments)
        except Refused as refusal:
            return refused(request, refusal)

    return step


def refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    status = 503 if refusal.code == "unavailable" else 403
    return render(request, "entra/refused.html", {"reason": refusal.message}, status=status)


def begin_trip(request: HttpRequest, *, choose_account: bool, **purpose: object) -> str:
    """Returns the address at Microsoft. `purpose` is an `invitation` to claim or the user to `link`."""
    flow = provider.begin(absolute_url(reverse("entra-callback")), choose_account=choose_account)
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    trip = {"flow": flow, "next": wanted if is_ours else "", "until": time.time() + TRIP_SECONDS, **purpose}
    trips = [*request.session.get(TRIPS, {}).items(), (flow["state"], trip)]
    request.session[TRIPS] = dict(trips[-TRIPS_AT_ONCE:])
    if not request.user.is_authenticated:
        request.session.set_expiry(TRIP_SECONDS)
    return str(flow["auth_uri"])


@entra_step
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    return HttpResponseRedirect(begin_trip(request, choose_account="choose" in request.GET))


@entra_step
@login_required
@sensitive_post_parameters()
def link(request: SignedInRequest) -> HttpResponse:
    form = CurrentPasswordForm(request)
    if not form.is_valid():
        return render(request, "entra/link.html", {"form": form})
    return hand_over(request, begin_trip(request, choose_account=True, link=request.user.pk))


@never_cache
@login_required
@sensitive_post_parameters()
def unlink(request: SignedInRequest) -> HttpResponse:
    if not (account := accounts.account_of(request.user)):
        return redirect("account")
    form = CurrentPasswordForm(request)
    if form.is_valid():
        with refusal_on(form):
            accounts.unlink(account, by_themselves=True)
            sessions.start_with_password(request, request.user)
            messages.success(request, _("Your Microsoft account is unlinked."))
            return redirect("account")
    return render(request, "entra/unlink.html", {"form": form, "microsoft": account})


@csrf_exempt
@entra_step
@require_POST
def callback(request: HttpRequest) -> HttpResponse:
    """Microsoft posts here from its own site, so the SameSite session cookie is missing. The next GET has it.

    The answer crosses over in a cookie, which keeps the code out of addresses and logs. It is worth nothing in a
    browser whose session does not hold its state.
    """
    answer = {name: request.POST[name] for name in ("state", "code", "error") if name in request.POST}
    response = HttpResponseRedirect(reverse("entra-finish"), status=303)
    response.set_signed_cookie(
        ANSWER_COOKIE,
        json.dumps(answer),
        max_age=ANSWER_SECONDS,
        path=reverse("entra-finish"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@entra_step
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    answer = json.loads(request.get_signed_cookie(ANSWER_COOKIE, "", max_age=ANSWER_SECONDS) or "{}")
    trips = request.session.get(TRIPS, {})
    if trip := trips.pop(answer.get("state"), None):
        request.session[TRIPS] = trips
    if not trip and not answer and request.user.is_authenticated:  # a reload, or Back
        return redirect("home")
    if not trip or trip["until"] < time.time() or trip.get("link", request.user.pk) != request.user.pk:
        raise Refused("expired", _("That sign-in took too long, or began in another browser. Start again."))

    person = provider.finish(trip["flow"], answer)
    if "link" in trip and isinstance(request.user, User):
        accounts.link(request.user, person)
    arrival = accounts.sign_in(person, trip.get("invitation", ""))
    sessions.start_with_entra(request, arrival.account, person)

    usual = reverse("account" if "link" in trip else "home")
    onward = reverse("workspace", args=[arrival.invited.tenant.slug]) if arrival.invited else trip["next"] or usual
    response = (
        render(request, "entra/notices.html", {"notices": arrival.notices, "onward": onward})
        if arrival.notices
        else HttpResponseRedirect(onward)
    )
    response.delete_cookie(ANSWER_COOKIE, reverse("entra-finish"), samesite="Lax")
    return response


@entra_step
@require_GET
def front_channel_sign_out(request: HttpRequest) -> HttpResponse:
    """Microsoft loads this in a hidden frame, with the `sid` that only it and this desk know."""
    if sid := request.GET.get("sid"):
        sessions.end_microsoft_session(sid)
    return HttpResponse()

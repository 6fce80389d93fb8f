"""The demo's member picker, which signs in with no password."""

from ipaddress import ip_address

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from supportdesk.operations.demo.seed import seeded_members
from supportdesk.web.sessions import start_session

PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")


def picker_is_open(request: HttpRequest) -> bool:
    """Only to someone at this machine. A tunnel or proxy also connects from loopback, but adds its headers."""
    if not settings.DEMO or any(name.lower().startswith(PROXY_HEADERS) for name in request.headers):
        return False
    address = request.META.get("REMOTE_ADDR")
    return bool(address and ip_address(address).is_loopback)


@never_cache
def picker(request: HttpRequest) -> HttpResponse:
    if not picker_is_open(request):
        raise Http404
    members = {str(member.pk): member for member in seeded_members() if member.user}
    if request.method != "POST":
        return render(request, "account/demo.html", {"members": members.values(), "next": request.GET.get("next", "")})
    if not (member := members.get(request.POST.get("member", ""))):
        raise Http404
    start_session(request, member)
    workspace, wanted = reverse("workspace", args=[member.tenant.slug]), request.POST.get("next", "")
    return redirect(
        wanted if wanted.startswith(workspace) and url_has_allowed_host_and_scheme(wanted, None) else workspace
    )

"""Limits on guessing, counted by django-axes in the database that all servers share."""

from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from axes.handlers.database import AxesDatabaseHandler
from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Q, Sum
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tenants.text import normal_email

PASSWORD, RESET = "password", "reset"
FROM_ANYWHERE = {PASSWORD: 100, RESET: 5}  # for one name
FOR_ANY_NAME = 500  # from one address

Credentials = dict[str, str] | None


def client_address(request: HttpRequest) -> str | None:
    """Each of our proxies appends to X-Forwarded-For. Whatever stands before that is the client's own claim."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    text = forwarded[-settings.PROXIES].strip() if 0 < settings.PROXIES <= len(forwarded) else ""
    if text.startswith("[") or text.count(":") == 1:  # Azure's gateways add the port
        text = text.removeprefix("[").partition("]" if "]" in text else ":")[0]
    for candidate in (text, request.META.get("REMOTE_ADDR", "")):
        try:
            address = ip_address(candidate)
        except ValueError:
            continue
        if isinstance(address, IPv6Address):  # one subscriber holds a whole /64
            return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False).network_address)
        return str(address)
    return None


def counted_name(request: HttpRequest, credentials: Credentials) -> str:
    """A keyed hash, since people type passwords as names, and an erased member's email must not linger."""
    given = credentials or {}
    name = normal_email(given.get("username") or request.POST.get("username", ""))
    return f"{given.get('purpose', PASSWORD)}:{salted_hmac('throttle', name, algorithm='sha256').hexdigest()}"


def _cut_off() -> Q:
    return Q(attempt_time__lt=timezone.now() - timedelta(hours=settings.AXES_COOLOFF_TIME))


class Handler(AxesDatabaseHandler):
    """Axes has one limit, which we use for a name at an address. This adds wider ones for each of the two alone."""

    def get_failures(self, request: HttpRequest, credentials: Credentials = None) -> int:
        name = counted_name(request, credentials)
        same_name, same_address = Q(username=name), Q(ip_address=client_address(request))
        counts = (
            AccessAttempt.objects.filter(same_name | same_address)
            .exclude(_cut_off())
            .aggregate(
                both=Sum("failures_since_start", filter=same_name & same_address, default=0),
                name=Sum("failures_since_start", filter=same_name, default=0),
                address=Sum("failures_since_start", filter=same_address, default=0),
            )
        )
        spent = counts["name"] >= FROM_ANYWHERE[name.partition(":")[0]] or counts["address"] >= FOR_ANY_NAME
        return int(settings.AXES_FAILURE_LIMIT if spent else counts["both"])


def allows(request: HttpRequest, name: str, purpose: str = PASSWORD) -> bool:
    return bool(AxesProxyHandler.is_allowed(request, {"username": name, "purpose": purpose}))


def count(request: HttpRequest, name: str, purpose: str = PASSWORD) -> None:
    """Count an attempt that did not pass through `authenticate`. It is the next one that may be refused."""
    AxesProxyHandler.user_login_failed(None, {"username": name, "purpose": purpose}, request)
    request.axes_locked_out = False  # type: ignore[attr-defined]


def forget_old_attempts() -> None:
    AccessAttempt.objects.filter(_cut_off()).delete()

"""The design system's template tags. They are built in, so no template loads them."""

import re
import zlib
from functools import cache

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from tenants.access import admitted_members
from tenants.models import Membership, Tenant, User

register = template.Library()

HUES = 8  # as in base.css
TONE_ICONS = {"good": "circle-check", "warn": "triangle-alert", "bad": "circle-alert"}
MESSAGE_TONES = {"success": "good", "warning": "warn", "error": "bad"}


@cache
def _shapes() -> dict[str, str]:
    sprite = (settings.PACKAGE_DIR / "static/vendor/lucide/sprite.svg").read_text()
    return dict(re.findall(r'<symbol id="([\w-]+)"[^>]*>(.*?)</symbol>', sprite))


@register.simple_tag
def icon(name: str) -> SafeString:
    """Drawn in place, which costs no request and cannot flicker."""
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{}</svg>', mark_safe(_shapes()[name]))


@register.simple_tag
def tenant_mark(tenant: Tenant) -> SafeString:
    hue = zlib.crc32(tenant.slug.encode()) % HUES
    return format_html('<span class="tenant-mark hue-{}" aria-hidden="true">{}</span>', hue, tenant.name[:1].upper())


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, url_name: str, symbol: str, label: str, exact: bool = False) -> SafeString:
    """A sidebar link to a page of this tenant. It is current on that page and, unless `exact`, on those below it."""
    request = context["request"]
    url = reverse(url_name, args=[request.member.tenant.slug])
    is_current = request.path == url if exact else request.path.startswith(url)
    current = mark_safe(' aria-current="page"' if is_current else "")
    return format_html('<a class="nav-link" href="{}"{}>{}{}</a>', url, current, icon(symbol), label)


@register.inclusion_tag("ui/notice.html")
def notice(text: object, tone: str = "") -> dict[str, object]:
    tone = MESSAGE_TONES.get(tone, tone)
    role = "alert" if tone == "bad" else "status"
    return {"text": text, "tone": tone, "role": role, "symbol": TONE_ICONS.get(tone, "info")}


@register.simple_tag
def owner_key(user: User) -> str:
    """Names a person in the browser's storage. Unlike an id, it differs between installations at one address."""
    return salted_hmac("browser storage", user.username, algorithm="sha256").hexdigest()[:16]


@register.filter
def has_other_tenants(member: Membership) -> bool:
    return admitted_members().filter(user=member.user_id).exclude(pk=member.pk).exists()

"""The agent's workspace. The page is a frame that static/js/workspace/ fills from the API and the socket."""

from functools import cache

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from supportdesk.chat import limits, wording
from supportdesk.web.doorway import TenantRequest, member_page

SHARED_MODULES = ["js/clipboard.js", "js/csrf.js", "js/keys.js", "js/owner.js"]


@cache
def _modules() -> list[str]:
    """Named in the page, so that the browser fetches them together instead of import by import."""
    static = settings.PACKAGE_DIR / "static"
    return [*SHARED_MODULES, *sorted(f"js/workspace/{path.name}" for path in static.glob("js/workspace/*.js"))]


@member_page
@require_safe
def workspace(request: TenantRequest, conversation: int | None = None) -> HttpResponse:
    """The same for any `conversation`: the API decides whether it is this member's."""
    tenant = request.member.tenant
    config = {
        "tenant": tenant.slug,
        "tenantName": tenant.name,
        "member": request.member.pk,
        "home": reverse("workspace", args=[tenant.slug]),
        "signIn": reverse("sign-in"),
        "questionCharacters": limits.QUESTION_CHARACTERS,
        "wording": wording.catalog(),
    }
    return render(request, "workspace/page.html", {"config": config, "modules": _modules()})

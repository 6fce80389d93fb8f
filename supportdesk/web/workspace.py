"""The agent's workspace. The page is a frame that static/js/workspace/ fills from the API and the socket."""

from dataclasses import asdict
from functools import cache

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import get_language_info
from django.views.decorators.http import require_safe

from supportdesk.chat import limits, prompts, tickets, wording
from supportdesk.operations.demo.library import suggested_questions
from supportdesk.web.doorway import TenantRequest, member_page
from tenants.access import memberships_of

SHARED_MODULES = ["js/clipboard.js", "js/csrf.js", "js/keys.js", "js/owner.js"]
SCRIPTS_ICONS = (
    *("archive", "archive-restore", "arrow-down", "arrow-right", "arrow-up", "book-open", "building", "command"),
    *("copy", "download", "ellipsis", "external-link", "flag", "forward", "inbox", "keyboard", "languages"),
    *("list-checks", "log-out", "message-square", "monitor", "moon", "pencil", "rotate-ccw", "search", "settings"),
    *("square", "square-pen", "sun", "thumbs-down", "thumbs-up", "ticket", "trash", "user", "zap"),
)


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
        "actions": [asdict(prompt) for prompt in prompts.for_member(request.member)],
        "helpdesk": tickets.url_pattern(tenant.pk).partition(tickets.PLACEHOLDER)[0],
        "otherTenants": [
            {"name": each.tenant.name, "url": reverse("workspace", args=[each.tenant.slug])}
            for each in memberships_of(request.user)
            if each.tenant_id != tenant.pk
        ],
        "languages": [{"code": code, "name": get_language_info(code)["name_local"]} for code, _ in settings.LANGUAGES],
    }
    context = {
        "config": config,
        "modules": _modules(),
        "icons": SCRIPTS_ICONS,
        "limits": limits,
        "suggestions": suggested_questions(tenant),
    }
    return render(request, "workspace/page.html", context)

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from supportdesk.knowledge.search import find_passages
from supportdesk.web.doorway import TenantRequest, admin_page
from tenants.text import storable

RUNNERS_UP = 5


@admin_page
@require_http_methods(["GET", "POST"])
def try_question(request: TenantRequest) -> HttpResponse:
    """Posted, because a pasted ticket belongs in no address bar or proxy log."""
    question, before = (storable(request.POST.get(name, "")).strip() for name in ("question", "before"))
    found = find_passages(request.member.tenant_id, question, [before] if before else []) if question else []
    sent, others = [each for each in found if each.sent], [each for each in found if not each.sent]
    context = {"question": question, "before": before, "sent": sent, "others": others[:RUNNERS_UP]}
    return render(request, "knowledge/try.html", context)

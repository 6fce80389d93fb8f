"""Answers that several of these pages give."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header

from supportdesk.web.doorway import TenantRequest
from supportdesk.web.responses import go_to


def csv_headers(request: TenantRequest, what: str) -> dict[str, Any]:
    name = f"{request.member.tenant.slug}-{what}-{timezone.localdate()}.csv"
    return {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": content_disposition_header(True, name)}


def leave_console(request: TenantRequest) -> HttpResponse:
    """For an admin who has just given up their own rights."""
    request.member.refresh_from_db(fields=["active"])
    return go_to(request, "workspace") if request.member.active else redirect("home")

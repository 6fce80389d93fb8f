"""What these pages share: where a refusal is shown, and how a file is handed over."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header

from supportdesk.web.doorway import TenantRequest
from tenants.errors import Refused


@contextmanager
def refusal_on(form: forms.Form, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        form.add_error(field, refusal.message)


@contextmanager
def refusal_as_message(request: TenantRequest) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        messages.error(request, refusal.message)


def go_to(request: TenantRequest, url_name: str, *args: Any) -> HttpResponse:
    return redirect(url_name, request.member.tenant.slug, *args)


def csv_headers(request: TenantRequest, what: str) -> dict[str, Any]:
    name = f"{request.member.tenant.slug}-{what}-{timezone.localdate()}.csv"
    return {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": content_disposition_header(True, name)}


def leave_console(request: TenantRequest) -> HttpResponse:
    """For an admin who has just given up their own rights."""
    request.member.refresh_from_db(fields=["active"])
    return go_to(request, "workspace") if request.member.active else redirect("home")

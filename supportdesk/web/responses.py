"""What the pages share: where a refusal is shown, and the way to another page of the same tenant."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from supportdesk.web.doorway import TenantRequest
from tenants.errors import Refused


@contextmanager
def refusal_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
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

from collections.abc import AsyncIterator, Iterator
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from supportdesk.operations.background import on_a_thread
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.people import audit_entries
from supportdesk.web.people.responses import csv_headers
from tenants import audit, spreadsheet
from tenants.models import AuditEntry, Membership
from tenants.text import normal_email

PAGE_SIZE = 50
COLUMNS = ["time", "by", "via", "action", "description", "member", "details"]


def _day(label: Any) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class MemberField(forms.CharField):
    def __init__(self, label: Any) -> None:
        super().__init__(label=label, required=False, widget=forms.TextInput({"placeholder": _("Email")}))

    def clean(self, value: Any) -> Membership | None:
        """The start of an address is enough, if only one member's begins so."""
        if not (typed := normal_email(super().clean(value))):
            return None
        found = list(Membership.objects.filter(email__startswith=typed).order_by("email")[:2])
        if len(found) == 1 or (found and found[0].email == typed):
            return found[0]
        raise forms.ValidationError(_("Several members match. Type more.") if found else _("No member has that email."))


def _actions() -> list[tuple[str, str]]:
    named = [(code, audit.sentence(code, gettext("a member"), "…")) for code in list(audit_entries.all_actions())]
    return [("", gettext("Any")), *sorted(named, key=lambda each: each[1])]


class AuditFilter(forms.Form):
    action = forms.ChoiceField(label=_("Action"), required=False, choices=_actions)
    actor = MemberField(_("By"))
    member = MemberField(_("About"))
    via = forms.ChoiceField(label=_("Through"), required=False, choices=[("", _("Any")), *audit.Via.choices])
    first = _day(_("First day"))
    last = _day(_("Last day"))
    before = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1, widget=forms.HiddenInput)

    def clean(self) -> None:
        if (self.cleaned_data.get("first") or date.min) > (self.cleaned_data.get("last") or date.max):
            self.add_error("last", gettext("The last day comes before the first."))

    def entries(self) -> QuerySet[AuditEntry]:
        chosen = self.cleaned_data
        conditions = {name: chosen[name] for name in ("action", "actor", "member", "via") if chosen[name]}
        if chosen["first"]:
            conditions["at__gte"] = datetime.combine(chosen["first"], time.min, UTC)
        if chosen["last"]:
            conditions["at__lte"] = datetime.combine(chosen["last"], time.max, UTC)
        return AuditEntry.objects.filter(**conditions)


def _show(request: TenantRequest, form: AuditFilter) -> HttpResponse:
    lines = []
    if form.is_valid():
        before = AuditEntry.objects.filter(pk=form.cleaned_data["before"] or 0).values_list("at", "pk").first()
        lines = audit_entries.newest(form.entries(), PAGE_SIZE + 1, before)
    older = lines[PAGE_SIZE - 1].pk if len(lines) > PAGE_SIZE else None
    context = {"form": form, "lines": lines[:PAGE_SIZE], "older": older}
    return render(request, "people/audit.html", context, status=400 if form.errors else 200)


@admin_page
@require_safe
def page(request: TenantRequest) -> HttpResponse:
    return _show(request, AuditFilter(request.GET))


@admin_page
@require_safe
def export(request: TenantRequest) -> HttpResponseBase:
    form = AuditFilter(request.GET)
    if not form.is_valid():
        return _show(request, form)
    # The query takes its tenant from the scope now, and runs after the view has left it.
    lines = audit_entries.every_line(form.entries())
    rows = ((line.at.isoformat(timespec="seconds"), *line[2:]) for line in lines)
    chunks = _in_chunks(spreadsheet.export(COLUMNS, rows), translation.get_language())
    return StreamingHttpResponse(chunks, headers=csv_headers(request, "audit-log"))


async def _in_chunks(lines: Iterator[bytes], language: str | None) -> AsyncIterator[bytes]:
    """Under ASGI, Django reads a plain iterator to its end before it sends anything."""

    def take() -> bytes:
        with translation.override(language):
            return b"".join(islice(lines, audit_entries.BATCH))

    while chunk := await on_a_thread(take):
        yield chunk

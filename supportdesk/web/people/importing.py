"""Import from a CSV file. The preview carries its rows back in a signed field, so the server keeps no copy."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.people.pool_moves import Routes
from supportdesk.web.people.responses import leave_console
from supportdesk.web.responses import go_to, refusal_as_message
from tenants import members_file, roster
from tenants.errors import Refused
from tenants.models import Membership, Role
from tenants.roster import Change, Wanted

PREVIEW_LASTS = timedelta(hours=1)
ROWS_SHOWN = 200


class UploadForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("CSV file"), allow_empty_file=True, widget=forms.FileInput({"accept": ".csv,.tsv,.txt"})
    )


def _salt(request: TenantRequest) -> str:
    return f"import of members by {request.member.pk}"


@admin_page
def upload(request: TenantRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    problems: list[str] = []
    if form.is_valid():
        reading = members_file.read(form.cleaned_data["file"])
        if not (problems := reading.problems):
            try:
                return _preview(request, reading.wanted, reading=reading)
            except Refused as refusal:
                problems = [refusal.message]
    context = {
        "form": form,
        "problems": problems,
        "maybe_more": len(problems) == members_file.MOST_PROBLEMS,
        "most_rows": members_file.MOST_ROWS,
        "most_megabytes": members_file.MOST_BYTES // 10**6,
    }
    return render(request, "people/import.html", context)


def _preview(request: TenantRequest, wanted: list[Wanted], **more: Any) -> HttpResponse:
    plan = roster.preview(request.member.tenant_id, wanted, create_teams=True)
    changed = [(each.before, each.after) for each in plan.changes if each.before]
    teams = ((before.team, after.team) for before, after in changed if before.active and after.active)
    context = {
        "plan": plan,
        "added": len(plan.changes) - len(changed),
        "changed": len(changed),
        "deactivated": sum(before.active and not after.active for before, after in changed),
        "new_admins": sum(map(_makes_admin, plan.changes)),
        "moves": " ".join(Routes(request.member.tenant_id).warnings(teams)),
        "rows": list(_rows(sorted(plan.changes, key=_weight)[:ROWS_SHOWN])),
        "signed": signing.dumps([plan.fingerprint, wanted], salt=_salt(request), compress=True),
    }
    return render(request, "people/preview.html", context | more)


def _makes_admin(change: Change) -> bool:
    return change.after.is_admin and not (change.before and change.before.is_admin)


def _weight(change: Change) -> tuple[bool, bool, bool]:
    """What deserves a second look comes first."""
    return not _makes_admin(change), not change.before, change.after.active


def _rows(changes: list[Change]) -> Iterator[dict[str, Any]]:
    def in_words(standing: roster.Standing) -> list[object]:
        active = _("Active") if standing.active else _("Deactivated")
        return [Role(standing.role).label, standing.team or _("No team"), active]

    for each in changes:
        cells = zip(in_words(each.before or each.after), in_words(each.after), strict=True)
        yield {"email": each.email, "is_new": not each.before, "cells": list(cells)}


@admin_page
@require_POST
def confirm(request: TenantRequest) -> HttpResponse:
    try:
        agreed, rows = signing.loads(request.POST.get("signed", ""), salt=_salt(request), max_age=PREVIEW_LASTS)
    except signing.BadSignature:
        messages.error(request, _("That preview has expired, so nothing was imported. Choose the file again."))
        return go_to(request, "members-import")
    wanted = [Wanted(*row) for row in rows]
    with refusal_as_message(request):
        try:
            plan = roster.set_members(request.member.tenant_id, wanted, create_teams=True, agreed=agreed)
        except Refused as refusal:
            if refusal.code != "stale":
                raise
            return _preview(request, wanted, stale=refusal.message)
        if not Membership.objects.filter(pk=request.member.pk, active=True, role=Role.ADMIN).exists():
            return leave_console(request)
        added = sum(not each.before for each in plan.changes)
        counts = {"added": added, "changed": len(plan.changes) - added}
        messages.success(request, _("Imported. Members added: %(added)d. Members changed: %(changed)d.") % counts)
        return go_to(request, "members")
    return go_to(request, "members-import")

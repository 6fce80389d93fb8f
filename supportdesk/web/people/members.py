"""The list of members, and one member's page."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.people import inviting
from supportdesk.web.people.forms import MemberFilter, NewMemberForm, StandingForm
from supportdesk.web.people.pool_moves import Routes
from supportdesk.web.people.responses import csv_headers, leave_console
from supportdesk.web.responses import go_to, refusal_as_message, refusal_on
from tenants import members, members_file
from tenants.entra.models import MappedMember
from tenants.models import Membership

PAGE_SIZE = 50


def _as_shown(found: QuerySet[Membership]) -> QuerySet[Membership]:
    return found.select_related("team").annotate(
        invited_until=F("invitation__expires_at"), account_active=F("user__is_active")
    )


@admin_page
@require_safe
def listing(request: TenantRequest) -> HttpResponse:
    form = MemberFilter(request.GET)
    page = Paginator(_as_shown(form.members()), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "now": timezone.now(), "uninvited": inviting.waiting().count()}
    return render(request, "people/members.html", context)


@admin_page
@require_safe
def export(request: TenantRequest) -> HttpResponse:
    lines = members_file.write(MemberFilter(request.GET).members())
    return HttpResponse(lines, headers=csv_headers(request, "members"))


@admin_page
def add(request: TenantRequest) -> HttpResponse:
    form = NewMemberForm(request.POST if request.method == "POST" else None)
    if settings.EMAIL_ENABLED:
        form.fields["send"] = forms.BooleanField(label=_("Email them the invitation"), required=False, initial=True)
    if form.is_valid():
        with refusal_on(form, "email"):
            values = form.cleaned_data
            member = members.add_member(request.member.tenant_id, values["email"], values["role"], values["team"])
            return inviting.show_link(request, member, send=values.get("send", False))
    return render(request, "people/new_member.html", {"form": form})


@admin_page
def edit(request: TenantRequest, pk: int) -> HttpResponse:
    mapped = Exists(MappedMember.objects.filter(member=OuterRef("pk")))
    member = get_object_or_404(_as_shown(Membership.objects.annotate(mapped=mapped)), pk=pk)
    form = StandingForm(
        request.POST if request.method == "POST" else None, initial={"role": member.role, "team": member.team_id}
    )
    routes, old_team, moves = Routes(member.tenant_id), member.team.name if member.team else None, ""
    if form.is_valid():
        team = form.cleaned_data["team"]
        moves = " ".join(routes.warnings([(old_team, team.name if team else None)] if member.active else []))
        if not moves or request.POST.get("agreed") == moves:
            with refusal_on(form):
                members.change_member(changed := Membership.objects.get(pk=pk), **form.cleaned_data)
                return _done(request, changed, _("Saved."))
    context = {
        "person": member,
        "form": form,
        "moves": moves,
        "pool": routes.pool_of(old_team),
        "tokens": member.tokens.count(),
        "can_invite": inviting.invitable().filter(pk=pk).exists(),
        "email_enabled": settings.EMAIL_ENABLED,
        "now": timezone.now(),
    }
    return render(request, "people/member.html", context)


@admin_page
@require_POST
def set_active(request: TenantRequest, pk: int, active: bool) -> HttpResponse:
    member = get_object_or_404(Membership.objects.all(), pk=pk)
    with refusal_as_message(request):
        members.change_member(member, active=active)
        said = _("%(email)s is active again.") if active else _("%(email)s is deactivated.")
        return _done(request, member, said % {"email": member.email})
    return go_to(request, "member", pk)


def _done(request: TenantRequest, member: Membership, message: str) -> HttpResponse:
    if member == request.member and not (member.active and member.is_admin):
        return leave_console(request)
    messages.success(request, message)
    return go_to(request, "member", member.pk)

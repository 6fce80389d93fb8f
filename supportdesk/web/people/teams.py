from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.people.forms import TeamForm
from supportdesk.web.people.pool_moves import Routes
from supportdesk.web.responses import go_to, refusal_as_message, refusal_on
from tenants import teams
from tenants.models import Team


@admin_page
def listing(request: TenantRequest) -> HttpResponse:
    form = TeamForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form, "name"):
            team = teams.create_team(request.member.tenant_id, form.cleaned_data["name"])
            messages.success(request, _("Created the team %(name)s.") % {"name": team.name})
            return go_to(request, "teams")
    routes = Routes(request.member.tenant_id)
    counted = Team.objects.annotate(size=Count("members", filter=Q(members__active=True))).order_by("name")
    rows = [(team, routes.pool_of(team.name)) for team in counted]
    return render(request, "people/teams.html", {"form": form, "rows": rows})


@admin_page
def edit(request: TenantRequest, pk: int) -> HttpResponse:
    team = get_object_or_404(Team.objects.all(), pk=pk)
    form = TeamForm(request.POST if request.method == "POST" else None, initial={"name": team.name})
    if form.is_valid():
        with refusal_on(form, "name"):
            teams.rename_team(Team(pk=pk, tenant_id=team.tenant_id), form.cleaned_data["name"])
            messages.success(request, _("Saved."))
            return go_to(request, "teams")
    on_deleting = [_("Its members stay, with no team."), *Routes(team.tenant_id).on_deleting(team)]
    return render(request, "people/team.html", {"team": team, "form": form, "on_deleting": " ".join(on_deleting)})


@admin_page
@require_POST
def delete(request: TenantRequest, pk: int) -> HttpResponse:
    team = get_object_or_404(Team.objects.all(), pk=pk)
    with refusal_as_message(request):
        teams.delete_team(team)
        messages.success(request, _("Deleted the team %(name)s.") % {"name": team.name})
    return go_to(request, "teams")

"""Which pool each team uses, and the default for everyone else."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from supportdesk.pools import configuration, routing
from supportdesk.pools.capacity import within_limits
from supportdesk.pools.models import Pool
from supportdesk.pools.moves import When
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.pools import consent
from tenants.models import Team
from tenants.scope import locked_tenant

TEAMS_PER_PAGE = 50


class RoutesForm(forms.Form):
    def __init__(self, teams: list[Team], data: dict[str, str] | None = None) -> None:
        super().__init__(data)
        self.teams, self.pools = teams, {str(pool.pk): pool for pool in Pool.objects.all()}
        choices = [(key, pool.name) for key, pool in self.pools.items()]
        default = next((key for key, pool in self.pools.items() if pool.is_default), None)
        self.fields["default"] = forms.ChoiceField(
            label=_("Default pool"),
            choices=choices if default else [("", _("Choose one")), *choices],
            initial=default,
            help_text=_("For members with no team, and for teams with no pool of their own."),
        )
        for team in teams:
            self.fields[f"team-{team.pk}"] = forms.ChoiceField(
                label=team.name,
                choices=[("", _("The default")), *choices],
                required=False,
                initial=vars(team)["routed"],
            )

    def rows(self) -> list[tuple[Team, forms.BoundField]]:
        return [(team, self[f"team-{team.pk}"]) for team in self.teams]

    def routes(self) -> dict[Team, Pool | None]:
        return {team: self.pools.get(self.cleaned_data[f"team-{team.pk}"]) for team in self.teams}


@admin_page
def edit(request: TenantRequest) -> HttpResponse:
    teams = Team.objects.annotate(routed=F("route__pool"), people=Count("members", filter=Q(members__active=True)))
    if request.method != "POST":
        page = Paginator(teams.order_by("name"), TEAMS_PER_PAGE).get_page(request.GET.get("page"))
        return render(request, "pools/routes.html", {"form": RoutesForm(list(page)), "page": page})

    back = reverse("console", args=[request.member.tenant.slug])
    with within_limits(), locked_tenant(request.member.tenant_id):
        form = RoutesForm([team for team in teams if f"team-{team.pk}" in request.POST], request.POST.dict())
        if not form.is_valid():
            return render(request, "pools/routes.html", {"form": form})
        default, routes = form.pools[form.cleaned_data["default"]], form.routes()
        count = routing.moved_by(default.pk, {team.pk: pool.pk if pool else None for team, pool in routes.items()})
        lead = _("A session belongs to one pool, so members who change pool change session with their next question.")
        proposal = consent.Proposal(_("Change the routes?"), lead, _("Save"), back, count)
        if count and not proposal.answer(request):
            return proposal.ask(request)
        default.is_default = True
        configuration.save_pool(default)
        for team, pool in routes.items():
            configuration.route_team(team, pool)
    consent.report(request, _("Saved."), count, When.NOW)
    return redirect(back)

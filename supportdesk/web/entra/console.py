"""The console's page for Microsoft sign-in."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.responses import go_to, refusal_as_message, refusal_on
from tenants.access import Proof
from tenants.entra import configuration
from tenants.entra.accounts import OVERAGE
from tenants.entra.models import EntraAccount, Kind, Mapping, Requirement, TrustedDirectory
from tenants.models import AuditEntry, Membership, Role, Team

OVERAGE_DAYS = 30


class MappingForm(forms.Form):
    kind = forms.ChoiceField(label=gettext_lazy("Match by"), choices=Kind.choices)
    value = forms.CharField(
        label=gettext_lazy("Group ID or app role"),
        help_text=gettext_lazy("A group's object ID from the Entra admin centre, or an app role's value."),
        max_length=120,
    )
    label = forms.CharField(label=gettext_lazy("Name to show (optional)"), max_length=100, required=False)
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=Role.choices)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        directories, teams = TrustedDirectory.objects.all(), Team.objects.all()
        self.fields["directory"] = forms.ModelChoiceField(directories, label=_("Directory"), empty_label=None)
        self.fields["team"] = forms.ModelChoiceField(teams, label=_("Team"), empty_label=_("Not set"), required=False)
        self.order_fields(["directory"])


def _back(request: TenantRequest) -> HttpResponse:
    return go_to(request, "entra-settings")


@admin_page
@require_safe
def overview(request: TenantRequest) -> HttpResponse:
    directories = list(TrustedDirectory.objects.all())
    linked = EntraAccount.objects.filter(directory_id__in=[each.directory_id for each in directories]).values("user")
    overages = AuditEntry.objects.filter(action=OVERAGE.code, at__gt=timezone.now() - timedelta(days=OVERAGE_DAYS))
    context = {
        "entra": settings.ENTRA_CLIENT_ID,
        "directories": directories,
        "mappings": list(Mapping.objects.select_related("directory", "team")),
        "required": Requirement.objects.exists(),
        "through_entra": configuration.came_through_entra(request.member, Proof.of(request.session)),
        "own_account": linked.filter(user=request.user).exists(),
        "people": Membership.objects.filter(active=True, user__isnull=False).aggregate(
            joined=Count("pk"), linked=Count("pk", filter=Q(user__in=linked))
        ),
        "overages": overages.count(),
    }
    return render(request, "entra/overview.html", context)


@admin_page
def edit_mapping(request: TenantRequest, mapping: int | None = None) -> HttpResponse:
    row = (
        Mapping(tenant_id=request.member.tenant_id)
        if mapping is None
        else get_object_or_404(Mapping.objects.all(), pk=mapping)
    )
    form = MappingForm(request.POST if request.method == "POST" else None, initial=forms.model_to_dict(row))
    if form.is_valid():
        for name, value in form.cleaned_data.items():
            setattr(row, name, value)
        with refusal_on(form, "value"):
            configuration.save_mapping(row)
            messages.success(request, _("Saved. It applies to each person at their next sign-in."))
            return _back(request)
    return render(request, "entra/mapping.html", {"form": form, "mapping": mapping})


@admin_page
@require_POST
def remove_mapping(request: TenantRequest, mapping: int) -> HttpResponse:
    configuration.remove_mapping(get_object_or_404(Mapping.objects.all(), pk=mapping))
    messages.success(request, _("Removed. People lose what it gave them at their next sign-in."))
    return _back(request)


@admin_page
@require_POST
def require(request: TenantRequest) -> HttpResponse:
    with refusal_as_message(request):
        configuration.require_entra(request.member, Proof.of(request.session))
    return _back(request)


@admin_page
@require_POST
def allow_passwords(request: TenantRequest) -> HttpResponse:
    configuration.lift_requirement(request.member.tenant_id)
    return _back(request)

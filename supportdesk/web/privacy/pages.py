from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from supportdesk.chat import privacy
from supportdesk.chat.models import Conversation, Leftover, MaskedNumber
from supportdesk.operations.erasure import erase_member
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.responses import go_to, refusal_on
from tenants.entra.models import MappedMember
from tenants.errors import Refused
from tenants.models import Membership
from tenants.text import normal_email


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label=gettext_lazy("Days after the last question"),
        help_text=gettext_lazy("Leave it empty to keep conversations until their members delete them."),
        required=False,
        min_value=1,
        max_value=36_500,
    )


class NumberForm(forms.ModelForm[MaskedNumber]):
    class Meta:
        model = MaskedNumber
        fields = ["label", "prefix", "length"]


class EraseForm(forms.Form):
    email = forms.CharField(
        label=gettext_lazy("Type their email to confirm"), widget=forms.TextInput({"autocomplete": "off"})
    )


def _overview(request: TenantRequest, **filled: Any) -> HttpResponse:
    failing = Leftover.objects.filter(tries__gt=0)
    context = {
        "retention_form": RetentionForm(initial={"days": privacy.retention_days()}),
        "number_form": NumberForm(),
        "numbers": MaskedNumber.objects.all(),
        "leftovers": Leftover.objects.count(),
        "foundry_answer": failing.values_list("last_answer", flat=True).first(),
    }
    return render(request, "privacy/overview.html", context | filled)


def _back(request: TenantRequest, news: str) -> HttpResponse:
    messages.success(request, news)
    return go_to(request, "privacy")


@admin_page
@require_safe
def overview(request: TenantRequest) -> HttpResponse:
    return _overview(request)


@admin_page
@require_POST
def retention(request: TenantRequest) -> HttpResponse:
    form = RetentionForm(request.POST)
    if not form.is_valid():
        return _overview(request, retention_form=form)
    days = form.cleaned_data["days"]
    if days and "confirmed" not in request.POST and (doomed := privacy.older_than(days).count()):
        return render(request, "privacy/confirm_retention.html", {"days": days, "doomed": doomed})
    privacy.set_retention(request.member.tenant_id, days)
    return _back(request, _("The retention period is saved."))


@admin_page
@require_POST
def add_number(request: TenantRequest) -> HttpResponse:
    form = NumberForm(request.POST, instance=MaskedNumber(tenant_id=request.member.tenant_id))
    if form.is_valid():
        try:
            privacy.add_number(form.instance)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return _back(request, _("Such numbers are masked from now on."))
    return _overview(request, number_form=form)


@admin_page
@require_POST
def remove_number(request: TenantRequest, pk: int) -> HttpResponse:
    privacy.remove_number(get_object_or_404(MaskedNumber, pk=pk))
    return _back(request, _("Such numbers are no longer masked."))


@admin_page
def erase(request: TenantRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Membership, pk=pk)
    form = EraseForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form):
            if member == request.member:
                raise Refused("forbidden", _("You cannot erase yourself. Ask another admin."))
            if normal_email(form.cleaned_data["email"]) != member.email:
                raise Refused("invalid", _("That is not this member's email."))
            erase_member(member)
            return _back(request, _("The member is erased. Foundry's copies are being deleted now."))
    context = {
        "erased": member,
        "form": form,
        "conversations": Conversation.objects.filter(member=member).count(),
        "mapped": MappedMember.objects.filter(member=member, removal_entry=None).exists(),
    }
    return render(request, "privacy/erase.html", context)

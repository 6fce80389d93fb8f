from dataclasses import asdict

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from supportdesk.chat import prompts
from supportdesk.chat.models import SavedPrompt
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.responses import go_to, refusal_on


class ActionForm(forms.ModelForm[SavedPrompt]):
    class Meta:
        model = SavedPrompt
        fields = ["name", "text", "is_rewrite", "hidden"]
        widgets = {"text": forms.Textarea({"rows": 6, "dir": "auto"})}


@admin_page
@require_safe
def actions(request: TenantRequest) -> HttpResponse:
    return render(request, "coaching/actions.html", {"actions": prompts.of_tenant(request.member.tenant_id)})


@admin_page
def edit(request: TenantRequest, key: str | None = None) -> HttpResponse:
    tenant = request.member.tenant
    action = prompts.named(prompts.of_tenant(tenant.pk), key) if key else None
    form = ActionForm(request.POST if request.method == "POST" else None, initial=asdict(action) if action else None)
    if form.is_valid():
        with refusal_on(form):
            prompts.save(tenant.pk, None, key, **form.cleaned_data)
            messages.success(request, _("The action is saved."))
            return go_to(request, "actions")
    return render(
        request, "coaching/action.html", {"form": form, "action": action, "built_in": key in prompts.BUILT_IN}
    )


@admin_page
@require_POST
def remove(request: TenantRequest, key: str) -> HttpResponse:
    prompts.remove(request.member.tenant_id, None, key)
    messages.success(request, _("The action is reset.") if key in prompts.BUILT_IN else _("The action is removed."))
    return go_to(request, "actions")

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST

from supportdesk.knowledge.instructions import restore_instructions, set_instructions
from supportdesk.knowledge.models import InstructionsVersion
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.responses import go_to, refusal_on


class InstructionsForm(forms.Form):
    text = forms.CharField(
        label=gettext_lazy("Instructions"),
        help_text=gettext_lazy(
            "Say who your customers are, and the tone and language to use. "
            "Policies belong in articles, where they can be cited."
        ),
        required=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
    )


@admin_page
@require_http_methods(["GET", "POST"])
def edit_instructions(request: TenantRequest) -> HttpResponse:
    versions = list(InstructionsVersion.objects.order_by("-pk"))
    form = InstructionsForm(request.POST or None, initial={"text": versions[0].text if versions else ""})
    if form.is_valid():
        with refusal_on(form, "text"):
            set_instructions(request.member.tenant_id, form.cleaned_data["text"])
            messages.success(request, _("Saved. The next question carries these instructions."))
            return go_to(request, "instructions")
    return render(request, "knowledge/instructions.html", {"form": form, "earlier": versions[1:]})


@admin_page
@require_POST
def restore(request: TenantRequest, pk: int) -> HttpResponse:
    restore_instructions(request.member.tenant_id, pk)
    messages.success(request, _("The earlier instructions are in use again."))
    return go_to(request, "instructions")

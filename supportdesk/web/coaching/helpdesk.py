from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from supportdesk.chat import conversations, tickets
from supportdesk.web.doorway import TenantRequest, admin_page, member_page
from supportdesk.web.responses import go_to
from tenants.errors import Refused
from tenants.links import absolute_url


class HelpdeskForm(forms.Form):
    pattern = forms.CharField(
        label=gettext_lazy("Address of a ticket"),
        help_text=gettext_lazy("Such as https://acme.example/tickets/{ticket}. Leave it empty for no links."),
        max_length=500,
        required=False,
    )

    def clean_pattern(self) -> str:
        """Browsers show an address without its scheme, so people type it that way."""
        pattern: str = self.cleaned_data["pattern"]
        return f"https://{pattern}" if pattern and ":" not in pattern else pattern


@member_page
@require_safe
def open_ticket(request: TenantRequest, reference: str) -> HttpResponse:
    try:
        conversation = conversations.for_ticket(request.member, reference.removesuffix("/"))
    except Refused:
        raise Http404 from None
    return go_to(request, "conversation", conversation.pk)


@admin_page
def settings(request: TenantRequest) -> HttpResponse:
    tenant = request.member.tenant
    posted = request.POST if request.method == "POST" else None
    form = HelpdeskForm(posted, initial={"pattern": tickets.url_pattern(tenant.pk)})
    if form.is_valid():
        try:
            tickets.set_url_pattern(tenant.pk, form.cleaned_data["pattern"])
        except ValidationError as error:
            form.add_error("pattern", error)
        else:
            messages.success(request, _("The helpdesk's address is saved."))
            return go_to(request, "helpdesk")
    deep_link = absolute_url(reverse("ticket", args=[tenant.slug, "1042"]))
    return render(request, "coaching/helpdesk.html", {"form": form, "deep_link": deep_link})

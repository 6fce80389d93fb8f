from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from supportdesk.web.doorway import TenantRequest, admin_page, member_page
from supportdesk.web.responses import go_to, refusal_on
from tenants import access, tokens
from tenants.links import absolute_url
from tenants.models import Membership


class TokenForm(forms.Form):
    label = forms.CharField(
        label=_("What is it for?"), max_length=100, widget=forms.TextInput({"placeholder": _("Helpdesk integration")})
    )


@member_page
def page(request: TenantRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        with refusal_on(form, "label"):
            secret, form = tokens.create_token(request.member, form.cleaned_data["label"]), TokenForm()
    own = request.member.tokens.order_by("-pk")
    context = {
        "form": form,
        "secret": secret,
        "tokens": own,
        "api": absolute_url("/api/v1"),
        "entra_days": access.ENTRA_TOKEN_DAYS if access.has_only_entra(request.member) else None,
    }
    return render(request, "people/tokens.html", context)


@member_page
@require_POST
def revoke(request: TenantRequest, pk: int) -> HttpResponse:
    tokens.revoke_token(get_object_or_404(request.member.tokens.all(), pk=pk))
    messages.success(request, _("The token no longer works."))
    return go_to(request, "tokens")


@admin_page
@require_POST
def revoke_all(request: TenantRequest, pk: int) -> HttpResponse:
    for token in get_object_or_404(Membership.objects.all(), pk=pk).tokens.all():
        tokens.revoke_token(token)
    messages.success(request, _("Their API tokens no longer work."))
    return go_to(request, "member", pk)

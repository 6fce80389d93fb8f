"""Invitation links. They are stored only as digests, so each is shown once, in the answer to the request for it."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from supportdesk.chat.models import Conversation
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.people.responses import csv_headers
from supportdesk.web.responses import go_to, refusal_as_message
from tenants import invitation_mail, invitations, spreadsheet
from tenants.models import ApiToken, Membership
from tenants.scope import database_time


def invitable() -> QuerySet[Membership]:
    """Not those who work through an API token, or once did: an admin could use the link and read what they wrote."""
    unused = [~Exists(model.objects.filter(member=OuterRef("pk"))) for model in (ApiToken, Conversation)]
    return Membership.objects.filter(*unused, active=True, user=None)


def waiting(*, again: bool = False) -> QuerySet[Membership]:
    """Those with no working link or, `again`, with none that was made after this moment."""
    now = database_time()
    return invitable() & invitations.without_link(now + invitations.LIFETIME if again else now)


def show_link(request: TenantRequest, member: Membership, *, send: bool) -> HttpResponse:
    link = invitations.invite(member)
    if send and settings.EMAIL_ENABLED:
        with refusal_as_message(request):
            invitation_mail.email_link(member, link)
            messages.success(request, _("The invitation was emailed to %(email)s.") % {"email": member.email})
    return render(request, "people/link.html", {"person": member, "link": link, "days": invitations.LIFETIME.days})


@admin_page
@require_POST
def one(request: TenantRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Membership.objects.all(), pk=pk)
    if invitable().filter(pk=pk).exists():
        with refusal_as_message(request):
            return show_link(request, member, send="send" in request.POST)
    else:
        messages.error(request, _("%(email)s cannot be invited from here.") % {"email": member.email})
    return go_to(request, "member", pk)


@admin_page
@require_POST
def withdraw(request: TenantRequest, pk: int) -> HttpResponse:
    invitations.withdraw(get_object_or_404(Membership.objects.all(), pk=pk))
    messages.success(request, _("The invitation link no longer works."))
    return go_to(request, "member", pk)


@admin_page
def many(request: TenantRequest) -> HttpResponse:
    if request.method == "POST":
        chosen = waiting(again="again" in request.POST)
        if not chosen.exists():
            messages.warning(request, _("Everyone already has a link, so none was made."))
        elif "send" in request.POST and settings.EMAIL_ENABLED:
            with refusal_as_message(request):
                count = invitation_mail.start_emailing(request.member.tenant, chosen)
                said = ngettext(
                    "%(count)d invitation is being emailed.", "%(count)d invitations are being emailed.", count
                )
                messages.success(request, said % {"count": count})
                return go_to(request, "members")
        else:
            links = invitations.invite_all(request.member.tenant_id, chosen)
            return HttpResponse(
                spreadsheet.export(["email", "link"], links), headers=csv_headers(request, "invitations")
            )
    uninvited = waiting().count()
    context = {
        "uninvited": uninvited,
        "invited": invitable().count() - uninvited,
        "email_enabled": settings.EMAIL_ENABLED,
        "days": invitations.LIFETIME.days,
    }
    return render(request, "people/invite.html", context)

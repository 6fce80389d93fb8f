from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from tenants.access import Door
from tenants.entra.models import EntraAccount


def other_sign_in_needed(request: HttpRequest, door: Door) -> HttpResponse:
    """For a member whose session lacks the proof that this tenant asks for."""
    context = {
        "door": door,
        "entra": settings.ENTRA_CLIENT_ID,
        "linked": EntraAccount.objects.filter(user=door.member.user_id).exists(),
        "next": request.get_full_path() if request.method == "GET" else reverse("home"),
    }
    return render(request, "account/other_sign_in.html", context, status=403)

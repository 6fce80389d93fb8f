from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from tenants.access import memberships_of
from tenants.models import User


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, User):
        return redirect("sign-in")
    members = list(memberships_of(request.user))
    if len(members) == 1:
        return redirect("workspace", members[0].tenant.slug)
    if not members and request.user.is_staff:
        return redirect("admin:index")
    return render(request, "account/home.html", {"members": members})

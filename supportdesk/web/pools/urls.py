from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from supportdesk.web.doorway import TenantRequest, admin_page

POOLS = "t/<slug:tenant>/admin/pools/"


@admin_page
def frame(request: TenantRequest, pk: int = 0) -> HttpResponse:
    return render(request, "layouts/console.html")


urlpatterns = [
    path(POOLS, frame, name="console"),
    path(POOLS + "<int:pk>/", frame, name="pool"),
    path(POOLS + "<int:pk>/settings/", frame, name="pool-edit"),
    path(POOLS + "<int:pk>/apply/", frame, name="pool-apply"),
]

from django.contrib import admin
from django.urls import include, path

from supportdesk.api.root import api

urlpatterns = [
    path("", include("supportdesk.web.urls")),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
]

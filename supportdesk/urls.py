from django.contrib import admin
from django.urls import include, path

from supportdesk.api.root import api

urlpatterns = [
    path("", include("supportdesk.web.urls")),
    path("", include("supportdesk.web.pools.urls")),
    path("", include("supportdesk.web.reports.urls")),
    path("", include("supportdesk.web.knowledge.urls")),
    path("", include("supportdesk.web.people.urls")),
    path("", include("supportdesk.web.entra.urls")),
    path("", include("supportdesk.web.privacy.urls")),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
]

handler400 = "supportdesk.web.errors.bad_request"
handler403 = "supportdesk.web.errors.forbidden"
handler404 = "supportdesk.web.errors.not_found"
handler500 = "supportdesk.web.errors.server_error"

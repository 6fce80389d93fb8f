from django.contrib import admin
from django.urls import include, path

from supportdesk.api.root import api
from supportdesk.web import sign_in

urlpatterns = [
    path("", include("supportdesk.web.urls")),
    path("", include("supportdesk.web.account.urls")),
    path("", include("supportdesk.web.pools.urls")),
    path("", include("supportdesk.web.reports.urls")),
    path("", include("supportdesk.web.knowledge.urls")),
    path("", include("supportdesk.web.coaching.urls")),
    path("", include("supportdesk.web.people.urls")),
    path("", include("supportdesk.web.entra.urls")),
    path("", include("supportdesk.web.privacy.urls")),
    path("api/v1/", api.urls),
    # Ahead of the admin site's own two, so that there is one way in and one way out.
    path("admin/login/", sign_in.SignIn.as_view(extra_context={"operator": True}), name="operator-sign-in"),
    path("admin/logout/", sign_in.sign_out, name="operator-sign-out"),
    path("admin/", admin.site.urls),
]

handler400 = "supportdesk.web.errors.bad_request"
handler403 = "supportdesk.web.errors.forbidden"
handler404 = "supportdesk.web.errors.not_found"
handler500 = "supportdesk.web.errors.server_error"

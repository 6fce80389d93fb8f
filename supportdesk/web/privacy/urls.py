from django.urls import include, path
from django.views.i18n import set_language

from supportdesk.web.privacy import pages

PRIVACY = "t/<slug:tenant>/admin/privacy/"

urlpatterns = [
    path("", include("supportdesk.web.coaching.urls")),
    path("language/", set_language, name="set_language"),
    path(PRIVACY, pages.overview, name="privacy"),
    path(PRIVACY + "retention/", pages.retention, name="retention"),
    path(PRIVACY + "numbers/", pages.add_number, name="add-masked-number"),
    path(PRIVACY + "numbers/<int:pk>/remove/", pages.remove_number, name="remove-masked-number"),
    path(PRIVACY + "erase/<int:pk>/", pages.erase, name="erase-member"),
]

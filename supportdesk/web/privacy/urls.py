from django.urls import path

from supportdesk.web.privacy import pages

PRIVACY = "t/<slug:tenant>/admin/privacy/"

urlpatterns = [
    path(PRIVACY, pages.overview, name="privacy"),
    path(PRIVACY + "retention/", pages.retention, name="retention"),
    path(PRIVACY + "numbers/", pages.add_number, name="add-masked-number"),
    path(PRIVACY + "numbers/<int:pk>/remove/", pages.remove_number, name="remove-masked-number"),
    path(PRIVACY + "erase/<int:pk>/", pages.erase, name="erase-member"),
]

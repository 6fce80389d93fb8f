from django.urls import path
from django.views.generic import RedirectView

from supportdesk.web.account import pages
from tenants import links

urlpatterns = [
    path("account/", pages.account, name="account"),
    path("account/password/", pages.change_password, name="change-password"),
    # Ahead of the admin site's own page, which neither limits guesses nor writes to the audit log.
    path("admin/password_change/", RedirectView.as_view(pattern_name="change-password"), name="operator-password"),
    path("reset/", pages.forgotten_password, name="forgotten-password"),
    path(links.PASSWORD_RESET, pages.reset_password, name="reset-password"),
]

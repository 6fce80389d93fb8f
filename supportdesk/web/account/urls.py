from django.urls import path

from supportdesk.web.account import pages

urlpatterns = [
    path("account/", pages.account, name="account"),
    path("account/password/", pages.change_password, name="change-password"),
    path("reset/", pages.forgotten_password, name="forgotten-password"),
    path("reset/<secret>/", pages.reset_password, name="reset-password"),
]

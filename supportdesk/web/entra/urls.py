from django.urls import path

from supportdesk.web.entra import console, flow

CONSOLE = "t/<slug:tenant>/admin/sign-in/"

urlpatterns = [
    path("entra/start/", flow.start, name="entra-start"),
    path("entra/callback/", flow.callback, name="entra-callback"),
    path("entra/finish/", flow.finish, name="entra-finish"),
    path("entra/sign-out/", flow.front_channel_sign_out, name="entra-front-channel"),
    path("account/microsoft/link/", flow.link, name="entra-link"),
    path("account/microsoft/unlink/", flow.unlink, name="entra-unlink"),
    path(CONSOLE, console.overview, name="entra-settings"),
    path(f"{CONSOLE}require/", console.require, name="entra-require"),
    path(f"{CONSOLE}allow-passwords/", console.allow_passwords, name="entra-allow-passwords"),
    path(f"{CONSOLE}mappings/new/", console.edit_mapping, name="entra-mapping-new"),
    path(f"{CONSOLE}mappings/<int:mapping>/", console.edit_mapping, name="entra-mapping"),
    path(f"{CONSOLE}mappings/<int:mapping>/remove/", console.remove_mapping, name="entra-mapping-remove"),
]

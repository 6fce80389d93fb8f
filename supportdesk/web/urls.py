from django.templatetags.static import static
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog, set_language

from supportdesk.web import demo, home, invitation, sign_in, workspace
from tenants import links

# Under /t/{tenant}/. Each view is a `member_page` or an `admin_page`. The workspace links to the one named "console".
tenant_pages: list[URLPattern | URLResolver] = [
    path("", workspace.workspace, name="workspace"),
    path("c/<int:conversation>/", workspace.workspace, name="conversation"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("sign-in/", sign_in.SignIn.as_view(), name="sign-in"),
    path("sign-out/", sign_in.sign_out, name="sign-out"),
    path("signed-out/", sign_in.signed_out, name="signed-out"),
    path(links.INVITATION, invitation.invitation, name="invitation"),
    path("demo/", demo.picker, name="demo"),
    path("language/", set_language, name="set_language"),
    path("catalog.js", JavaScriptCatalog.as_view(packages=["supportdesk"]), name="script-catalog"),
    path("favicon.ico", RedirectView.as_view(url=static("favicon.svg")), name="favicon"),
    path("t/<slug:tenant>/", include(tenant_pages)),
]

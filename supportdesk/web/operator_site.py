"""Django's admin site, opening on the pages that an operator uses."""

from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.admin.apps import AdminConfig
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.functional import SimpleLazyObject

EVERYDAY = {
    "tenants.Tenant": "Add a client, see how each is doing, or suspend one.",
    "pools.Assistant": "The Foundry agents that answer, and their prices.",
    "pools.Grant": "Which tenant may use which assistant.",
    "pools.Pool": "Each tenant's sessions on an assistant.",
    "pools.Checkup": "What doctor last found, and how to fix it.",
    "tenants.Membership": "Invite, change or deactivate a tenant's people.",
    "tenants.User": "Reset a password, disable an account, or add an operator.",
    "tenants.AuditEntry": "Who changed what.",
}


class OperatorSite(AdminSite):
    site_header = site_title = "Supportdesk operations"
    index_title = "Home"
    index_template = "admin/home.html"
    enable_nav_sidebar = False  # the lists need the width

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> Any:
        """Lazily, since Django asks on every page and only the index pages show it."""
        return SimpleLazyObject(lambda: AdminSite.get_app_list(self, request, app_label))

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        apps = self.get_app_list(request)
        allowed = {page["model"]._meta.label: page for app in apps for page in app["models"]}
        everyday = [allowed[label] | {"purpose": purpose} for label, purpose in EVERYDAY.items() if label in allowed]
        return super().index(request, {"app_list": apps, "everyday": everyday, **(extra_context or {})})


class OperatorSiteConfig(AdminConfig):
    default_site = "supportdesk.web.operator_site.OperatorSite"

"""The pages that only show. Those that change tenants and people are in `supportdesk.web.people.operator`."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from tenants import audit
from tenants.admin_base import ReadOnlyAdmin
from tenants.models import AuditEntry, Installation


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "tenant", "what", "by", "via", "details"]
    list_select_related = ["tenant", "actor", "member"]
    list_filter = ["tenant"]
    search_fields = ["action__exact"]
    search_help_text = "An action's code, such as member.deactivated."

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        return super().get_queryset(request).select_related(*self.list_select_related)

    def what(self, entry: AuditEntry) -> str:
        return audit.describe(entry)

    def by(self, entry: AuditEntry) -> str:
        return entry.operator or audit.name_of(entry.actor_id, entry.actor.email if entry.actor else None)


@admin.register(Installation)
class InstallationAdmin(ReadOnlyAdmin):
    list_display = ["last_address"]

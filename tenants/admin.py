"""The pages that only show. Those that change tenants and people are in `supportdesk.web.people.operator`."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from tenants import audit
from tenants.admin_base import ReadOnlyAdmin
from tenants.models import AuditEntry, Installation, Tenant
from tenants.text import storable

FEW_ENTRIES = 20_000


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "tenant", "what", "by", "via", "details"]
    list_select_related = ["tenant", "actor", "member"]
    list_filter = ["tenant"]
    search_fields = ["action__exact"]
    search_help_text = "An action's code, such as member.deactivated."

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        return super().get_queryset(request).select_related(*self.list_select_related)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEntry], search_term: str
    ) -> tuple[QuerySet[AuditEntry], bool]:
        """A common action is soon met among new rows. A rare one needs the index, which starts with the tenant."""
        if not (code := storable(search_term).strip().lower()):
            return queryset, False
        indexed = queryset.filter(action=code, tenant__in=Tenant.objects.values("pk"))
        return queryset.filter(action=code) if indexed.order_by()[FEW_ENTRIES:].exists() else indexed, False

    def what(self, entry: AuditEntry) -> str:
        return audit.describe(entry)

    def by(self, entry: AuditEntry) -> str:
        return entry.operator or audit.name_of(entry.actor_id, entry.actor.email if entry.actor else None)


@admin.register(Installation)
class InstallationAdmin(ReadOnlyAdmin):
    list_display = ["last_address"]

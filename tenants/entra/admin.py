from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from tenants.admin_base import ReadOnlyAdmin, TenantOwnedAdmin
from tenants.entra import accounts, configuration
from tenants.entra.models import EntraAccount, EntraSession, MappedMember, Mapping, Requirement, TrustedDirectory
from tenants.errors import Refused


class RemovableAdmin(ReadOnlyAdmin):
    """Rows are deleted one at a time, through `delete_model`, which may refuse."""

    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_delete_permission(self, request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected  # what hangs on the row goes with it, though its own page is read-only

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().delete_view(request, *args, **kwargs)
        except Refused as refusal:
            messages.error(request, refusal.message)
            return HttpResponseRedirect(request.path)


@admin.register(TrustedDirectory)
class TrustedDirectoryAdmin(TenantOwnedAdmin, RemovableAdmin):
    fields = ["tenant", "directory_id", "label"]
    list_display = ["directory_id", "label", "tenant"]
    search_fields = ["directory_id", "label", "tenant__name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return admin.ModelAdmin.has_add_permission(self, request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request, obj)

    def save_model(self, request: HttpRequest, obj: TrustedDirectory, form: Any, change: bool) -> None:
        configuration.trust_directory(obj.tenant_id, obj.directory_id, obj.label)
        saved: QuerySet[TrustedDirectory] = self.get_queryset(request)
        obj.pk = saved.get(tenant=obj.tenant_id, directory_id=obj.directory_id).pk

    def delete_model(self, request: HttpRequest, obj: TrustedDirectory) -> None:
        configuration.distrust_directory(obj)


@admin.register(Requirement)
class RequirementAdmin(RemovableAdmin):
    list_display = ["tenant", "since"]

    def delete_model(self, request: HttpRequest, obj: Requirement) -> None:
        configuration.lift_requirement(obj.tenant_id)


@admin.register(EntraAccount)
class EntraAccountAdmin(RemovableAdmin):
    list_display = ["sign_in_name", "directory_id", "object_id", "user"]
    search_fields = ["sign_in_name", "object_id"]

    def delete_model(self, request: HttpRequest, obj: EntraAccount) -> None:
        accounts.unlink(obj, by_themselves=False)


@admin.register(Mapping)
class MappingAdmin(ReadOnlyAdmin):
    list_display = ["value", "label", "kind", "tenant", "directory", "role", "team"]
    list_select_related = ["tenant", "directory", "team"]
    list_filter = ["tenant"]
    search_fields = ["value", "label"]


@admin.register(MappedMember)
class MappedMemberAdmin(ReadOnlyAdmin):
    list_display = ["member", "tenant", "own_role", "own_team"]
    list_select_related = ["member", "tenant", "own_team"]
    list_filter = ["tenant"]
    search_fields = ["member__email"]


@admin.register(EntraSession)
class EntraSessionAdmin(ReadOnlyAdmin):
    list_display = ["id", "account"]

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from tenants.admin_base import DiscreetAdmin, OneTenantForm, ReadOnlyAdmin, TenantOwnedAdmin
from tenants.models import ApiToken, AuditEntry, Installation, Invitation, Membership, Team, Tenant, User
from tenants.text import normal_email

admin.site.site_header = admin.site.site_title = "Supportdesk operations"
admin.site.register(User, UserAdmin)


@admin.register(Tenant)
class TenantAdmin(DiscreetAdmin):
    fields = ["name", "slug", "suspended"]
    list_display = ["name", "slug", "suspended", "created_at"]
    list_filter = ["suspended"]
    search_fields = ["name", "slug"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # its responses would stay behind in Foundry


@admin.register(Team)
class TeamAdmin(TenantOwnedAdmin):
    fields = ["tenant", "name"]
    list_display = ["name", "tenant"]
    search_fields = ["name"]


class MembershipForm(OneTenantForm):
    def clean_email(self) -> str:
        return normal_email(self.cleaned_data["email"])


@admin.register(Membership)
class MembershipAdmin(TenantOwnedAdmin):
    form = MembershipForm
    fields = ["tenant", "email", "role", "team", "active"]
    list_display = ["email", "tenant", "role", "team", "active", "user"]
    list_select_related = ["tenant", "team", "user"]
    list_filter = ["tenant", "role", "active"]
    search_fields = ["email"]
    ordering = ["email"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # their responses would stay behind in Foundry


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = ["id", "label", "member", "tenant", "created_at"]
    list_filter = ["tenant"]
    search_fields = ["member__email"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_delete_permission(self, request, obj)  # which revokes it


@admin.register(Invitation)
class InvitationAdmin(ApiTokenAdmin):
    list_display = ["id", "member", "tenant", "expires_at"]


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "tenant", "action", "via", "actor", "operator", "member", "subject"]
    list_select_related = ["tenant", "actor", "member"]
    list_filter = ["tenant"]


@admin.register(Installation)
class InstallationAdmin(ReadOnlyAdmin):
    list_display = ["last_address"]

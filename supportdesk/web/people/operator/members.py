from collections import defaultdict
from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from supportdesk.web.people.operator.base import PeopleAdmin, refusals_shown
from supportdesk.web.people.pool_moves import Routes
from tenants import invitations, members, roster, teams, tokens
from tenants.admin_base import ReadOnlyAdmin, TenantOwnedAdmin
from tenants.models import ApiToken, Invitation, Membership, Team


class MembershipAdmin(PeopleAdmin, TenantOwnedAdmin):
    fields = ["tenant", "email", "role", "team", "active", "user"]
    readonly_fields = ["user"]
    list_display = ["email", "tenant", "role", "team", "active", "joined"]
    list_select_related = ["tenant", "team"]
    list_filter = ["tenant", "role", "active"]
    search_fields = ["email", "team__name"]
    ordering = ["email"]
    actions = ["invite", "deactivate", "reactivate"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["tenant", "email", "user"] if obj else ["user"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if obj and (field := form.base_fields.get("team")):
            routes = Routes(obj.tenant_id)
            field.label_from_instance = lambda team: f"{team} (pool: {routes.pool_of(team.name) or 'none'})"
            field.empty_label = f"No team (pool: {routes.pool_of(None) or 'none'})"
            field.help_text = "A team with another pool moves the member there."
        return form

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # their responses would stay behind in Foundry; erasing them in the console deletes those too

    def store(self, row: Membership) -> None:
        with refusals_shown():
            if row.pk:
                members.change_member(row, role=row.role, team=row.team, active=row.active)
            else:
                row.pk = members.add_member(row.tenant_id, row.email, row.role, row.team, row.active).pk

    @admin.display(boolean=True, ordering="user")
    def joined(self, member: Membership) -> bool:
        return member.user_id is not None

    @admin.action(description="Make invitation links", permissions=["change"])
    def invite(self, request: HttpRequest, chosen: QuerySet[Membership]) -> HttpResponse:
        tenants = dict(chosen.order_by().values_list("tenant", "tenant__name").distinct())
        links = [
            (f"{email} ({name})", link)
            for tenant_id, name in tenants.items()
            for email, link in invitations.invite_all(tenant_id, chosen)
        ]
        if not links:
            raise ValidationError("Only an active member who has not joined can be invited.")
        return self.show_links(request, "Invitation links", "Each replaces the member's earlier link.", links)

    @admin.action(description="Deactivate", permissions=["change"])
    def deactivate(self, request: HttpRequest, chosen: QuerySet[Membership]) -> None:
        self.message_user(request, f"Members deactivated: {_set_active(chosen, False)}.")

    @admin.action(description="Reactivate", permissions=["change"])
    def reactivate(self, request: HttpRequest, chosen: QuerySet[Membership]) -> None:
        self.message_user(request, f"Members reactivated: {_set_active(chosen, True)}.")


def _set_active(chosen: QuerySet[Membership], active: bool) -> int:
    by_tenant = defaultdict(list)
    for tenant_id, email in chosen.values_list("tenant", "email"):
        by_tenant[tenant_id].append(roster.Wanted(email, active=active))
    with refusals_shown():
        return sum(len(roster.set_members(tenant_id, wanted).changes) for tenant_id, wanted in by_tenant.items())


class TeamAdmin(PeopleAdmin, TenantOwnedAdmin):
    fields = ["tenant", "name"]
    list_display = ["name", "tenant"]
    search_fields = ["name"]

    def store(self, row: Team) -> None:
        with refusals_shown():
            if row.pk:
                teams.rename_team(row, row.name)
            else:
                row.pk = teams.create_team(row.tenant_id, row.name).pk

    def remove(self, row: Team) -> None:
        with refusals_shown():
            teams.delete_team(row)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, *more = super().get_deleted_objects(objs, request)
        moves = [f"{team}: {line}" for team in objs for line in Routes(team.tenant_id).on_deleting(team)]
        return [*listed, *moves], *more


class RevocableAdmin(PeopleAdmin, ReadOnlyAdmin):
    list_select_related = ["member", "tenant"]
    list_filter = ["tenant"]
    search_fields = ["member__email"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_delete_permission(self, request, obj)


class ApiTokenAdmin(RevocableAdmin):
    list_display = ["id", "label", "member", "tenant", "created_at"]

    def remove(self, row: ApiToken) -> None:
        tokens.revoke_token(row)


class InvitationAdmin(RevocableAdmin):
    list_display = ["id", "member", "tenant", "expires_at"]

    def remove(self, row: Invitation) -> None:
        invitations.withdraw(row.member)

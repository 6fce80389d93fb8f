from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet, Sum
from django.http import HttpRequest

from supportdesk.pools import capacity, configuration, lifecycle
from supportdesk.pools.admin_base import ChangeAdmin
from supportdesk.pools.models import (
    Assistant,
    Checkup,
    Grant,
    Placement,
    Pool,
    PooledSession,
    Project,
    SessionCap,
    TeamRoute,
    Usage,
)
from supportdesk.pools.moves import When
from tenants.admin_base import ReadOnlyAdmin, TenantOwnedAdmin

MOVED = "Members to move: %d. Running replies finish first."
HOLDERS_SHOWN = 50


class GrantInline(admin.TabularInline[Grant, Assistant]):
    model = Grant
    fields = ["tenant"]
    extra = 1

    def get_queryset(self, request: HttpRequest) -> QuerySet[Grant]:
        return super().get_queryset(request).select_related("tenant", "assistant")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # a grant is made or withdrawn


@admin.register(Assistant)
class AssistantAdmin(ChangeAdmin):
    fieldsets = [
        (None, {"fields": ["name", "project_endpoint", "agent_name", "stateless", "idle_timeout", "blocked"]}),
        (
            "Prices, for estimates",
            {"fields": ["currency", "session_hour_price", "input_token_price", "output_token_price"]},
        ),
    ]
    inlines = [GrantInline]
    readonly_fields = ["blocked"]
    list_display = ["name", "project_endpoint", "agent_name", "stateless", "blocked", "session_hour_price", "currency"]
    search_fields = ["name"]

    def store(self, row: Assistant) -> None:
        configuration.save_assistant(row)

    def held_by(self, rows: Any) -> list[Model]:
        grants = Grant.objects.filter(assistant__in=rows).select_related("tenant", "assistant")
        return [*grants[:HOLDERS_SHOWN], *PooledSession.objects.filter(assistant__in=rows)[:HOLDERS_SHOWN]]

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        for grant in formset.save(commit=False):
            configuration.grant_assistant(grant.tenant_id, form.instance)
        for grant in formset.deleted_objects:
            configuration.revoke_grant(grant)


@admin.register(Project)
class ProjectAdmin(ChangeAdmin):
    fields = ["endpoint", "session_quota"]
    list_display = ["endpoint", "session_quota", "promised"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["endpoint"] if obj else []

    @admin.display(description="Promised to tenants")
    def promised(self, project: Project) -> int:
        return capacity.promised()[project.endpoint]

    def store(self, row: Project) -> None:
        capacity.save_project(row)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # that would change its quota unchecked


@admin.register(SessionCap)
class SessionCapAdmin(ChangeAdmin, TenantOwnedAdmin):
    fields = ["tenant", "sessions"]
    list_display = ["tenant", "sessions", "in_pools"]
    list_select_related = ["tenant"]

    @admin.display(description="Given to its pools")
    def in_pools(self, cap: SessionCap) -> int:
        return int(Pool.objects.filter(tenant=cap.tenant_id).aggregate(sum=Sum("max_sessions", default=0))["sum"])

    def store(self, row: SessionCap) -> None:
        capacity.set_cap(row.tenant_id, row.sessions)
        row.pk = SessionCap.objects.get(tenant=row.tenant_id).pk

    def remove(self, row: SessionCap) -> None:
        capacity.set_cap(row.tenant_id, None)


@admin.register(Grant)
class GrantAdmin(ChangeAdmin, TenantOwnedAdmin):
    fields = ["tenant", "assistant"]
    list_display = ["assistant", "tenant"]

    def store(self, row: Grant) -> None:
        row.pk = configuration.grant_assistant(row.tenant_id, row.assistant)[0].pk

    def remove(self, row: Grant) -> None:
        configuration.revoke_grant(row)


@admin.register(Checkup)
class CheckupAdmin(ReadOnlyAdmin):
    list_display = ["grant", "tenant", "passed", "made_at"]
    list_select_related = ["grant__assistant", "tenant"]
    list_filter = ["tenant", "passed"]


@admin.register(Pool)
class PoolAdmin(ChangeAdmin, TenantOwnedAdmin):
    fields = ["tenant", *configuration.POOL_FIELDS]
    list_display = ["name", "tenant", "grant", "is_default", "strategy", "max_sessions", "paused"]
    list_select_related = ["tenant", "grant__assistant"]
    search_fields = ["name", "tenant__name"]
    actions = ["pause", "resume", "rotate"]

    def store(self, row: Pool) -> None:
        configuration.save_pool(row)

    def remove(self, row: Pool) -> None:
        configuration.delete_pool(row)

    def held_by(self, rows: Any) -> list[Model]:
        return list(PooledSession.objects.filter(pool__in=rows)[:HOLDERS_SHOWN])

    @admin.action(description="Pause", permissions=["change"])
    def pause(self, request: HttpRequest, pools: QuerySet[Pool]) -> None:
        for pool in pools:
            lifecycle.set_paused(pool, True)

    @admin.action(description="Resume", permissions=["change"])
    def resume(self, request: HttpRequest, pools: QuerySet[Pool]) -> None:
        for pool in pools:
            lifecycle.set_paused(pool, False)

    @admin.action(description="Rotate: every member moves at their next shift", permissions=["change"])
    def rotate(self, request: HttpRequest, pools: QuerySet[Pool]) -> None:
        moved = sum(lifecycle.rotate(pool, When.NEXT_SHIFT) for pool in pools)
        self.message_user(request, MOVED % moved)


@admin.register(TeamRoute)
class TeamRouteAdmin(ChangeAdmin, TenantOwnedAdmin):
    fields = ["tenant", "team", "pool"]
    list_display = ["team", "pool", "tenant"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["tenant", "team"] if obj else []

    def store(self, row: TeamRoute) -> None:
        configuration.route_team(row.team, row.pool)
        row.pk = TeamRoute.objects.get(team=row.team).pk

    def remove(self, row: TeamRoute) -> None:
        configuration.route_team(row.team, None)


@admin.register(PooledSession)
class PooledSessionAdmin(ReadOnlyAdmin):
    list_display = [
        "key",
        "tenant",
        "pool",
        "number",
        "state",
        "used_at",
        "retired_because",
        "stopped_at",
        "deleted_at",
        "tend_answer",
    ]
    list_select_related = ["tenant", "pool"]
    list_filter = ["tenant", "state"]
    search_fields = ["key"]
    actions = ["drain_at_next_shift", "drain_now"]

    def has_drain_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("pools.change_pool")

    @admin.action(description="Drain: its members move at their next shift", permissions=["drain"])
    def drain_at_next_shift(self, request: HttpRequest, sessions: QuerySet[PooledSession]) -> None:
        self.message_user(request, MOVED % sum(lifecycle.drain(each, When.NEXT_SHIFT) for each in sessions))

    @admin.action(description="Drain: its members move now", permissions=["drain"])
    def drain_now(self, request: HttpRequest, sessions: QuerySet[PooledSession]) -> None:
        self.message_user(request, MOVED % sum(lifecycle.drain(each, When.NOW) for each in sessions))


@admin.register(Placement)
class PlacementAdmin(ReadOnlyAdmin):
    list_display = ["member", "tenant", "session", "served_at", "leaving"]
    list_select_related = ["member", "tenant", "session"]
    list_filter = ["tenant"]
    search_fields = ["member__email"]


@admin.register(Usage)
class UsageAdmin(ReadOnlyAdmin):
    list_display = [
        "turn_number",
        "tenant",
        "pool",
        "asked_at",
        "status",
        "problem",
        "foundry_answer",
        "request_id",
        "queued_for",
        "retried_for",
        "wait_ms",
        "first_text_ms",
        "duration_ms",
    ]
    list_select_related = ["tenant", "pool"]
    list_filter = ["tenant"]
    search_fields = ["=request_id"]

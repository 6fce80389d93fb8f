from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet, Sum
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html

from supportdesk.pools import capacity, configuration, lifecycle
from supportdesk.pools.admin_base import ChangeAdmin
from supportdesk.pools.models import (
    Assistant,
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
from tenants.admin_choices import QuickSelect
from tenants.models import Tenant
from tenants.text import storable

MOVED = "Members to move: %d. Running replies finish first."
HOLDERS_SHOWN = 50
PRICES = ["currency", "session_hour_price", "input_token_price", "output_token_price"]


class AssistantForm(forms.ModelForm[Assistant]):
    grant_to = forms.ModelChoiceField(
        Tenant.objects.all(), required=False, widget=QuickSelect, help_text="Its admins can then make pools on it."
    )

    class Meta:
        widgets = {"project_endpoint": forms.TextInput({"class": "vLargeTextField"})}


@admin.register(Assistant)
class AssistantAdmin(ChangeAdmin):
    form = AssistantForm
    readonly_fields = ["state", "granted_to"]
    list_display = ["name", "project_endpoint", "agent_name", "state", "session_hour_price", "currency"]
    search_fields = ["name"]

    def store(self, row: Assistant) -> None:
        configuration.save_assistant(row)

    def held_by(self, rows: Any) -> list[Model]:
        grants = Grant.objects.filter(assistant__in=rows).select_related("tenant", "assistant")
        return [*grants[:HOLDERS_SHOWN], *PooledSession.objects.filter(assistant__in=rows)[:HOLDERS_SHOWN]]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        grants = ["granted_to", "grant_to"] if _may_grant(request) else ["granted_to"]
        return [
            (None, {"fields": ["name", "project_endpoint", "agent_name", "stateless", "idle_timeout", "state"]}),
            ("Tenants", {"fields": grants}),
            ("Prices, for estimates", {"fields": PRICES}),
        ]

    @admin.display(ordering="blocked")
    def state(self, assistant: Assistant) -> str:
        return "Blocked until it passes doctor's isolation test" if assistant.blocked else "Active"

    def granted_to(self, assistant: Assistant) -> str:
        if not (assistant.pk and (count := assistant.grants.count())):
            return "No tenant yet"
        url = reverse("admin:pools_grant_changelist", query={"assistant__id__exact": assistant.pk})
        return format_html('<a href="{}">{} tenant{}</a>', url, count, pluralize(count))

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if _may_grant(request) and (tenant := form.cleaned_data["grant_to"]):
            configuration.grant_assistant(tenant.pk, obj)


def _may_grant(request: HttpRequest) -> bool:
    return all(map(request.user.has_perm, ["pools.add_grant", "pools.change_assistant"]))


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
    list_filter = ["assistant", "tenant"]
    ordering = ["assistant__name", "tenant__name"]

    def store(self, row: Grant) -> None:
        row.pk = configuration.grant_assistant(row.tenant_id, row.assistant)[0].pk

    def remove(self, row: Grant) -> None:
        configuration.revoke_grant(row)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected  # its checkup goes with it, though that page is read-only


@admin.register(Pool)
class PoolAdmin(ChangeAdmin, TenantOwnedAdmin):
    fields = ["tenant", *configuration.POOL_FIELDS]
    list_display = ["name", "tenant", "grant", "is_default", "strategy", "max_sessions", "state"]
    list_select_related = ["tenant", "grant__assistant"]
    search_fields = ["name", "tenant__name"]
    actions = ["pause", "resume", "rotate"]

    @admin.display(ordering="paused")
    def state(self, pool: Pool) -> str:
        return "Paused" if pool.paused else "Active"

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
    sortable_by = ["used_at"]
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
    search_help_text = "Foundry's request id, from the log or from Azure support."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Usage], search_term: str
    ) -> tuple[QuerySet[Usage], bool]:
        """Django's own search ignores letter case, for which it would read the whole table."""
        if not (typed := storable(search_term).strip()):
            return queryset, False
        return queryset.filter(request_id__in={typed, typed.lower(), typed.upper()}), False

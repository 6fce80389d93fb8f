from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from supportdesk.pools import configuration
from supportdesk.pools.models import Assistant, Checkup, Grant, Placement, Pool, PooledSession, TeamRoute, Usage
from tenants.admin_base import DiscreetAdmin, OneTenantForm, ReadOnlyAdmin, TenantOwnedAdmin


class AssistantForm(forms.ModelForm[Assistant]):
    def clean_stateless(self) -> bool:
        self.instance.stateless = bool(self.cleaned_data["stateless"])
        configuration.check_assistant(self.instance)
        return self.instance.stateless


@admin.register(Assistant)
class AssistantAdmin(DiscreetAdmin):
    form = AssistantForm
    fields = ["name", "project_endpoint", "agent_name", "stateless", "idle_timeout", "blocked"]
    readonly_fields = ["blocked"]
    list_display = ["name", "project_endpoint", "agent_name", "stateless", "blocked"]
    search_fields = ["name"]


@admin.register(Grant)
class GrantAdmin(TenantOwnedAdmin):
    fields = ["tenant", "assistant"]
    list_display = ["assistant", "tenant"]


@admin.register(Checkup)
class CheckupAdmin(ReadOnlyAdmin):
    list_display = ["grant", "tenant", "passed", "made_at"]
    list_select_related = ["grant__assistant", "tenant"]
    list_filter = ["tenant", "passed"]


class PoolForm(OneTenantForm):
    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if not self.errors:
            try:
                configuration.check_pool(self.instance)
            except ValidationError as error:
                self.add_error(None, error)


@admin.register(Pool)
class PoolAdmin(TenantOwnedAdmin):
    form = PoolForm
    fields = [
        "tenant",
        "name",
        "grant",
        "is_default",
        "strategy",
        "max_sessions",
        "users_per_session",
        "turns_per_session",
        "paused",
    ]
    list_display = ["name", "tenant", "grant", "is_default", "strategy", "max_sessions", "paused"]
    list_select_related = ["tenant", "grant__assistant"]
    search_fields = ["name", "tenant__name"]

    def save_model(self, request: HttpRequest, obj: Pool, form: Any, change: bool) -> None:
        configuration.save_pool(obj)


@admin.register(TeamRoute)
class TeamRouteAdmin(TenantOwnedAdmin):
    fields = ["tenant", "team", "pool"]
    list_display = ["team", "pool", "tenant"]


@admin.register(PooledSession)
class PooledSessionAdmin(ReadOnlyAdmin):
    list_display = ["key", "tenant", "pool", "number", "state", "used_at", "retired_because"]
    list_filter = ["tenant", "state"]
    search_fields = ["key"]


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

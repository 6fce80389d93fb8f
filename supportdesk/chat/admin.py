"""Figures only: no title, text, reply, client id or response id."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from supportdesk.chat.models import (
    Conversation,
    DailyQuality,
    Helpdesk,
    Leftover,
    MaskedNumber,
    Retention,
    Review,
    SavedPrompt,
    SearchWords,
    Status,
    Turn,
)
from tenants.admin_base import ReadOnlyAdmin

FEW_CONVERSATIONS = 1000
LATEST_TURNS = 25_000


@admin.register(Conversation)
class ConversationAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "member", "created_at", "asked_at"]
    list_filter = ["tenant"]

    def get_ordering(self, request: HttpRequest) -> Any:
        return ["-asked_at"] if "tenant__id__exact" in request.GET else []  # either way, as an index has them


class RecentStatus(admin.SimpleListFilter):
    """No index has the status, and looking for a rare one in every turn takes most of a second."""

    title = f"status, among the latest {LATEST_TURNS:,} turns"
    parameter_name = "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return Status.choices

    def queryset(self, request: HttpRequest, turns: QuerySet[Turn]) -> QuerySet[Turn]:
        if not (status := self.value()):
            return turns
        if status not in Status.values:
            return turns.none()
        if status in (Status.QUEUED, Status.RUNNING):
            return turns.filter(status=status, pk__in=Turn.objects.filter(ended_at=None).values("pk"))
        newest = Turn.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        return turns.filter(status=status, pk__gt=newest - LATEST_TURNS)


@admin.register(Turn)
class TurnAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "member", "status", "problem", "session", "created_at", "ended_at"]
    list_select_related = ["tenant", "member", "session"]
    list_filter = ["tenant", RecentStatus]
    pages_counted_ahead = 1

    def get_queryset(self, request: HttpRequest) -> QuerySet[Turn]:
        """No index has the tenant, since it would cost every turn. A small one's are found by conversation."""
        turns, tenant = super().get_queryset(request), request.GET.get("tenant__id__exact", "")
        if tenant.isdecimal() and len(tenant) < 10:
            its_own = Conversation.objects.filter(tenant=int(tenant))
            if not its_own[FEW_CONVERSATIONS:].exists():
                return turns.filter(pk__in=Turn.objects.filter(conversation__in=its_own).values("pk"))
        return turns


@admin.register(Leftover)
class LeftoverAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "kind", "assistant", "due_at", "tries", "last_answer"]
    list_filter = ["tenant", "kind"]


@admin.register(Retention)
class RetentionAdmin(ReadOnlyAdmin):
    list_display = ["tenant", "days"]


@admin.register(MaskedNumber)
class MaskedNumberAdmin(ReadOnlyAdmin):
    list_display = ["label", "tenant", "prefix", "length"]
    list_filter = ["tenant"]


@admin.register(Helpdesk)
class HelpdeskAdmin(ReadOnlyAdmin):
    list_display = ["tenant", "url_pattern"]


@admin.register(SavedPrompt)
class SavedPromptAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "built_in", "hidden"]


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "kind", "created_at", "resolved_at"]


@admin.register(DailyQuality)
class DailyQualityAdmin(ReadOnlyAdmin):
    list_display = ["day", "tenant", "searched", "no_article", "up", "down"]
    list_filter = ["tenant"]


@admin.register(SearchWords)
class SearchWordsAdmin(ReadOnlyAdmin):
    list_display = ["conversation", "tenant"]

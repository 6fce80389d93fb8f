"""Figures only: no title, text, reply, client id or response id."""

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


@admin.register(Conversation)
class ConversationAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "member", "created_at", "asked_at"]
    list_filter = ["tenant"]

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["-asked_at"] if "tenant__id__exact" in request.GET else []  # either way, as an index has them


@admin.register(Turn)
class TurnAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "member", "status", "problem", "session", "created_at", "ended_at"]
    list_select_related = ["tenant", "member", "session"]
    list_filter = ["tenant", "status"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Turn]:
        turns = super().get_queryset(request)
        unfinished = request.GET.get("status__exact") in (Status.QUEUED, Status.RUNNING)
        return turns.filter(pk__in=Turn.objects.filter(ended_at=None).values("pk")) if unfinished else turns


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

"""Figures only: no title, text, reply, client id or response id."""

from django.contrib import admin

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
    Turn,
)
from tenants.admin_base import ReadOnlyAdmin


@admin.register(Conversation)
class ConversationAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "member", "created_at", "asked_at"]
    list_filter = ["tenant"]


@admin.register(Turn)
class TurnAdmin(ReadOnlyAdmin):
    list_display = ["id", "tenant", "member", "status", "problem", "session", "created_at", "ended_at"]
    list_select_related = ["tenant", "member", "session"]
    list_filter = ["tenant", "status"]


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

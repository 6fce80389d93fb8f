"""Figures only: no title, text, reply, client id or response id."""

from django.contrib import admin

from supportdesk.chat.models import Conversation, Leftover, MaskedNumber, Retention, Turn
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

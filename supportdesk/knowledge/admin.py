"""Operators look here. A tenant's admins make changes in its console."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from supportdesk.knowledge.models import Article, IndexPart, InstructionsVersion, Library, Passage
from tenants.admin_base import ReadOnlyAdmin


class KnowledgeAdmin(ReadOnlyAdmin):
    list_filter = ["tenant"]
    list_select_related = ["tenant"]


@admin.register(Library)
class LibraryAdmin(KnowledgeAdmin):
    list_display = ["id", "tenant", "has_published", "revision", "stored_index"]


@admin.register(InstructionsVersion)
class InstructionsVersionAdmin(KnowledgeAdmin):
    list_display = ["id", "tenant", "saved_at"]


@admin.register(Article)
class ArticleAdmin(KnowledgeAdmin):
    list_display = ["title", "tenant", "source", "published", "updated_at"]


@admin.register(Passage)
class PassageAdmin(KnowledgeAdmin):
    list_display = ["id", "tenant", "title", "position", "live"]


@admin.register(IndexPart)
class IndexPartAdmin(KnowledgeAdmin):
    list_display = ["id", "tenant", "name", "created_at"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).defer("data")

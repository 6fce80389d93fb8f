"""Operator's pages that make their changes through the same functions as every other doorway."""

import copy
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.text import capfirst

from supportdesk.pools import capacity
from tenants.admin_base import DiscreetAdmin
from tenants.scope import across_tenants


class ChangeAdmin(DiscreetAdmin):
    def store(self, row: Any) -> None:
        raise NotImplementedError

    def remove(self, row: Any) -> None:
        row.delete()

    def held_by(self, rows: Any) -> list[Model]:
        """Rows that rule a deletion out. Django would go on to load and list a whole history."""
        return []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        if holders := self.held_by(objs):
            return [], {}, set(), [f"{capfirst(each._meta.verbose_name)}: {each}" for each in holders]
        return super().get_deleted_objects(objs, request)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        """Its form rehearses the change, so that a refusal shows beside what was typed."""
        plain: Any = super().get_form(request, obj, change, **kwargs)

        def store(row: Any) -> None:
            with across_tenants():
                self.store(copy.copy(row))

        class Rehearsing(plain):  # type: ignore[misc]
            def _post_clean(self) -> None:
                super()._post_clean()
                try:
                    if not self.errors:
                        capacity.rehearse(lambda: store(self.instance))
                except ValidationError as error:
                    self.add_error(None, error.messages)

        return Rehearsing

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        self.store(obj)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.remove(row)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _all_or_nothing(super().changeform_view, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _all_or_nothing(super().delete_view, request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _all_or_nothing(super().changelist_view, request, *args, **kwargs)


def _all_or_nothing(view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
    try:
        with capacity.within_limits() if request.method == "POST" else nullcontext(), across_tenants():
            return view(request, *args, **kwargs)
    except ValidationError as error:
        list(messages.get_messages(request))  # drops the word of success that the view had queued
        messages.error(request, f"Nothing was changed. {' '.join(error.messages)}")
        return HttpResponseRedirect(request.get_full_path())

"""What the operator's pages share. Each lists its fields, so a new private field stays hidden by default."""

import json
from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.admin.views.main import PAGE_VAR
from django.contrib.contenttypes.models import ContentType
from django.http import HttpRequest

from tenants.admin_choices import QuickSelect
from tenants.admin_paging import ShortSightedPaginator
from tenants.models import TenantOwned
from tenants.text import storable


class DiscreetAdmin(admin.ModelAdmin[Any]):
    """Django lets the address filter on any column, with which a hidden value could be guessed letter by letter."""

    list_per_page = 25  # Django takes most of a millisecond to draw a row
    show_facets = admin.ShowFacets.NEVER  # they count the whole table for each choice of each filter

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, widget=QuickSelect, **kwargs)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        filters = (getattr(each, "parameter_name", each) for each in (*self.list_filter, self.date_hierarchy))
        offered = {name.split("__")[0] for name in filters if isinstance(name, str)}
        return (
            lookup.split("__")[0] in offered
            and value == storable(value)
            and super().lookup_allowed(lookup, value, request)
        )

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        try:
            return super().get_object(request, object_id, from_field)
        except OverflowError:  # Django checks an id's range only where the key is not also a reference
            return None

    # Django's own history would keep each row's name, and so a person's email, after the row is erased.

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> LogEntry:
        return self._log_by_number(request, obj, ADDITION, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> LogEntry:
        return self._log_by_number(request, obj, CHANGE, message)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> list[LogEntry]:
        return [self._log_by_number(request, row, DELETION, "") for row in queryset]

    def _log_by_number(self, request: HttpRequest, row: Any, kind: int, message: Any) -> LogEntry:
        return LogEntry.objects.create(
            user_id=str(request.user.pk),
            content_type=ContentType.objects.get_for_model(row),
            object_id=str(row.pk),
            object_repr=f"{self.opts.verbose_name} {row.pk}",
            action_flag=kind,
            change_message=message if isinstance(message, str) else json.dumps(message),
        )


class ReadOnlyAdmin(DiscreetAdmin):
    show_full_result_count = False
    list_max_show_all = 0  # "show all" trusts the count
    sortable_by: ClassVar[list[str]] = []  # the long tables have no index to sort by
    pages_counted_ahead = 39

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> Any:
        asked = request.GET.get(PAGE_VAR, "")
        page = int(asked) if asked.isdecimal() and len(asked) < 10 else 1
        return ShortSightedPaginator(queryset, per_page, (max(page, 1) + self.pages_counted_ahead) * per_page)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields or self.list_display

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OneTenantForm(forms.ModelForm[Any]):
    """Says in words what the database would refuse."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Tenants give their rows the same names, so a list of choices holds one tenant's, or says whose each is."""
        super().__init__(*args, **kwargs)
        field: Any
        for field in self.fields.values():
            if hasattr(field, "queryset") and issubclass(field.queryset.model, TenantOwned):
                rows = field.queryset.select_related()
                if self.instance.tenant_id:
                    field.queryset = rows.filter(tenant=self.instance.tenant_id)
                else:
                    field.queryset = rows.order_by("tenant__name", *rows.model._meta.ordering)
                    field.label_from_instance = lambda row: f"{row.tenant}: {row}"

    def clean(self) -> dict[str, Any]:
        values = super().clean() or {}
        tenant_id = values["tenant"].pk if values.get("tenant") else self.instance.tenant_id
        for name, value in list(values.items()):
            if isinstance(value, TenantOwned) and value.tenant_id != tenant_id:
                self.add_error(name, f"That belongs to {value.tenant}, another tenant.")
        return values

    def _get_validation_exclusions(self) -> set[str]:
        # The tenant is read-only on an existing row, and uniqueness is still per tenant.
        excluded: set[str] = super()._get_validation_exclusions()  # type: ignore[misc]
        return excluded - {"tenant"} if self.instance.tenant_id else excluded


class TenantOwnedAdmin(DiscreetAdmin):
    form = OneTenantForm
    list_filter = ["tenant"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        fixed: Sequence[str] = [name for name in ("tenant", *self.model.write_once) if name in (self.fields or ())]
        return [*self.readonly_fields, *fixed] if obj else self.readonly_fields

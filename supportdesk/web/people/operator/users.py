from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Permission
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html_join

from supportdesk.web.people.operator.base import PeopleAdmin, refusals_shown
from tenants import members, passwords
from tenants.admin_choices import QuickFilteredSelect
from tenants.models import Membership, User

RIGHTS = ["is_staff", "is_superuser", "groups", "user_permissions"]


class UserAdmin(PeopleAdmin):
    """It neither shows nor sets a password. The person chooses their own, through a reset link."""

    fieldsets = [
        (None, {"fields": ["username", "email", "is_active", "memberships", "last_login", "date_joined"]}),
        ("Operator's rights", {"fields": [*RIGHTS]}),
    ]
    list_display = ["__str__", "is_active", "is_staff", "last_login"]
    list_filter = ["is_active", "is_staff", "is_superuser"]
    search_fields = ["email", "username"]
    ordering = ["email", "username"]
    actions = ["reset_links", "disable", "enable"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Nobody raises their own rights, or locks the last operator out.
        fixed = ["is_active", *RIGHTS] if obj == request.user else [] if _is_superuser(request) else RIGHTS
        return ["memberships", "last_login", "date_joined", *fixed]

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "user_permissions":  # each one's name holds its model's
            kwargs["queryset"] = Permission.objects.select_related("content_type")
        widget = QuickFilteredSelect(db_field.verbose_name, is_stacked=False)
        return super().formfield_for_manytomany(db_field, request, widget=widget, **kwargs)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and (not (obj and obj.is_staff) or _is_superuser(request))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        allowed = super().has_delete_permission(request, obj) and self.has_change_permission(request, obj)
        return allowed and obj != request.user

    def memberships(self, user: User) -> str:
        found = Membership.objects.filter(user=user.pk).select_related("tenant") if user.pk else []
        rows = ((each.tenant, each.get_role_display(), "" if each.active else ", deactivated") for each in found)
        return format_html_join("", "<div>{}: {}{}</div>", rows) or "None"

    def store(self, row: User) -> None:
        with refusals_shown():
            members.save_account(row)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, lacking, protected = super().get_deleted_objects(objs, request)
        held = Membership.objects.filter(user__in=list(objs)).select_related("tenant")
        reasons = [
            f"{each} is a member of {each.tenant}. Disable the account, or erase the member there." for each in held
        ]
        return (listed, counts, set(), reasons) if reasons else (listed, counts, lacking, protected)

    def _permitted(self, request: HttpRequest, users: QuerySet[User]) -> QuerySet[User]:
        if not all(self.has_change_permission(request, user) for user in users):
            raise ValidationError("Only a superuser may change an operator's account.")
        return users

    @admin.action(description="Make password reset links", permissions=["change"])
    def reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        with refusals_shown():
            links = [(str(user), passwords.reset_link(user)) for user in self._permitted(request, users)]
        text = "Whoever holds a link can set that account's password. Check who is asking before you hand it over."
        return self.show_links(request, "Password reset links", text, links)

    @admin.action(description="Disable in every tenant", permissions=["change"])
    def disable(self, request: HttpRequest, users: QuerySet[User]) -> None:
        if request.user in users:
            raise ValidationError("You cannot disable your own account.")
        self._set_active(request, users, False)

    @admin.action(description="Enable", permissions=["change"])
    def enable(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self._set_active(request, users, True)

    def _set_active(self, request: HttpRequest, users: QuerySet[User], active: bool) -> None:
        with refusals_shown():
            for user in self._permitted(request, users):
                members.set_account_active(user, active)
        self.message_user(request, f"Accounts {'enabled' if active else 'disabled'}: {len(users)}.")


def _is_superuser(request: HttpRequest) -> bool:
    return isinstance(request.user, User) and request.user.is_superuser

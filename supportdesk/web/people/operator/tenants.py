from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from supportdesk.operations import doctor
from supportdesk.pools import lifecycle as pool_lifecycle
from supportdesk.pools import moves
from supportdesk.pools.models import Grant, Pool, PooledSession, SessionState, Usage
from supportdesk.web.people.operator.base import PeopleAdmin, refusals_shown
from tenants import invitations, lifecycle, members, roster
from tenants.models import Membership, Role, Tenant
from tenants.scope import tenant_scope


def _count(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.order_by().values(count=Func(F("pk"), function="COUNT", output_field=IntegerField())))


def _link(listing: str, tenant: Tenant, text: object) -> str:
    url = reverse(f"admin:{listing}_changelist")
    return format_html('<a href="{}?tenant__id__exact={}">{}</a>', url, tenant.pk, text)


def _grant_link(tenant: Tenant) -> str:
    # In a new tab, since one of the pages that offer it shows a link only once.
    url = reverse("admin:pools_grant_add", query={"tenant": tenant.pk})
    return format_html('<a href="{}" target="_blank">Grant the tenant an assistant</a>', url)


def _last_checkup(grant: Grant) -> str:
    if not (checkup := getattr(grant, "checkup", None)):
        return "not tested yet"
    url = reverse("admin:pools_checkup_change", args=[checkup.pk])
    return format_html('<a href="{}">{} doctor</a>', url, "passed" if checkup.passed else "did not pass")


class NewTenantForm(forms.ModelForm[Tenant]):
    first_admin = forms.EmailField(
        max_length=roster.LONGEST_EMAIL, help_text="Their email. The next page shows their invitation link."
    )


class TenantAdmin(PeopleAdmin):
    list_display = ["name", "slug", "state", "member_count", "admin_count", "pool_count", "sessions", "turns", "failed"]
    list_filter = ["suspended", "created_at"]
    search_fields = ["name", "slug"]
    actions = ["suspend", "resume", "drain", "run_doctor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tenant]:
        active = Membership.objects.filter(tenant=OuterRef("pk"), active=True)
        live = PooledSession.objects.filter(tenant=OuterRef("pk")).exclude(state=SessionState.RETIRED)
        turns = Usage.objects.filter(pool__tenant=OuterRef("pk"), asked_at__gte=timezone.now() - timedelta(days=1))
        return Tenant.objects.annotate(
            n_members=_count(active),
            n_admins=_count(active.filter(role=Role.ADMIN, user__is_active=True)),
            n_pools=_count(Pool.objects.filter(tenant=OuterRef("pk"))),
            n_sessions=_count(live),
            n_turns=_count(turns),
            n_failed=_count(turns.filter(status="failed")),
        )

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **kwargs, **({} if obj else {"form": NewTenantForm}))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if not obj:
            return [(None, {"fields": ["name", "slug", "first_admin"]})]
        glance = ["member_count", "admins", "pools", "assistants", "sessions", "turns", "failed", "audit_log"]
        return [(None, {"fields": ["name", "slug", "suspended", "created_at"]}), ("At a glance", {"fields": glance})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug", "created_at", *self.get_fieldsets(request, obj)[1][1]["fields"]] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # its responses would stay behind in Foundry; `purge-tenant` deletes them too

    def store(self, row: Tenant) -> None:
        with refusals_shown():
            if row.pk:
                lifecycle.change_tenant(row, name=row.name, suspended=row.suspended)
            else:
                row.pk = lifecycle.create_tenant(row.slug, row.name).pk

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            members.add_member(obj.pk, form.cleaned_data["first_admin"], Role.ADMIN)

    def response_add(self, request: HttpRequest, obj: Tenant, post_url_continue: str | None = None) -> HttpResponse:
        links = invitations.invite_all(obj.pk, Membership.objects.all())
        text = format_html("Give this link to its first admin. {}, so that they can make a pool.", _grant_link(obj))
        return self.show_links(request, f"{obj} is ready for its first admin", text, links)

    @admin.display(ordering="suspended")
    def state(self, tenant: Tenant) -> str:
        return "Being purged" if tenant.purging else "Suspended" if tenant.suspended else "Active"

    @admin.display(description="Members", ordering="n_members")
    def member_count(self, tenant: Any) -> str:
        return _link("tenants_membership", tenant, f"{tenant.n_members:,}")

    @admin.display(description="Joined admins", ordering="n_admins")
    def admin_count(self, tenant: Any) -> str:
        return str(tenant.n_admins)

    @admin.display(description="Pools", ordering="n_pools")
    def pool_count(self, tenant: Any) -> str:
        return _link("pools_pool", tenant, tenant.n_pools)

    @admin.display(ordering="n_sessions")
    def sessions(self, tenant: Any) -> str:
        return _link("pools_pooledsession", tenant, tenant.n_sessions)

    @admin.display(description="Turns in 24 h", ordering="n_turns")
    def turns(self, tenant: Any) -> str:
        return _link("pools_usage", tenant, f"{tenant.n_turns:,}")

    @admin.display(description="Failed in 24 h", ordering="n_failed")
    def failed(self, tenant: Any) -> str:
        return f"{tenant.n_failed:,}"

    def admins(self, tenant: Tenant) -> str:
        found = Membership.objects.filter(tenant=tenant, role=Role.ADMIN, active=True).order_by("email")[:50]
        return _lines("tenants_membership", [(each, "" if each.user_id else "has not joined") for each in found])

    def pools(self, tenant: Tenant) -> str:
        def about(pool: Pool) -> str:
            return f"{pool.strategy}, at most {pool.max_sessions} sessions{', paused' if pool.paused else ''}"

        return _lines("pools_pool", [(pool, about(pool)) for pool in Pool.objects.filter(tenant=tenant)])

    def assistants(self, tenant: Tenant) -> str:
        grants = Grant.objects.filter(tenant=tenant).select_related("assistant", "checkup")
        listed = _lines("pools_assistant", [(grant.assistant, _last_checkup(grant)) for grant in grants])
        return format_html("<div><div>{}</div>{}</div>", listed, _grant_link(tenant))

    def audit_log(self, tenant: Tenant) -> str:
        return _link("tenants_auditentry", tenant, "Show its entries")

    @admin.action(description="Suspend", permissions=["change"])
    def suspend(self, request: HttpRequest, tenants: QuerySet[Any]) -> HttpResponse | None:
        lines = [f"{tenant}: members locked out at once: {tenant.n_members:,}" for tenant in tenants]
        if question := self.ask_first(request, "Suspend these tenants?", lines):
            return question
        self._set_suspended(request, tenants, True)
        return None

    @admin.action(description="Resume", permissions=["change"])
    def resume(self, request: HttpRequest, tenants: QuerySet[Tenant]) -> None:
        self._set_suspended(request, tenants, False)

    def _set_suspended(self, request: HttpRequest, tenants: QuerySet[Tenant], suspended: bool) -> None:
        with refusals_shown():
            for tenant in tenants:
                lifecycle.change_tenant(tenant, suspended=suspended)
        self.message_user(request, f"{'Suspended' if suspended else 'Resumed'}: {', '.join(map(str, tenants))}.")

    def has_pools_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("pools.change_pool")

    @admin.action(description="Drain every session", permissions=["pools"])
    def drain(self, request: HttpRequest, tenants: QuerySet[Tenant]) -> HttpResponse | None:
        pools = list(Pool.objects.filter(tenant__in=tenants.values("pk")).select_related("tenant", "grant__assistant"))
        lines = [f"{pool.tenant}, pool {pool.name}: members to move: {_seated(pool):,}" for pool in pools]
        lines.append("Each moves at their next shift. Notes or files in their old session do not follow them.")
        if question := self.ask_first(request, "Drain these tenants' sessions?", lines):
            return question
        moved = sum(pool_lifecycle.rotate(pool, moves.When.NEXT_SHIFT) for pool in pools)
        self.message_user(request, f"Pools drained: {len(pools)}. Members to move: {moved}.")
        return None

    @admin.action(description="Run doctor", permissions=["pools"])
    def run_doctor(self, request: HttpRequest, tenants: QuerySet[Tenant]) -> None:
        started = sum(map(doctor.start_examining, list(Grant.objects.filter(tenant__in=tenants.values("pk")))))
        self.message_user(request, f"Tests started: {started}. Each tenant's page shows the results.")


def _seated(pool: Pool) -> int:
    with tenant_scope(pool.tenant_id):
        return moves.to_close(pool, moves.ROTATED).count


def _lines(page: str, rows: list[tuple[Any, str]]) -> str:
    linked = ((reverse(f"admin:{page}_change", args=[row.pk]), row, note) for row, note in rows)
    return format_html_join("", '<div><a href="{}">{}</a> <span class="quiet">{}</span></div>', linked) or "None"

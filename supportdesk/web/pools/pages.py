"""The list of pools, and the live view of one."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from supportdesk.operations import doctor, pool_status
from supportdesk.operations.demo import busy_shift
from supportdesk.operations.pool_status import PoolStatus, SessionStatus
from supportdesk.pools import capacity, moves, routing
from supportdesk.pools.models import Checkup, Grant, Pool, SessionState
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.pools.forms import STRATEGY_WORDS
from supportdesk.web.pools.lookup import pool_or_404, session_or_404

ROWS_PER_PAGE = 50


@admin_page
def pools(request: TenantRequest) -> HttpResponse:
    found = list(Pool.objects.select_related("grant__assistant", "grant__checkup").annotate(teams=Count("routes")))
    heads, awake = routing.head_counts(), pool_status.awake_by_pool()
    rows = []
    for each in sorted(found, key=lambda each: (not each.is_default, each.name)):
        members = heads.get(each.pk, 0) + (heads.get(None, 0) if each.is_default else 0)
        over_size = pool_status.is_over_size(each, members)
        rows.append({"pool": each, "members": members, "awake": awake[each.pk], "over_size": over_size})
    context = {
        "rows": rows,
        "has_assistant": Grant.objects.exists(),
        "unserved": 0 if any(each.is_default for each in found) else heads.get(None, 0),
        "cap": capacity.cap_of(request.member.tenant_id),
        "sessions": sum(each.max_sessions for each in found),
    }
    return render(request, "pools/list.html", context)


def _live_context(request: TenantRequest, pk: int) -> dict[str, Any]:
    shown = pool_or_404(pk)
    status = PoolStatus(shown)
    checkup: Checkup | None = getattr(shown.grant, "checkup", None)
    return {
        "pool": shown,
        "slug": shown.tenant.slug,
        "status": status,
        "page": Paginator(status.sessions, ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "checkup": checkup,
        "checks": doctor.checks_of(checkup) if checkup else [],
        "examining": doctor.is_examining(shown.grant),
        "simulating": busy_shift.is_running(shown),
    }


@admin_page
def pool(request: TenantRequest, pk: int) -> HttpResponse:
    context = _live_context(request, pk)
    shown: Pool = context["pool"]
    context |= {
        "strategy": STRATEGY_WORDS[shown.strategy][0],
        "offers_shift": busy_shift.is_offered(shown.tenant),
        # It reads every placement, so it is left out of what the page asks for each second.
        "misplaced": moves.to_fit(shown, shown.limits).count,
    }
    return render(request, "pools/pool.html", context)


@admin_page
def live(request: TenantRequest, pk: int) -> HttpResponse:
    return render(request, "pools/live.html", _live_context(request, pk))


@admin_page
def retired(request: TenantRequest, pk: int) -> HttpResponse:
    shown = pool_or_404(pk)
    rows = shown.sessions.filter(state=SessionState.RETIRED).select_related("assistant").order_by("-retired_at", "-pk")
    page, busy = Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page")), pool_status.busy_slots()
    sessions = [SessionStatus(row, busy=busy.get(row.pk, 0)) for row in page]
    context = {"pool": shown, "slug": shown.tenant.slug, "page": page, "retired": sessions}
    return render(request, "pools/retired.html", context)


@admin_page
def session(request: TenantRequest, pk: int, session: int) -> HttpResponse:
    row = session_or_404(shown := pool_or_404(pk), session)
    members = routing.members_of(shown.pk, shown.is_default).filter(placement__session=row).order_by("email")
    context = {
        "pool": shown,
        "slug": shown.tenant.slug,
        "session": SessionStatus(row, busy=pool_status.busy_slots().get(row.pk, 0)),
        "page": Paginator(members.values("email", "team__name", "placement__leaving"), ROWS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "pools/session.html", context)

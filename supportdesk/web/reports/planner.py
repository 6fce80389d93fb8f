from decimal import Decimal

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from supportdesk.pools.models import Assistant
from supportdesk.pools.planner import Outcome
from supportdesk.pools.planner.search import FILLING
from supportdesk.pools.policy import Limits
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.pools.forms import STRATEGY_WORDS
from supportdesk.web.pools.lookup import pool_or_404
from supportdesk.web.reports.figures import money, number, seconds
from supportdesk.web.reports.planning import FEWEST_TURNS, plan_for


@admin_page
@require_safe
def page(request: TenantRequest, pk: int) -> HttpResponse:
    return render(request, "reports/planner.html", {"pool": pool_or_404(pk)})


@admin_page
@require_safe
def result(request: TenantRequest, pk: int) -> HttpResponse:
    """The part of the page that takes a while."""
    pool = pool_or_404(pk)
    plan, prices = plan_for(pool), pool.grant.assistant
    context: dict[str, object] = {"pool": pool, "plan": plan, "fewest": FEWEST_TURNS}
    if found := plan.comparison:
        best = found.best
        context |= {
            "current": _shown(found.current.limits, found.current.outcome, prices),
            "best": best and _shown(best.limits, best.outcome, prices),
            "per_member": _shown(None, found.per_member, prices),
            "rows": [_shown(row.limits, row.outcome, prices) for row in found.rows if row.limits != pool.limits],
        }
    return render(request, "reports/plan.html", context)


def _shown(limits: Limits | None, outcome: Outcome, prices: Assistant) -> dict[str, object]:
    return {
        "limits": limits,
        "title": limits and STRATEGY_WORDS[limits.strategy][0],
        "counts_members": limits and limits.strategy in FILLING,
        "outcome": outcome,
        "hours": number(outcome.session_hours, 1),
        "cost": money(Decimal(outcome.session_hours) * prices.session_hour_price, prices.currency),
        "wait": seconds(outcome.wait_p99),
    }

from datetime import datetime
from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.dateformat import format as format_date
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe
from django_stubs_ext import StrOrPromise

from supportdesk.pools.models import Pool
from supportdesk.pools.reports.awake import hour_of, start_of
from supportdesk.pools.reports.costs import Cost
from supportdesk.pools.reports.reading import tallies
from supportdesk.pools.reports.tally import Tally, percentile
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.pools.lookup import pool_or_404
from supportdesk.web.reports import causes
from supportdesk.web.reports.charts import CHARTS
from supportdesk.web.reports.figures import money, number, seconds
from tenants.scope import database_time


class Period(NamedTuple):
    label: StrOrPromise
    step: int  # hours
    points: int
    note: StrOrPromise

    def ending(self, now: datetime) -> range:
        stop = (hour_of(now) // self.step + 1) * self.step
        return range(stop - self.points * self.step, stop, self.step)


PERIODS = {
    "day": Period(_("Day"), 1, 24, _("The last 24 hours, by the hour, in UTC.")),
    "week": Period(_("Week"), 4, 42, _("The last 7 days, in steps of four hours, in UTC.")),
    "month": Period(_("Month"), 24, 30, _("The last 30 days, by the day, in UTC.")),
}


@admin_page
@require_safe
def page(request: TenantRequest, pk: int) -> HttpResponse:
    pool, now = pool_or_404(pk), database_time()
    period = PERIODS.get(request.GET.get("period", ""), PERIODS["week"])
    span = period.ending(now)
    points = tallies(pool, span, now)
    total = Tally.sum(points)
    context = {"pool": pool, "periods": PERIODS, "period": period, "first": start_of(span.start), "last": now}
    if total.counts["turns"] or total.session_hours:
        context |= _summary(pool, total) | _charts(span, points)
    return render(request, "reports/report.html", context)


def _summary(pool: Pool, total: Tally) -> dict[str, object]:
    prices, counts = pool.grant.assistant, total.counts
    cost = Cost.of(total, prices)
    amounts = ("sessions", "unpooled_sessions", "tokens", "total", "unpooled_total", "saved")
    return {
        "total": total,
        "figures": [
            (_("Turns"), number(counts["turns"])),
            (_("Failed"), number(counts["failed"])),
            (_("Wait, 99th percentile"), seconds(percentile(total.waits, 99))),
            (_("First text, median"), seconds(percentile(total.first_texts, 50))),
            (_("Estimated cost"), money(cost.total, prices.currency)),
        ],
        "prices": prices,
        "cost": {name: money(getattr(cost, name), prices.currency) for name in amounts},
        "saved_percent": round(100 * cost.saved / cost.unpooled_total) if cost.saved > 0 else 0,
        "delays": causes.delays(total),
        "failures": causes.failures(total),
    }


def _charts(span: range, points: list[Tally]) -> dict[str, object]:
    labels = [format_date(start_of(hour), "D j M" if span.step == 24 else "D j M, H:i") for hour in span]
    charts = [
        {
            "title": chart.title,
            "places": chart.places,
            "bars": chart.bars,
            "series": [
                {"label": each.label, "tone": each.tone, "values": list(map(each.read, points))}
                for each in chart.series
            ],
        }
        for chart in CHARTS
    ]
    return {"plots": {"times": [hour * 3600 for hour in span], "labels": labels, "charts": charts}}

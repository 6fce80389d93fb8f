"""A pool's figures up to this moment: its roll-ups, plus the turns that have ended since."""

from collections import Counter
from datetime import datetime

from supportdesk.pools.models import Pool
from supportdesk.pools.reports import hours
from supportdesk.pools.reports.awake import HOUR_MS, hour_of, totals
from supportdesk.pools.reports.models import HourlyUsage
from supportdesk.pools.reports.rollup import catch_up
from supportdesk.pools.reports.tally import Tally


def tallies(pool: Pool, span: range, now: datetime) -> list[Tally]:
    """One for each `span.step` hours of the span."""
    found = _by_hour(pool, span, now)
    return [Tally.sum([found[n] for n in range(first, first + span.step) if n in found]) for first in span]


def _by_hour(pool: Pool, span: range, now: datetime) -> dict[int, Tally]:
    this_hour = hour_of(now)
    stored = HourlyUsage.objects.filter(pool=pool, hour__gte=span.start, hour__lt=min(span.stop, this_hour))
    while True:
        mark = hours.bookmark(pool.tenant_id)
        if len(batch := hours.next_batch(mark)) == hours.BATCH:
            catch_up(pool.tenant_id)
            continue
        rows = list(stored.values_list("hour", "counts", "waits", "first_texts"))
        fresh = hours.hours_with(pool, hours.unsettled(mark) + batch, also=[this_hour])
        if hours.bookmark(pool.tenant_id).version == mark.version:  # or some turns would count twice
            break
    # A session is booked until its idle timeout, but only the time that has passed is spent.
    current = fresh[this_hour]
    for key, spent in totals(current.awake, round(now.timestamp() * 1000) - this_hour * HOUR_MS).items():
        current.tally.counts[key] = spent
    found = {number: Tally(Counter(counts), waits, first_texts) for number, counts, waits, first_texts in rows}
    return found | {number: hour.tally for number, hour in fresh.items() if number <= this_hour}

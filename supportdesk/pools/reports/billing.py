"""Use and cost by pool and day, with the prices beside them, so that each line of a bill can be checked."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal

from supportdesk.pools.models import Pool
from supportdesk.pools.reports.awake import HOUR_MS, hour_of, start_of
from supportdesk.pools.reports.costs import Cost
from supportdesk.pools.reports.reading import tallies
from supportdesk.pools.reports.tally import percentile

MOST_DAYS = 366
COUNTS = ("turns", "completed", "stopped", "failed", "input_tokens", "output_tokens")
COLUMNS = (
    *("date_utc", "tenant", "pool", "assistant", *COUNTS, "session_hours", "currency"),
    *("session_hour_price", "million_input_tokens_price", "million_output_tokens_price"),
    *("session_cost", "token_cost", "total_cost", "session_per_member_hours", "session_per_member_total_cost"),
    *("wait_p99_seconds", "first_text_p50_seconds", "note"),
)


def daily_rows(pools: Iterable[Pool], first: date, last: date, now: datetime) -> Iterator[list[object]]:
    """A row of COLUMNS for each pool and each day that has begun."""
    begin, end = (hour_of(datetime.combine(day, time(), UTC)) for day in (first, min(last, now.date())))
    days = range(begin, end + 24, 24)
    for pool in pools:
        prices = pool.grant.assistant
        for hour, tally in zip(days, tallies(pool, days, now), strict=True):
            day, cost = start_of(hour).date(), Cost.of(tally, prices)
            # Rounded before they are added, so that the row adds up as it is written.
            sessions, unpooled, tokens = (
                round(cost.sessions, 4),
                round(cost.unpooled_sessions, 4),
                round(cost.tokens, 4),
            )
            notes = {"made-up demo data": pool.tenant.is_demo, "day not over": day == now.date()}
            yield [
                *(day.isoformat(), pool.tenant.name, pool.name, prices.name),
                *(tally.counts[name] for name in COUNTS),
                *(_hours(tally.counts["session_ms"]), prices.currency),
                *(prices.session_hour_price, prices.input_token_price, prices.output_token_price),
                *(sessions, tokens, sessions + tokens, _hours(tally.counts["unpooled_ms"]), unpooled + tokens),
                *(percentile(tally.waits, 99), percentile(tally.first_texts, 50)),
                ", ".join(note for note, applies in notes.items() if applies),
            ]


def _hours(milliseconds: int) -> Decimal:
    return round(Decimal(milliseconds) / HOUR_MS, 4)

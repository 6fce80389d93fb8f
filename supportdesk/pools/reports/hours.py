"""Adds turns to stored hours, in memory. The roll-up saves the result and a report shows it, so the two agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from supportdesk.pools.models import Pool, Usage
from supportdesk.pools.reports.awake import Awake, by_hour, cover, hour_of, totals
from supportdesk.pools.reports.models import Bookmark, HourlyUsage
from supportdesk.pools.reports.tally import Ended, Tally, held_ms, member_key

BATCH = 2000


@dataclass(slots=True)
class Hour:
    tally: Tally = field(default_factory=Tally)
    awake: Awake = field(default_factory=dict)


def bookmark(tenant_id: int) -> Bookmark:
    return Bookmark.objects.first() or Bookmark(tenant_id=tenant_id)


def _read(usage: QuerySet[Usage], most: int | None = None) -> list[Ended]:
    return list(map(Ended._make, usage.order_by("pk").values_list(*Ended._fields)[:most]))


def next_batch(mark: Bookmark) -> list[Ended]:
    return _read(Usage.objects.filter(pk__gt=mark.last_usage), BATCH)


def unsettled(mark: Bookmark) -> list[Ended]:
    return _read(Usage.objects.filter(pk__in=mark.unsettled))


def hours_with(pool: Pool, turns: Iterable[Ended], also: Iterable[int] = ()) -> dict[int, Hour]:
    """Each hour that these turns touch, and those in `also`: what is stored, plus the pool's turns among them."""
    idle_ms = pool.grant.assistant.idle_timeout * 1000
    hours = defaultdict(Hour, {number: Hour() for number in also})
    for turn in turns:
        if turn.pool_id != pool.pk:
            continue
        hours[hour_of(turn.asked_at)].tally.add(turn)
        if turn.started_at:
            started = round(turn.started_at.timestamp() * 1000)
            keys = f"s{turn.session_id}", member_key(turn.member__identity, turn.session_id)
            for number, begin, end in by_hour(started, started + held_ms(turn.duration_ms) + idle_ms):
                awake = hours[number].awake
                for key in keys:
                    cover(awake.setdefault(key, []), begin, end)
    for stored in HourlyUsage.objects.filter(pool=pool, hour__in=list(hours)):
        hour, counts = hours[stored.hour], Counter(stored.counts)
        counts.subtract(totals(stored.awake or {}))  # it comes back below, united with the new time
        hour.tally = Tally.sum([hour.tally, Tally(counts, stored.waits, stored.first_texts)])
        for key, edges in (stored.awake or {}).items():
            for begin, end in zip(edges[::2], edges[1::2], strict=True):
                cover(hour.awake.setdefault(key, []), begin, end)
    for hour in hours.values():
        hour.tally.counts.update(totals(hour.awake))
    return hours

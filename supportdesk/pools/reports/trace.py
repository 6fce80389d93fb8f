"""A pool's recent turns, as the planner replays them."""

from dataclasses import dataclass
from datetime import datetime
from statistics import median

from django.db.models import Q

from supportdesk.pools.models import Pool, Usage
from supportdesk.pools.planner import Turn
from supportdesk.pools.reports.awake import hour_of, start_of
from supportdesk.pools.reports.reading import tallies
from supportdesk.pools.reports.tally import held_ms, member_key

HOURS = 7 * 24
MOST_TURNS = 100_000
COLUMNS = "asked_at", "started_at", "wait_ms", "duration_ms", "member__identity", "session_id"


@dataclass(frozen=True, slots=True)
class History:
    turns: list[Turn]
    begin: datetime
    end: datetime
    is_part: bool  # the week held more than MOST_TURNS


def busiest_stretch(turns_by_hour: list[int], most: int) -> range:
    """The fewest hours in a row that hold more than `most` turns, or else all. The latest hours might be a Sunday's."""
    best, first, held = range(len(turns_by_hour)), 0, 0
    for last, turns in enumerate(turns_by_hour):
        held += turns
        while held - turns_by_hour[first] > most:
            held -= turns_by_hour[first]
            first += 1
        if held > most and last + 1 - first <= len(best):
            best = range(first, last + 1)
    return best


def recent_history(pool: Pool, now: datetime) -> History:
    week = range(hour_of(now) + 1 - HOURS, hour_of(now) + 1)
    counts = [tally.counts["turns"] for tally in tallies(pool, week, now)]
    stretch = busiest_stretch(counts, MOST_TURNS)
    # Someone who gave up in the queue is demand too.
    demand = Usage.objects.filter(Q(started_at__isnull=False) | Q(wait_ms__gt=0), pool=pool).order_by("asked_at")
    turns: list[Turn] = []
    gave_up: list[tuple[float, str]] = []
    keys: dict[str, str] = {}
    for hour in (week[at] for at in stretch if counts[at]):  # small reads, between which the streams get their turn
        rows = demand.filter(asked_at__gte=start_of(hour), asked_at__lt=start_of(hour + 1)).values_list(*COLUMNS)
        for asked, started, wait, duration, member, session in rows[: MOST_TURNS - len(turns) - len(gave_up)]:
            key = keys.setdefault(name := member_key(member, session), name)
            if started:
                turns.append((started.timestamp() - wait / 1000, key, held_ms(duration) / 1000))
            else:
                gave_up.append((asked.timestamp(), key))
    if turns and gave_up:
        usual = median(duration for _, _, duration in turns)
        turns += [(asked, key, usual) for asked, key in gave_up]
    end = min(start_of(week.start + stretch.stop), now)
    return History(turns, start_of(week[stretch.start]), end, is_part=sum(counts) > MOST_TURNS)

"""When sessions were awake within one hour. Turns overlap, so their time can be united but not added."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime

HOUR_MS = 3_600_000

# By "sID" for a pooled session and `member_key` for the one that a member would have had: the milliseconds into the
# hour at which it woke, fell asleep, woke again and so on.
Awake = dict[str, list[int]]


def hour_of(moment: datetime) -> int:
    return int(moment.timestamp() // 3600)


def start_of(hour: int) -> datetime:
    return datetime.fromtimestamp(hour * 3600, UTC)


def by_hour(begin: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Cut a span of milliseconds since 1970 into (hour, begin, end)."""
    for hour in range(begin // HOUR_MS, (end - 1) // HOUR_MS + 1):
        yield hour, max(begin - hour * HOUR_MS, 0), min(end - hour * HOUR_MS, HOUR_MS)


def cover(edges: list[int], begin: int, end: int) -> None:
    first, last = bisect_left(edges, begin), bisect_right(edges, end)
    # An odd position lies inside a span, which then supplies that edge.
    edges[first:last] = [begin][first % 2 :] + [end][last % 2 :]


def totals(awake: Awake, until: int = HOUR_MS) -> dict[str, int]:
    found = {"session_ms": 0, "unpooled_ms": 0}
    for key, edges in awake.items():
        past = [min(edge, until) for edge in edges]
        found["session_ms" if key[0] == "s" else "unpooled_ms"] += sum(past[1::2]) - sum(past[::2])
    return found

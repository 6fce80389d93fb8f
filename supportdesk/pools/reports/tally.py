"""Figures that can be added up, so that any stretch of time is the sum of its hours."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2s
from itertools import accumulate, zip_longest
from typing import NamedTuple, Self

from django.conf import settings

from supportdesk.foundry.errors import Fault
from supportdesk.pools.planner import WAIT_TARGET

# The upper ends of a histogram's bins, in milliseconds: twenty to each power of ten, up to the longest that is stored.
BINS = [0, *(round(10 ** (step / 20)) for step in range(20, 188))]
SHORTAGES = frozenset({Fault.THROTTLED, Fault.SESSION_QUOTA, Fault.REGION_FULL, Fault.SUBNET_FULL, Fault.NOT_READY})
HELD, FAILED = "held:", "failed:"


def held_ms(duration_ms: int) -> int:
    """A dead server's turn is ended when another notices, which may be days after its session fell asleep."""
    return min(duration_ms, round((settings.RETRY_SECONDS + settings.TURN_SECONDS) * 1000))


def member_key(identity: str | None, session: int | None) -> str:
    """Not from the member's number, which stays in the audit log: once they are erased, nothing leads to this key.

    Erased members cannot be told apart, so those of one session count as one.
    """
    return f"m{blake2s(identity.encode(), digest_size=6).hexdigest()}" if identity else f"m-{session}"


class Ended(NamedTuple):
    """The columns of `Usage` that reports read."""

    id: int
    pool_id: int
    member__identity: str | None
    session_id: int | None
    asked_at: datetime
    started_at: datetime | None
    status: str
    problem: str
    queued_for: str
    retried_for: str
    wait_ms: int
    first_text_ms: int | None
    duration_ms: int
    input_tokens: int
    output_tokens: int


@dataclass(slots=True)
class Tally:
    """`counts` holds turns, each status, tokens, awake time, `held:REASON` and `failed:PROBLEM`."""

    counts: Counter[str] = field(default_factory=Counter)
    waits: list[int] = field(default_factory=list)
    first_texts: list[int] = field(default_factory=list)

    def add(self, turn: Ended) -> None:
        counts = self.counts
        counts["turns"] += 1
        counts[turn.status] += 1
        counts["input_tokens"] += turn.input_tokens
        counts["output_tokens"] += turn.output_tokens
        if turn.status == "failed":
            counts[FAILED + turn.problem] += 1
        if turn.queued_for and turn.wait_ms >= WAIT_TARGET * 1000:
            counts[HELD + turn.queued_for] += 1
        if reason := turn.problem if turn.problem in SHORTAGES else turn.retried_for:
            counts[HELD + reason] += 1
        _observe(self.waits, turn.wait_ms)
        if turn.first_text_ms is not None:
            _observe(self.first_texts, turn.first_text_ms)

    @classmethod
    def sum(cls, tallies: Sequence[Self]) -> Self:
        counts: Counter[str] = Counter()
        for tally in tallies:
            counts.update(tally.counts)
        return cls(counts, _merged(each.waits for each in tallies), _merged(each.first_texts for each in tallies))

    def under(self, prefix: str) -> Counter[str]:
        return Counter({key.removeprefix(prefix): n for key, n in self.counts.items() if key.startswith(prefix)})

    @property
    def session_hours(self) -> float:
        return self.counts["session_ms"] / 3_600_000

    @property
    def unpooled_hours(self) -> float:
        """With a session for each member."""
        return self.counts["unpooled_ms"] / 3_600_000


def percentile(histogram: list[int], percent: int) -> float | None:
    """In seconds. It is the upper end of a bin, so never too low, and above 10 ms at most a seventh too high."""
    if not (total := sum(histogram)):
        return None
    rank = total - total * (100 - percent) // 100
    return BINS[bisect_left(list(accumulate(histogram)), rank)] / 1000


def _observe(histogram: list[int], milliseconds: int) -> None:
    at = bisect_left(BINS, milliseconds)
    if at >= len(histogram):
        histogram += [0] * (at + 1 - len(histogram))
    histogram[at] += 1


def _merged(histograms: Iterable[list[int]]) -> list[int]:
    return list(map(sum, zip_longest(*histograms, fillvalue=0)))

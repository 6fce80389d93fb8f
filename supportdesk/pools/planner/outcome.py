"""What goes into a replay, and what comes out. Times are in seconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

Turn = tuple[float, str, float]  # when it was asked, the member's key, how long an awake session takes to answer
Trace = Sequence[Turn]  # in any order

IDLE_TIMEOUT = 900.0
COLD_START = 6.4
WAIT_TARGET = 1.0  # for the 99th percentile


def turns_beyond_p99(turns: int) -> int:
    return turns // 100


@dataclass(frozen=True, slots=True)
class Outcome:
    """A turn's wait is its time in the queue plus whatever is left of its session's cold start."""

    turns: int
    session_hours: float
    wait_p99: float
    wait_max: float
    late_turns: int  # those that waited for WAIT_TARGET or longer
    sessions: int  # how many were ever used
    cold_starts: int

    @property
    def meets_target(self) -> bool:
        return self.wait_p99 < WAIT_TARGET

    @classmethod
    def of(cls, turns: int, waits: list[float], paid_seconds: float, sessions: int, cold_starts: int) -> Self:
        """`waits` may leave out the turns that did not wait."""
        longest_first = sorted(waits, reverse=True)
        beyond = turns_beyond_p99(turns)
        return cls(
            turns=turns,
            session_hours=paid_seconds / 3600,
            wait_p99=longest_first[beyond] if beyond < len(waits) else 0.0,
            wait_max=longest_first[0] if waits else 0.0,
            late_turns=sum(wait >= WAIT_TARGET for wait in waits),
            sessions=sessions,
            cold_starts=cold_starts,
        )

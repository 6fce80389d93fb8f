"""Replays turns through the pool's own policy, to compare strategies and sizes. It needs no Django."""

from supportdesk.pools.planner.outcome import COLD_START, IDLE_TIMEOUT, WAIT_TARGET, Outcome, Trace, Turn
from supportdesk.pools.planner.search import Comparison, Row, compare, limits_for_head_count
from supportdesk.pools.planner.simulation import replay, session_per_member
from supportdesk.pools.planner.workload import week

__all__ = [
    "COLD_START",
    "IDLE_TIMEOUT",
    "WAIT_TARGET",
    "Comparison",
    "Outcome",
    "Row",
    "Trace",
    "Turn",
    "compare",
    "limits_for_head_count",
    "replay",
    "session_per_member",
    "week",
]

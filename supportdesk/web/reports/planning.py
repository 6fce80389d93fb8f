"""Runs the planner on a pool's history, away from the streams."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.core.cache import cache
from django.db import connection

from supportdesk.operations.background import in_child_process
from supportdesk.pools.capacity import room_for
from supportdesk.pools.models import Pool
from supportdesk.pools.planner import Comparison, compare
from supportdesk.pools.reports.trace import recent_history
from tenants.scope import database_time

FEWEST_TURNS = 200  # with fewer, the 99th percentile is one or two turns' luck
KEPT_SECONDS = 300

_one_at_a_time: dict[int, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True, slots=True)
class Plan:
    turns: int
    begin: datetime
    end: datetime
    is_part: bool
    session_cap: int | None
    comparison: Comparison | None  # None with too little history


def plan_for(pool: Pool) -> Plan:
    """Blocks for seconds. A tenant has one replay at a time, and a reloaded page is given its result."""
    assistant, cap = pool.grant.assistant, room_for(pool)
    inputs = (pool.pk, pool.limits, assistant.stateless, assistant.idle_timeout, cap)
    key = f"plan:{inputs}".replace(" ", "")
    connection.close()
    with _one_at_a_time[pool.tenant_id]:
        plan: Plan | None = cache.get(key)
        if plan:
            return plan
        history = recent_history(pool, database_time())
        connection.close()
        comparison = None
        if len(history.turns) >= FEWEST_TURNS:
            comparison = in_child_process(
                compare,
                history.turns,
                pool.limits,
                stateless=assistant.stateless,
                session_cap=cap,
                idle_timeout=assistant.idle_timeout,
            )
        plan = Plan(len(history.turns), history.begin, history.end, history.is_part, cap, comparison)
        if comparison:
            cache.set(key, plan, KEPT_SECONDS)
        return plan

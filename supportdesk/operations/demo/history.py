"""A made-up week for the demo's charts and planner, played through the pool's own policy."""

import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import connection
from django.db.models import Min

from supportdesk.chat import wording
from supportdesk.chat.models import Status
from supportdesk.foundry.errors import Fault
from supportdesk.pools import planner
from supportdesk.pools.models import Pool, PooledSession, SessionState, Usage
from supportdesk.pools.planner.simulation import Simulation
from supportdesk.pools.planner.workload import DAY, HOUR, WEEK
from supportdesk.pools.policy import Waiter
from supportdesk.pools.reports.rollup import catch_up
from tenants.models import Membership, Tenant
from tenants.scope import across_tenants, locked_tenant

MEMBERS = 12  # each adds a thousand turns a week, which the demo's start has to wait for
A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
THROTTLED_HOURS = {DAY // HOUR * 2 + 10, DAY // HOUR * 2 + 11}  # of each week: Wednesday morning


class Outcome(NamedTuple):
    status: str = Status.COMPLETED.value
    problem: str = ""
    retried_for: str = ""
    delay: float = 0


class Recording(Simulation):
    """A replay that notes each turn's session, when it got its slot and when it ended."""

    def __init__(self, turns: planner.Trace, pool: Pool) -> None:
        super().__init__(turns, pool.limits, pool.grant.assistant.idle_timeout, planner.COLD_START)
        self.served: dict[int, tuple[int, float, float]] = {}

    def _decide(self, waiters: list[Waiter], now: float) -> None:
        super()._decide(waiters, now)
        for ends, turn, session in self.endings:
            self.served.setdefault(turn, (session.number, now, ends))


def seed_history(tenant: Tenant, members: int = MEMBERS) -> None:
    """Fill the default pool's last week, from where the made-up turns stop. Real turns stay as they are."""
    if not tenant.is_demo:
        raise ValueError("Only a demo tenant may be given made-up history.")
    with locked_tenant(tenant.pk) as now:
        if not (pool := Pool.objects.filter(is_default=True).select_related("grant__assistant").first()):
            return
        since = now - timedelta(days=7)
        made_up = Usage.objects.filter(pool=pool, asked_at__gt=since, turn_number__lt=0)
        since = made_up.order_by("-asked_at").values_list("asked_at", flat=True).first() or since
        turns = _turns_between(since.timestamp() + 0.005, now.timestamp(), _member_ids(tenant, members), tenant.pk)
        _store(_play(pool, turns, now.timestamp()))
        catch_up(tenant.pk)


def _member_ids(tenant: Tenant, count: int) -> dict[str, int]:
    emails = [f"made-up-{number + 1:02}@{tenant.slug}.example" for number in range(count)]
    Membership.objects.bulk_create([Membership(tenant=tenant, email=each) for each in emails], ignore_conflicts=True)
    ids = dict(Membership.objects.filter(email__in=emails).values_list("email", "pk"))
    return {f"m{number}": ids[email] for number, email in enumerate(emails)}


def _turns_between(since: float, until: float, members: dict[str, int], seed: int) -> list[planner.Turn]:
    week = planner.week(len(members), seed)
    this_monday = until - (until - A_MONDAY) % WEEK
    return [
        (monday + at, str(members[key]), length)
        for monday in (this_monday - WEEK, this_monday)
        for at, key, length in week
        if since < monday + at < until
    ]


def _outcome(asked: float, chance: random.Random) -> Outcome:
    draw = chance.random()
    if (asked - A_MONDAY) % WEEK // HOUR in THROTTLED_HOURS and draw < 0.3:
        if draw < 0.02:
            return Outcome(Status.FAILED.value, Fault.THROTTLED.value, Fault.THROTTLED.value, 55)
        return Outcome(retried_for=Fault.THROTTLED.value, delay=chance.uniform(2, 12))
    if draw < 0.002:
        return Outcome(Status.FAILED.value, chance.choice([Fault.FILTERED, Fault.CUT, Fault.AGENT_ERROR]).value)
    return Outcome(Status.STOPPED.value) if draw < 0.015 else Outcome()


def _play(pool: Pool, turns: list[planner.Turn], now: float) -> list[dict[str, object]]:
    chance = random.Random(pool.pk)
    outcomes = [_outcome(asked, chance) for asked, _, _ in turns]
    replay = Recording([(*turn[:2], turn[2] + how.delay) for turn, how in zip(turns, outcomes, strict=True)], pool)
    replay.run()
    sessions = {number: _session_id(pool, number) for number in {number for number, _, _ in replay.served.values()}}
    with across_tenants():
        lowest = min(Usage.objects.aggregate(lowest=Min("turn_number"))["lowest"] or 0, 0)
    rows: list[dict[str, object]] = []
    for turn, ((asked, member, length), outcome) in enumerate(zip(turns, outcomes, strict=True)):
        number, started, ended = replay.served[turn]
        if ended > now:
            break
        answered = outcome.status != Status.FAILED
        thinking = min(length, chance.lognormvariate(-0.3, 0.35))
        rows.append(
            {
                "tenant_id": pool.tenant_id,
                "turn_number": lowest - 1 - turn,  # real turns count upwards from one
                "member_id": int(member),
                "pool_id": pool.pk,
                "session_id": sessions[number],
                "asked_at": _stored_time(asked),
                "started_at": _stored_time(started),
                "status": outcome.status,
                "problem": outcome.problem,
                "foundry_answer": "",
                "request_id": "",
                "queued_for": wording.POOL_FULL if started > asked else "",
                "retried_for": outcome.retried_for,
                "wait_ms": round((started - asked) * 1000),
                "first_text_ms": round((ended - length + thinking - started) * 1000) if answered else None,
                "duration_ms": round((ended - started) * 1000),
                "input_tokens": chance.randrange(700, 2600) if answered else 0,
                "output_tokens": round((length - thinking) * 45) if answered else 0,
            }
        )
    return rows


def _session_id(pool: Pool, number: int) -> int:
    defaults = {"tenant_id": pool.tenant_id, "assistant_id": pool.grant.assistant_id}
    return PooledSession.objects.get_or_create(defaults, pool=pool, number=number, state=SessionState.OPEN)[0].pk


def _stored_time(seconds: float) -> object:
    return connection.ops.adapt_datetimefield_value(datetime.fromtimestamp(seconds, UTC))


def _store(rows: list[dict[str, object]]) -> None:
    """In plain SQL, because `bulk_create` would add seconds to the demo's start."""
    if rows:
        statement = f"INSERT INTO pools_usage ({', '.join(rows[0])}) VALUES ({', '.join(['%s'] * len(rows[0]))})"
        with connection.cursor() as cursor:
            cursor.executemany(statement, [tuple(row.values()) for row in rows])  # type: ignore[arg-type]

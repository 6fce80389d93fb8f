"""Starts a cluster, works it through the havoc, and gathers the evidence."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.chaos.checks import Evidence
from benchmarks.chaos.gateway import HOLD, SILENCE_SECONDS, Gateway
from benchmarks.chaos.havoc import Havoc
from benchmarks.chaos.members import Tab
from tests.support.installation import Installation, assistant_table, tenant_tables
from tests.support.services import Postgres, Redis, query

TENANTS = ("acme", "globex")
MEMBERS_PER_SESSION, SLOTS = 25, 8
SECOND_TAB_EVERY = 4
PATIENCE_SECONDS = 90  # with no progress, before the run gives up and reports what it has

PLACED = """
SELECT s.key, count(*) AS members FROM pools_placement p JOIN pools_pooledsession s ON s.id = p.session_id GROUP BY 1
"""


@dataclass
class Plan:
    seed: int = 1
    servers: int = 3
    members: int = 200
    turns: int = 5000  # at least: members go on asking until each kind of havoc has happened
    pause: float = 4.0  # seconds between acts of havoc, on average
    long_outage: float = 20.0  # seconds for which PostgreSQL is away once, longer than a lease; 0 for never


async def run(plan: Plan, folder: Path) -> Evidence:
    async with Gateway() as gateway:
        with Postgres(durable=True) as postgres, Redis() as redis, _installation(folder, postgres, redis) as desk:
            seats = await asyncio.to_thread(_set_up, desk, gateway.endpoint, plan.members)
            servers = [desk.launch() for _ in range(plan.servers)]
            for server in servers:
                await asyncio.to_thread(server.wait_until_healthy)
            ports = [server.port for server in servers]
            askers = [Tab(n, *seat, ports, f"{plan.seed} {n}") for n, seat in enumerate(seats)]
            watchers = [Tab(n, *seats[n], ports, f"{plan.seed} {n}b") for n in range(0, len(seats), SECOND_TAB_EVERY)]
            havoc = Havoc(desk, postgres, redis, servers, plan.seed)
            havoc.tabs = tabs = askers + watchers
            began = time.monotonic()
            async with asyncio.TaskGroup() as tasks:
                connections = [tasks.create_task(tab.stay_connected()) for tab in tabs]
                await _work(plan, askers, havoc)
                refilled = await _refill(askers, gateway, postgres)
                await _until(lambda: not any(tab.view.unfinished() for tab in tabs), 30)
                await _until(lambda: not gateway.running.total(), 5)
                for connection in connections:
                    connection.cancel()
            for server in servers:
                assert await asyncio.to_thread(server.health) == 200
            return Evidence(
                asked={key: text for tab in askers for key, text in tab.asked.items()},
                views=[tab.view for tab in tabs],
                rows=query(postgres.url(), "SELECT id, client_id, status, problem, text, reply FROM chat_turn"),
                calls=[replace(call) for call in gateway.calls],  # as they are before the servers go
                slots=SLOTS,
                peaks=dict(gateway.peak),
                refilled=refilled,
                drain_statuses=havoc.drain_statuses,
                log=[line for server in servers for line in server.log.read_text().splitlines()],
                havoc=dict(havoc.done),
                seconds=time.monotonic() - began,
            )


def _installation(folder: Path, postgres: Postgres, redis: Redis) -> Installation:
    deadlines = {f"SUPPORTDESK_{name}_SECONDS": str(SILENCE_SECONDS) for name in ("FIRST_EVENT", "SILENCE")}
    return Installation(folder, DATABASE_URL=postgres.url(), REDIS_URL=redis.url, **deadlines)


def _set_up(desk: Installation, endpoint: str, members: int) -> list[tuple[str, str]]:
    """Returns each member's tenant and token."""
    each = members // len(TENANTS)
    pool = {
        "max_sessions": math.ceil(each / MEMBERS_PER_SESSION),
        "users_per_session": MEMBERS_PER_SESSION,
        "turns_per_session": SLOTS,
    }
    desk.apply(assistant_table(endpoint) + "".join(tenant_tables(slug, each, **pool) for slug in TENANTS))
    return [(slug, token) for slug in TENANTS for token in desk.issue_tokens(slug, each)]


async def _work(plan: Plan, askers: list[Tab], havoc: Havoc) -> None:
    stuck = False

    def asked() -> int:
        return sum(len(tab.asked) for tab in askers)

    def more_to_ask() -> bool:
        return not stuck and (asked() < plan.turns or not havoc.rounds)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(havoc.wreak(plan.pause, plan.long_outage, more_to_ask))
        workers = [tasks.create_task(tab.work(more_to_ask)) for tab in askers]
        while not stuck:
            before = asked()
            if not (await asyncio.wait(workers, timeout=PATIENCE_SECONDS))[1]:
                break
            stuck = asked() == before
        for worker in workers:
            worker.cancel()


async def _refill(askers: list[Tab], gateway: Gateway, postgres: Postgres) -> dict[str, tuple[int, int]]:
    """Everyone asks at once and no reply ends, so a slot that stays empty has leaked."""
    due = {row["key"]: min(row["members"], SLOTS) for row in query(postgres.url(), PLACED)}
    sent = [(tab, await tab.ask(HOLD)) for tab in askers]
    await _until(lambda: all(gateway.running[session] >= slots for session, slots in due.items()), 30)
    refilled = {session: (gateway.running[session], slots) for session, slots in due.items()}
    gateway.gate.set()
    await _until(lambda: all(client_id in tab.view.turns for tab, client_id in sent), 30)
    return refilled


async def _until(holds: Callable[[], bool], seconds: float) -> None:
    """Gives up quietly: the checks will say what is wrong."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not holds():  # noqa: ASYNC110
                await asyncio.sleep(0.1)

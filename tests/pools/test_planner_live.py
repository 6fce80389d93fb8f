"""The planner against the live pool, on the emulator."""

import math
import time
from dataclasses import dataclass

import pytest

from supportdesk.emulator.container import Container
from supportdesk.emulator.sessions import Sessions
from supportdesk.pools.models import Usage
from supportdesk.pools.planner import replay
from tests.support.cast import add_member, change, rows
from tests.support.services import eventually

COLD_START, IDLE_TIMEOUT = 3, 3


@dataclass
class Life:
    woke: float
    ready: float = math.inf
    stopped: float = math.inf
    session: str = ""


@pytest.fixture
def lives(monkeypatch):
    """When each of the emulator's containers really woke, began to answer and was stopped."""
    seen = []

    class Timed(Container):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            seen.append(life := Life(time.time()))
            self.life = life

        async def wait_until_ready(self, patience):
            ready = await super().wait_until_ready(patience)
            self.life.ready = min(self.life.ready, time.time())
            return ready

        def stop(self):
            self.life.stopped = time.time()
            return super().stop()

    def named_wake(sessions, key, caller, wake=Sessions.wake):
        known, session = len(seen), wake(sessions, key, caller)
        for life in seen[known:]:
            life.session = key
        return session

    monkeypatch.setattr(Sessions, "wake", named_wake)
    monkeypatch.setattr("supportdesk.emulator.sessions.Container", Timed)
    return seen


@pytest.mark.parametrize("strategy", ["least-loaded", "elastic"])
def test_the_planner_agrees_with_the_live_pool(desk, cast, local_foundry, lives, strategy):
    change(cast.assistant, stateless=True, idle_timeout=IDLE_TIMEOUT)
    change(cast.pool, strategy=strategy, max_sessions=2, users_per_session=3, turns_per_session=2)
    clients = [desk.socket(add_member(cast.acme, f"m{number}", claimed=False)) for number in range(5)]
    local_foundry.switches.idle_timeout = 0
    desk.socket(cast.outsider).ask("Load the agent's code, which would lengthen the first cold start")
    eventually(lambda: lives[0].stopped < math.inf)
    lives.clear()
    local_foundry.switches.cold_start, local_foundry.switches.idle_timeout = COLD_START, IDLE_TIMEOUT

    def ask_together(askers):
        for client, sent in [(client, client.send("hello")) for client in askers]:
            assert client.ended(sent)["status"] == "completed"

    def let_all_sleep():
        eventually(lambda: all(life.stopped < math.inf for life in lives), 60)
        time.sleep(1)  # the desk's idle timeout starts a little after the emulator's

    ask_together(clients)  # more turns than slots, on sleeping sessions
    ask_together(clients[:1])  # on an awake one
    let_all_sleep()
    ask_together(clients[3:])
    let_all_sleep()

    # The trace holds what really happened, so a slow machine lengthens both sides alike.
    trace, waits = [], []
    for usage in rows(Usage, pool=cast.pool).order_by("turn_number"):
        asked, got_slot = usage.asked_at.timestamp(), usage.started_at.timestamp()
        ended, key = got_slot + usage.duration_ms / 1000, usage.session.key
        began = max([got_slot] + [life.ready for life in lives if life.session == key and life.ready < ended])
        trace.append((asked, str(usage.member_id), ended - began))
        waits.append(began - asked)
    planned = replay(trace, cast.pool.limits, IDLE_TIMEOUT, COLD_START)

    assert (planned.turns, planned.cold_starts) == (8, len(lives))
    assert planned.sessions == rows(Usage, pool=cast.pool).order_by().values("session").distinct().count() == 2
    assert planned.wait_p99 == pytest.approx(max(waits), abs=1)
    assert planned.session_hours * 3600 == pytest.approx(sum(life.stopped - life.woke for life in lives), rel=0.1)

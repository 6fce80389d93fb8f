import asyncio
from datetime import timedelta

import pytest
from django.utils import timezone

from supportdesk.operations import janitor
from supportdesk.pools import lifecycle
from supportdesk.pools.models import PooledSession
from supportdesk.pools.moves import When
from tests.support.cast import change, rows
from tests.support.scripted_foundry import Gate, Refusal, ScriptedFoundry, says


@pytest.fixture
def tend(desk, monkeypatch):
    """Runs the janitor as two servers would, at once. Returns the first session."""
    monkeypatch.setattr(janitor, "SETTLING", timedelta(0))

    async def twice():
        await asyncio.gather(*(janitor.tend_sessions(desk.engine.foundry) for _ in range(2)))

    def run():
        desk.loop.run(twice())
        return rows(PooledSession).first()

    return run


def calls(foundry):
    return ["stop" if path.endswith(":stop") else method.lower() for method, path in foundry.session_requests]


@pytest.mark.parametrize(
    ("stateless", "confirmed", "expected"),
    [(False, False, ["stop"]), (False, True, ["stop", "delete"]), (True, False, ["stop", "delete"])],
)
def test_a_retired_session_is_stopped_once_and_deleted_only_if_stateless_or_confirmed(
    desk, cast, foundry, tend, stateless, confirmed, expected
):
    change(cast.assistant, stateless=stateless)
    desk.socket(cast.agent).ask("hello")
    tend()
    assert calls(foundry) == []
    lifecycle.rotate(cast.pool, When.NOW, delete=confirmed)
    tend()
    assert (tend().tend_at, calls(foundry)) == (None, expected)


def test_it_waits_for_running_replies_and_for_foundry_to_store_them(desk, cast, foundry, tend, monkeypatch):
    foundry.script("long", says("…", gate := Gate()))
    ana = desk.socket(cast.agent)
    ana.streaming(sent := ana.send("long"))
    lifecycle.rotate(cast.pool, When.NOW)
    assert not tend().stopped_at
    gate.set()
    ana.ended(sent)
    monkeypatch.setattr(janitor, "SETTLING", timedelta(seconds=30))
    assert not tend().stopped_at
    rows(PooledSession).update(used_at=timezone.now() - timedelta(seconds=31))
    assert tend().stopped_at


def test_a_draining_session_is_retired_when_its_last_member_has_gone(desk, cast, tend):
    desk.socket(cast.agent).ask("hello")
    lifecycle.rotate(cast.pool, When.NEXT_SHIFT)
    assert tend().state == "draining"
    change(cast.agent, active=False)
    session = tend()
    assert (session.state, session.retired_because, bool(session.stopped_at)) == ("retired", "rotated", True)


def test_the_emulator_keeps_a_stopped_sessions_files_until_deleting_is_confirmed(desk, cast, local_foundry, tend):
    desk.socket(cast.agent).ask("hello")
    lifecycle.rotate(cast.pool, When.NOW)
    session = tend()
    assert session.stopped_at
    assert list(local_foundry.folder.rglob("session.json"))
    lifecycle.discard(session)
    assert tend().deleted_at
    assert not list(local_foundry.folder.rglob("session.json"))


@pytest.fixture
def refused_identities(monkeypatch):
    seen = []

    async def refuse(self, request):
        seen.append(request.headers["x-ms-user-identity"])
        return Refusal(403, "not_allowed").response()

    monkeypatch.setattr(ScriptedFoundry, "_session", refuse)
    return seen


def test_a_refusal_is_kept_and_not_repeated_soon(refused_identities, desk, cast, tend):
    desk.socket(cast.agent).ask("hello")
    lifecycle.rotate(cast.pool, When.NOW)
    tend()
    session = tend()
    assert (session.stopped_at, session.tend_answer) == (None, "403 not_allowed")
    assert session.tend_at > timezone.now() + timedelta(hours=23)
    assert refused_identities == [cast.agent.identity]

"""A rush waits its turn, and beyond a length is refused."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from django.templatetags.static import static

from supportdesk import asgi
from supportdesk.management import line
from tenants import access
from tests.support.services import eventually

RUSH = line.PLACES + 3


@pytest.fixture
def rush(desk, cast, monkeypatch):
    """Starts calls that each stay in their view until the test ends. Returns those that have reached it."""
    inside, go_on, look_up, api = [], threading.Event(), access.member_for_token, desk.api(cast.agent)

    def slowly(token):
        if token in api.headers["Authorization"]:
            inside.append(token)
            go_on.wait(60)
        return look_up(token)

    def start():
        calls.extend(callers.submit(api.get, "/actions") for _ in range(RUSH))
        return inside

    monkeypatch.setattr(access, "member_for_token", slowly)
    with ThreadPoolExecutor(RUSH) as callers:
        calls = []
        yield start
        go_on.set()
    assert [call.result().status_code for call in calls] == [200] * RUSH
    assert asgi.line.length == 0


def test_a_long_line_turns_away_sockets_then_calls_but_not_probes_or_assets(desk, cast, rush, monkeypatch):
    monkeypatch.setattr(line, "HOLD_SECONDS", 60)
    open_already, inside = desk.socket(cast.colleague), rush()
    eventually(lambda: (len(inside), asgi.line.length) == (line.PLACES, 3))

    monkeypatch.setattr(line, "LONGEST_FOR_SOCKETS", 3)
    turned_away = desk.socket(cast.colleague)
    assert (turned_away.close_code, turned_away.frames) == (4529, [])

    monkeypatch.setattr(line, "LONGEST_FOR_REQUESTS", 3)
    refused = desk.api(cast.colleague).get("/actions")
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "unavailable")

    for path in ("/healthz", static("css/base.css")):
        assert httpx2.get(desk.url + path, trust_env=False).status_code == 200
    assert open_already.ask("hello")["status"] == "completed"


def test_slow_views_do_not_keep_others_waiting(desk, cast, rush):
    inside = rush()
    eventually(lambda: len(inside) == RUSH)
    assert desk.api(cast.colleague).get("/actions").status_code == 200

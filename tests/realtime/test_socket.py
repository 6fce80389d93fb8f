import contextlib
import json
import socket

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from websockets.exceptions import ConnectionClosed, InvalidStatus

from supportdesk.chat.models import Turn
from supportdesk.realtime import consumer
from tenants.access import issue_token
from tenants.models import ApiToken
from tests.support.cast import change, rows
from tests.support.clients import SocketClient, open_socket
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


def cookie_of(member):
    browser = Client()
    browser.force_login(member.user, "tenants.backends.PasswordBackend")
    return {"Cookie": f"sessionid={browser.cookies['sessionid'].value}"}


def is_let_in(desk, slug, headers, query=""):
    try:
        with open_socket(desk.url, slug, headers, query) as opened:
            return json.loads(opened.recv()) == {"type": "ready"}
    except InvalidStatus as refusal:
        status = refusal.response.status_code
    assert status == 403
    return False


def test_a_cookie_needs_our_origin_and_a_token_needs_none(desk, cast):
    cookie, token = cookie_of(cast.agent), {"Authorization": f"Bearer {issue_token(cast.agent)}"}
    ours, theirs = {"Origin": desk.url}, {"Origin": "http://127.0.0.1:1"}
    assert is_let_in(desk, "acme", cookie | ours)
    assert is_let_in(desk, "acme", token)
    for headers in ({}, ours, cookie, cookie | theirs, cookie | {"Origin": "null"}, token | ours):
        assert not is_let_in(desk, "acme", headers)
    assert not is_let_in(desk, "acme", {"Authorization": "Bearer wrong"})
    for slug in ("zeta", "nobody", "acme/extra"):
        assert not is_let_in(desk, slug, token)
        assert not is_let_in(desk, slug, cookie | ours)


def test_a_page_is_not_let_in_as_another_member_who_has_signed_in_since(desk, cast):
    headers = cookie_of(cast.colleague) | {"Origin": desk.url}
    assert is_let_in(desk, "acme", headers, f"?member={cast.colleague.pk}")
    assert not is_let_in(desk, "acme", headers, f"?member={cast.agent.pk}")


def test_the_public_address_is_the_only_origin_once_it_is_set(desk, cast, settings):
    settings.PUBLIC_URL = "https://desk.example"
    assert is_let_in(desk, "acme", cookie_of(cast.agent) | {"Origin": "https://desk.example"})
    assert not is_let_in(desk, "acme", cookie_of(cast.agent) | {"Origin": desk.url})


REVOCATIONS = {
    "member deactivated": (lambda cast: change(cast.agent, active=False), {"cookie", "token"}),
    "user deactivated": (lambda cast: change(cast.agent.user, is_active=False), {"cookie", "token"}),
    "tenant suspended": (lambda cast: change(cast.acme, suspended=True), {"cookie", "token"}),
    "token revoked": (lambda cast: rows(ApiToken, member=cast.agent).delete(), {"token"}),
    "signed out": (lambda cast: Session.objects.all().delete(), {"cookie"}),
    "password changed": (lambda cast: change(cast.agent.user, password="other"), {"cookie"}),
}


@pytest.mark.parametrize("how", REVOCATIONS)
def test_a_right_that_is_taken_away_closes_its_sockets_and_keeps_them_out(desk, cast, how, monkeypatch):
    monkeypatch.setattr(consumer, "RECHECK_SECONDS", 0.2)
    revoke, affected = REVOCATIONS[how]
    ways = {
        "cookie": cookie_of(cast.agent) | {"Origin": desk.url},
        "token": {"Authorization": f"Bearer {issue_token(cast.agent)}"},
    }
    sockets = {way: SocketClient(desk.url, "acme", headers=headers) for way, headers in ways.items()}
    bystander = desk.socket(cast.outsider)
    revoke(cast)
    eventually(lambda: all(sockets[way].close_code == 4401 for way in affected))
    assert {way for way in ways if sockets[way].close_code} == affected
    assert {way for way, headers in ways.items() if not is_let_in(desk, "acme", headers)} == affected
    assert bystander.ask("hello")["status"] == "completed"
    for each in sockets.values():
        each.close()


def test_every_tab_sees_a_turn_whichever_door_it_came_through(desk, cast):
    tabs, api = [desk.socket(cast.agent) for _ in range(2)], desk.api(cast.agent)
    conversation = api.post("/conversations").json()["id"]
    api.post(f"/conversations/{conversation}/turns", json={"client_id": "api", "text": "hello"})
    assert [tab.ended("api")["reply"] for tab in tabs] == ["Re: hello"] * 2


def test_sync_repeats_a_turn_to_the_asker_alone(desk, cast):
    ana, other_tab = desk.socket(cast.agent), desk.socket(cast.agent)
    turn = ana.ask("hello")
    other_tab.ended(turn["client_id"])
    before = len(ana.frames), len(other_tab.frames)
    ana.frame(type="sync", turn=turn["id"])
    eventually(lambda: len(ana.frames) > before[0])
    assert (ana.frames[-1], len(other_tab.frames)) == ({"type": "turn", "turn": turn}, before[1])


@pytest.mark.parametrize("who", ["colleague", "admin", "outsider"])
def test_nobody_can_touch_anothers_turn(desk, cast, foundry, who):
    foundry.script("private", says("secret", Gate()))
    ana, other = desk.socket(cast.agent), desk.socket(getattr(cast, who))
    turn = ana.streaming(ana.send("private"))
    other.frame(type="sync", turn=turn["id"])
    other.frame(type="stop", turn=turn["id"])
    other.refusal(other.send("intruding", turn["conversation"]))
    assert [frame.get("code") for frame in other.frames[1:]] == ["not_found"] * 3
    assert list(rows(Turn).values_list("status", "stop_requested")) == [("running", False)]


MALFORMED = [
    "",
    "not json",
    "[]",
    "null",
    b"\x00\xff",
    "[" * 100_000,
    '{"type": "dance"}',
    '{"type": ["send"]}',
    '{"type": "\\ud800"}',
    '{"type": "send"}',
    '{"type": "send", "client_id": 5, "text": "x"}',
    '{"type": "send", "client_id": "", "text": "x"}',
    '{"type": "send", "client_id": "\\u0000\\ud800", "text": "x"}',
    '{"type": "send", "client_id": "a", "text": {}}',
    '{"type": "send", "client_id": "a", "text": "x", "conversation": "\\ud800"}',
    '{"type": "send", "client_id": "a", "text": "x", "conversation": true}',
    '{"type": "stop", "turn": 99999999999999999999999}',
    '{"type": "stop", "turn": ' + "9" * 5000 + "}",
    '{"type": "sync", "turn": NaN}',
    '{"type": "sync"}',
]


def test_a_malformed_frame_gets_an_error_and_the_socket_lives(desk, cast):
    ana = desk.socket(cast.agent)
    for frame in MALFORMED:
        ana.socket.send(frame)
    ana.frame(type="ping")
    eventually(lambda: ana.frames_of("pong") or ana.close_code)
    assert [frame["code"] for frame in ana.frames_of("error")] == ["invalid"] * len(MALFORMED)
    assert (ana.close_code, rows(Turn).count()) == (None, 0)


def test_a_question_may_have_a_hundred_thousand_characters_and_no_more(desk, cast, foundry):
    foundry.default = lambda call: says("read")
    ana = desk.socket(cast.agent)
    refusal = ana.refusal(ana.send("ñ" * 100_001))
    assert (refusal["code"], "100,000" in refusal["message"]) == ("too_long", True)
    assert ana.refusal(ana.send(" \n"))["code"] == "empty"
    assert ana.ask("ñ" * 100_000)["status"] == "completed"


def test_a_frame_over_a_mebibyte_closes_the_socket(desk, cast):
    ana = desk.socket(cast.agent)
    with contextlib.suppress(ConnectionClosed):
        ana.send("x" * 2**20)
    assert eventually(lambda: ana.close_code) in (1009, 1006)


def test_a_flood_of_frames_is_refused_and_the_socket_recovers(desk, cast):
    ana = desk.socket(cast.agent)
    for _ in range(2000):
        ana.frame(type="ping")
    eventually(lambda: len(ana.frames) == 2001)
    assert {frame["code"] for frame in ana.frames_of("error")} == {"too_fast"}
    answered = len(ana.frames_of("pong"))
    assert answered >= 200
    eventually(lambda: ana.frame(type="ping") or len(ana.frames_of("pong")) > answered)


def test_a_member_has_a_limit_of_sockets(desk, cast, monkeypatch):
    monkeypatch.setattr(consumer, "SOCKETS_PER_MEMBER", 2)
    first, _, third = (desk.socket(cast.agent) for _ in range(3))
    assert (third.close_code, third.frames[0]["code"]) == (4429, "too_many_sockets")
    first.close()
    eventually(lambda: desk.socket(cast.agent).frames_of("ready"))


def test_a_reader_that_stops_reading_is_dropped_and_nobody_else_notices(desk, cast, foundry):
    foundry.default = lambda call: says("x" * 190_000)
    ana = desk.socket(cast.agent)
    turn = ana.ask("y" * 100_000)
    raw = socket.socket()
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    raw.connect(("127.0.0.1", int(desk.url.rpartition(":")[2])))
    headers = {"Authorization": f"Bearer {issue_token(cast.agent)}"}
    with open_socket(desk.url, "acme", headers, sock=raw, max_queue=1) as stuck:
        eventually(lambda: len(consumer.connected) == 2)
        with contextlib.suppress(ConnectionClosed):
            for _ in range(100):
                stuck.send(json.dumps({"type": "sync", "turn": turn["id"]}))
        eventually(lambda: len(consumer.connected) == 1)
    assert ana.ask("still here")["status"] == "completed"

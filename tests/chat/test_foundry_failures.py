"""Every way in which Foundry fails ends in a plain message, a freed slot and a usable conversation."""

import email.utils
import time

import pytest

from supportdesk.chat import wording
from supportdesk.foundry.errors import Fault
from supportdesk.pools.models import Placement, PooledSession, Usage
from tests.support.cast import change, rows
from tests.support.scripted_foundry import HANG_UP, Gate, Refusal, created, delta, ended, failed, says, text_item
from tests.support.services import eventually, free_port

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("supportdesk.foundry.backoff.FIRST_PAUSE", 0.02)
    monkeypatch.setattr("supportdesk.foundry.backoff.LONGEST_PAUSE", 0.05)


FINAL = {
    "delegation_forbidden": Refusal(403, "forbidden"),
    "forbidden": Refusal(403, "PermissionDenied"),
    "preview_required": Refusal(403, "preview_feature_required"),
    "session_not_accessible": Refusal(403, "session_not_accessible"),
    "unauthorized": Refusal(401, "invalid_token"),
    "assistant_not_found": Refusal(404, "invalid_request_error"),
    "rejected": Refusal(400, "invalid_parameters"),
    "content_filter": Refusal(400, "content_filter"),
    "too_large_for_model": Refusal(413, ""),
    "session_failed": Refusal(424, "session_creation_failed"),
    "assistant_error": Refusal(500, "server_error"),
}
PASSING = {
    "session_not_ready": Refusal(424, "session_not_ready"),
    "deploying": Refusal(400, "bad_request"),
    "assistant_unavailable": Refusal(503, "service_unavailable"),
    "session_quota": Refusal(429, "session_quota_exceeded"),
    "region_full": Refusal(429, "regional_session_quota_exceeded"),
    "subnet_full": Refusal(429, "subnet_exhausted"),
    "model_throttled": Refusal(429, "rate_limit_exceeded"),
}
BEGUN = [created(), delta("so far")]
BROKEN_STREAMS = [
    ("assistant_error", [*BEGUN, failed("server_error")]),
    ("assistant_error", [*BEGUN, {"type": "error", "code": None, "message": "upstream words"}]),
    ("assistant_error", [*BEGUN, {"error": {"message": "upstream words"}}]),
    ("assistant_error", [*BEGUN, {"type": "response.failed", "response": {"status": "cancelled"}}]),
    ("assistant_error", [*BEGUN, b"data: {not json\n\n"]),
    ("assistant_error", [*BEGUN, b"data: [1]\n\n"]),
    ("model_throttled", [*BEGUN, failed("rate_limit_exceeded")]),
    ("content_filter", [*BEGUN, failed("content_filter")]),
    ("content_filter", [*BEGUN, ended("incomplete", incomplete_details={"reason": "content_filter"})]),
    ("storage_error", [*BEGUN, failed("storage_error")]),
    ("connection_lost", BEGUN),
    ("connection_lost", [*BEGUN, 0.3, HANG_UP]),
]


def test_every_fault_has_words_for_the_member():
    assert set(Fault) <= wording.PROBLEMS.keys()


def test_a_refusal_that_may_have_run_is_never_sent_again(desk, cast, foundry):
    change(cast.pool, max_sessions=1, turns_per_session=1)  # so that one leaked slot would stop the rest
    ana = desk.socket(cast.agent)
    for code, refusal in FINAL.items():
        foundry.script(code, refusal)
        turn = ana.ask(code)
        assert (turn["status"], turn["error"]["code"], len(foundry.calls_of(code))) == ("failed", code, 1)
        assert "upstream words" not in turn["error"]["message"]
        assert ("UserIdentityImpersonation" in turn["error"]["message"]) == (code == "delegation_forbidden")
        usage = rows(Usage).get(turn_number=turn["id"])
        assert (usage.request_id, usage.foundry_answer) == ("req-7", f"{refusal.status} {refusal.code}".strip())


def test_a_broken_stream_keeps_its_text_and_does_not_advance_the_chain(desk, cast, foundry):
    change(cast.pool, max_sessions=1, turns_per_session=1)
    ana = desk.socket(cast.agent)
    conversation = ana.ask("first")["conversation"]
    for number, (code, steps) in enumerate(BROKEN_STREAMS):
        foundry.script(f"broken {number}", steps)
        turn = ana.ask(f"broken {number}", conversation)
        assert (turn["status"], turn["error"]["code"], turn["reply"]) == ("failed", code, "so far")
    assert ana.ask("last", conversation)["status"] == "completed"
    assert [call.previous for call in foundry.calls[1:]] == [foundry.calls[0].response_id] * (len(BROKEN_STREAMS) + 1)


def test_a_connection_lost_after_sending_is_not_retried(desk, cast, foundry):
    foundry.script("hello", [HANG_UP])
    assert desk.socket(cast.agent).ask("hello")["error"]["code"] == "connection_lost"
    assert len(foundry.calls) == 1


def test_a_turn_that_did_not_start_is_retried_and_says_why_it_waits(desk, cast, foundry):
    ana = desk.socket(cast.agent)
    for code, refusal in PASSING.items():
        foundry.script(code, refusal, refusal)
        turn = ana.ask(code)
        assert (turn["status"], turn["waiting"], len(foundry.calls_of(code))) == ("completed", None, 3)
        waits = [f["turn"]["waiting"] for f in ana.frames_of("turn") if f["turn"]["id"] == turn["id"]]
        assert code in [wait["reason"] for wait in waits if wait]
        usage = rows(Usage).get(turn_number=turn["id"])
        assert (usage.retried_for, usage.queued_for) == (code, "")


def test_retries_give_up(desk, cast, foundry, settings):
    settings.RETRY_SECONDS = 0.3
    foundry.default = lambda call: PASSING["region_full"]
    assert desk.socket(cast.agent).ask("hello")["error"]["code"] == "region_full"
    assert len(foundry.calls) > 1


def test_an_endpoint_where_nothing_listens_is_retried_and_then_named(desk, cast, settings):
    settings.RETRY_SECONDS = 1
    change(cast.assistant, project_endpoint=f"http://127.0.0.1:{free_port()}/api/projects/none")
    assert desk.socket(cast.agent).ask("hello")["error"]["code"] == "unreachable"
    assert rows(Usage).get().retried_for == "unreachable"


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(desk, cast, foundry, as_date):
    ana = desk.socket(cast.agent)
    ana.ask("warm")
    until = int(time.time()) + 2
    value = email.utils.formatdate(until, usegmt=True) if as_date else "1"
    foundry.script("hello", Refusal(429, "rate_limit_exceeded", {"retry-after": value}))
    assert ana.ask("hello")["status"] == "completed"
    refused, retried = foundry.calls_of("hello")
    assert time.time() >= until if as_date else retried.at - refused.at >= 1


def test_a_retry_after_beyond_our_patience_fails_at_once(desk, cast, foundry):
    foundry.script("hello", Refusal(429, "rate_limit_exceeded", {"retry-after": "3600"}))
    assert desk.socket(cast.agent).ask("hello")["error"]["code"] == "model_throttled"


def test_stop_works_between_retries(desk, cast, foundry):
    foundry.script("hello", Refusal(429, "rate_limit_exceeded", {"retry-after": "50"}))
    ana = desk.socket(cast.agent)
    turn = ana.when(ana.send("hello"), lambda turn: (turn["waiting"] or {}).get("reason") == "model_throttled")
    ana.frame(type="stop", turn=turn["id"])
    assert ana.ended(turn["client_id"])["status"] == "stopped"


@pytest.mark.parametrize(
    ("setting", "steps", "code", "reply"),
    [
        ("FIRST_EVENT_SECONDS", [Gate()], "no_answer", ""),
        ("SILENCE_SECONDS", [*BEGUN, *[b": keep-alive\n\n", 0.1] * 300], "stalled", "so far"),
        ("TURN_SECONDS", [*BEGUN, *[delta(""), 0.1] * 300], "too_slow", "so far"),
    ],
)
def test_each_deadline_ends_the_call_and_frees_the_slot(request, cast, foundry, settings, setting, steps, code, reply):
    setattr(settings, setting, 2)
    change(cast.pool, max_sessions=1, turns_per_session=1)
    ana = request.getfixturevalue("desk").socket(cast.agent)
    ana.ask("warm")
    foundry.script("slow", steps)
    turn = ana.ask("slow")
    assert (turn["error"]["code"], turn["reply"]) == (code, reply)
    assert ana.ask("next")["status"] == "completed"
    assert len(foundry.calls_of("slow")) == 1


def test_a_reply_beyond_the_limit_is_cut_there(desk, cast, foundry):
    foundry.script("ramble", [created(), *[delta("x" * 70_000)] * 3, Gate()])
    turn = desk.socket(cast.agent).ask("ramble")
    assert (turn["error"]["code"], len(turn["reply"])) == ("reply_too_long", 200_000)
    assert eventually(lambda: foundry.calls[0].ended_at)


def test_a_completed_reply_stands_whatever_follows_it(desk, cast, foundry):
    ana = desk.socket(cast.agent)
    for number, after in enumerate([failed("storage_error"), Gate(), HANG_UP]):
        foundry.script(str(number), [created(), ended("completed", text_item("whole")), 0.1, after])
        turn = ana.ask(str(number))
        assert (turn["status"], turn["reply"]) == ("completed", "whole")


def test_a_failed_session_is_replaced_and_the_turn_runs_in_the_new_one(desk, cast, foundry):
    ana, bob = desk.socket(cast.agent), desk.socket(cast.colleague)
    ana.ask("before")
    bob.ask("before")
    broken = foundry.calls[0].session
    foundry.session_statuses[broken] = "failed"
    foundry.default = lambda call: PASSING["session_not_ready"] if call.session == broken else says("fine")
    assert ana.ask("hello")["reply"] == "fine"
    old, new = rows(PooledSession)
    assert (old.state, old.retired_because, new.state, new.number) == ("retired", "failed", "open", old.number)
    assert [placement.session for placement in rows(Placement)] == [new, new]
    assert rows(Usage).last().session == new


def test_a_session_is_replaced_only_after_three_turns_in_a_row_never_woke_it(desk, cast, foundry, settings):
    settings.RETRY_SECONDS = 0
    outcomes = {"asleep": PASSING["session_not_ready"], "fine": says("fine"), **FINAL, **PASSING}
    foundry.default = lambda call: outcomes[call.question]
    ana = desk.socket(cast.agent)
    never_count = ["content_filter", "unauthorized", "delegation_forbidden", "region_full"] * 3
    for question in ["asleep", "asleep", "fine", *never_count, "asleep", "asleep"]:
        ana.ask(question)
    assert [session.state for session in rows(PooledSession)] == ["open"]
    ana.ask("asleep")
    assert [session.retired_because for session in rows(PooledSession)] == ["never_ready", ""]
    ana.ask("fine")
    assert foundry.calls[-1].session == rows(PooledSession).last().key

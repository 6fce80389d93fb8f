"""A short chaos run, and proof that each of its checks can fail."""

import asyncio
import copy

import pytest

from benchmarks.chaos.checks import CHECKS, faults_in
from benchmarks.chaos.run import Plan, run


@pytest.fixture(scope="module")
def evidence(services_installed, tmp_path_factory):
    return asyncio.run(run(Plan(members=24, turns=200, pause=1, long_outage=0), tmp_path_factory.mktemp("chaos")))


def completed(it):
    return next(row for row in it.rows if row["status"] == "completed")


def started(it):
    return next(call for call in it.calls if call.response_id)


def send_as_another(it):
    stranger = next(call for call in it.calls if call.identity != started(it).identity)
    started(it).headers["x-ms-user-identity"] = stranger.identity


SPOILS = [
    ("acknowledged questions lost", lambda it: it.rows.pop()),
    ("acknowledged questions lost", lambda it: completed(it).update(id=0)),
    ("turns run twice", lambda it: it.calls.append(started(it))),
    ("turns run twice", lambda it: it.rows.append(completed(it))),
    ("sessions over their limit", lambda it: setattr(it, "slots", it.slots - 1)),
    ("slots leaked", lambda it: it.refilled.update(session=(it.slots - 1, it.slots))),
    ("slots leaked", lambda it: setattr(started(it), "ended_at", 0)),
    ("texts shown to the wrong member", lambda it: setattr(it.views[0], "member", 1)),
    ("texts shown to the wrong member", send_as_another),
    ("turns not ended", lambda it: completed(it).update(status="running")),
    ("views that disagree with the database", lambda it: completed(it).update(status="stopped")),
    ("views that disagree with the database", lambda it: completed(it).update(reply="")),
    ("replies garbled", lambda it: completed(it).update(reply=completed(it)["reply"] * 2)),
    ("drains that failed", lambda it: it.drain_statuses.append(1)),
    ("log lines with message text", lambda it: it.log.append(completed(it)["text"])),
]


def test_a_short_chaos_run_breaks_no_promise_and_its_checks_would_notice(evidence):
    assert faults_in(evidence) == {check: [] for check in CHECKS}
    assert len(evidence.rows) >= 200
    assert len(evidence.havoc) == 5
    assert {check for check, _ in SPOILS} == CHECKS.keys()
    for check, spoil in SPOILS:  # in one test, so that parallel workers do not each start a cluster
        spoil(spoiled := copy.deepcopy(evidence))
        assert faults_in(spoiled)[check], check

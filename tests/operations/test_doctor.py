import io

import pytest
from django.core.management import CommandError, call_command

from supportdesk.operations import doctor
from tests.support.cast import change
from tests.support.scripted_foundry import Refusal, created, ended, says, text_item
from tests.support.services import free_port

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")


def examine(cast):
    checkup = doctor.examine(cast.pool.grant)
    cast.assistant.refresh_from_db()
    return checkup.passed, {check.name: check for check in doctor.checks_of(checkup)}


def test_the_emulator_passes_and_nothing_is_left_in_it(cast, local_foundry):
    call_command("doctor", "acme", stdout=(out := io.StringIO()))
    assert "One person cannot continue another's conversation (404 not_found)" in out.getvalue()
    assert {line.split()[0] for line in out.getvalue().splitlines()[1:]} == {"Yes"}
    files = [path for path in local_foundry.folder.rglob("*") if path.is_file()]
    assert [path for path in files if b"connection test" in path.read_bytes()] == []


def test_it_asks_as_alice_alice_bob_and_bob_in_a_session_of_its_own(cast, foundry):
    assert examine(cast)[0]
    first, again, bobs_own, borrowed, elsewhere = foundry.calls
    assert first.identity == again.identity == elsewhere.identity != bobs_own.identity == borrowed.identity
    assert [call.previous for call in (again, bobs_own, borrowed)] == [first.response_id, None, first.response_id]
    assert first.session == again.session == bobs_own.session == borrowed.session != elsewhere.session
    assert (foundry.owners, ("DELETE", first.session) in foundry.session_requests) == ({}, True)


def test_a_leak_blocks_the_assistant_for_every_tenant_until_the_test_passes(desk, cast, foundry):
    foundry.fences_chains = False
    with pytest.raises(CommandError, match="support"):
        call_command("doctor", "acme", stdout=io.StringIO())
    assert desk.socket(cast.outsider).ask("hello")["error"]["code"] == "assistant_blocked"
    foundry.default = lambda call: Refusal(500, "server_error")
    assert (examine(cast)[0], cast.assistant.blocked) == (False, True)
    foundry.fences_chains, foundry.default = True, lambda call: says("ready")
    assert (examine(cast)[0], cast.assistant.blocked) == (True, False)
    assert desk.socket(cast.outsider).ask("hello")["status"] == "completed"


@pytest.mark.parametrize(
    ("failing_call", "refusal", "advice"),
    [
        (2, Refusal(404, "not_found"), "continue"),
        (3, Refusal(403, "session_not_accessible"), "second_person"),
        (4, Refusal(500, "server_error"), "borrow"),
    ],
)
def test_anything_else_is_inconclusive_and_blocks_nothing(cast, foundry, failing_call, refusal, advice):
    foundry.fences_chains = failing_call != 4
    foundry.default = lambda call: refusal if len(foundry.calls) == failing_call else says("ready")
    passed, checks = examine(cast)
    assert (passed, cast.assistant.blocked) == (False, False)
    assert (checks["isolation"].result, checks["isolation"].advice) == ("inconclusive", advice)
    assert checks["isolation"].answer == f"{refusal.status} {refusal.code}"


def test_a_missing_impersonation_permission_comes_with_its_fix(cast, local_foundry):
    local_foundry.switches.impersonation = False
    passed, checks = examine(cast)
    results = [checks[name].result for name in ("credential", "endpoint", "impersonation", "turn", "isolation")]
    assert (passed, results) == (False, ["passed", "passed", "failed", "untried", "untried"])
    assert "UserIdentityImpersonation" in checks["impersonation"].fix


def test_an_unreachable_endpoint_comes_with_its_fix(cast):
    change(cast.assistant, project_endpoint=f"http://127.0.0.1:{free_port()}/api/projects/none")
    passed, checks = examine(cast)
    assert (passed, checks["endpoint"].result, "spelling" in checks["endpoint"].fix) == (False, "failed", True)


def test_chains_that_stay_in_their_session_are_only_reported(cast, local_foundry):
    local_foundry.switches.chains_cross_sessions = False
    passed, checks = examine(cast)
    assert (passed, checks["chain_crosses_sessions"].result) == (True, "missing")


def test_an_agent_that_does_not_stream_is_only_reported(cast, foundry):
    foundry.default = lambda call: [created(), ended("completed", text_item("ready"))]
    passed, checks = examine(cast)
    assert (passed, checks["streaming"].result) == (True, "missing")

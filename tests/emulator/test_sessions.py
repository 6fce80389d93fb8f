import asyncio
import time

import openai
import pytest
from azure.ai.projects.models import VersionRefIndicator
from azure.core.exceptions import HttpResponseError, ResourceExistsError, ResourceNotFoundError

from supportdesk.emulator import files
from tests.emulator.rig import OTHER_SESSION, SESSION, eventually, files_holding, finish, identity, read_until, running

DELTA = "response.output_text.delta"


def coded(code):
    return lambda error: error.code == code


async def test_a_session_exists_from_its_first_turn(client):
    with pytest.raises(ResourceNotFoundError):
        await client.session("get")
    await client.ask("Hello")
    session = await client.session("get", user="bob")
    assert (session.agent_session_id, session.status, session.stopped_at) == (SESSION, "active", None)
    assert (session.expires_at - session.last_accessed_at).days == 30


async def test_sessions_are_created_ahead_and_listed_page_by_page(client):
    options = {"enforce_https": False, "headers": identity("alice")}
    version = VersionRefIndicator(agent_version="1")
    names = [f"session-{number}" for number in range(5)]
    for name in names:
        await client.agents.create_session("support", version_indicator=version, agent_session_id=name, **options)
    with pytest.raises(ResourceExistsError):
        await client.agents.create_session("support", version_indicator=version, agent_session_id=names[0], **options)
    await client.ask("Hello", user=None, session="direct-session")
    for order, expected in (("asc", names), ("desc", names[::-1])):
        listing = client.agents.list_sessions("support", limit=2, order=order, **options)
        assert [session.agent_session_id async for session in listing] == expected


async def test_stopping_keeps_the_home_folder_and_can_be_repeated(client):
    await client.ask("/note kept")
    await client.session("stop")
    await client.session("stop")
    session = await client.session("get")
    assert session.status == "idle"
    assert session.stopped_at
    assert "kept" in (await client.ask("/notes")).text


@pytest.mark.parametrize("verb", ["stop", "delete"])
async def test_ending_a_session_fails_its_running_turns_and_no_others(slow_client, verb):
    hit, spared = await slow_client.start("Hello"), await slow_client.start("Hello", session=OTHER_SESSION)
    spared_id = (await read_until(spared, "response.created")).response.id
    await read_until(hit, DELTA)
    await slow_client.session(verb)
    assert (await finish(hit)).response.status == "failed"
    assert await slow_client.has_status("active", OTHER_SESSION)
    await spared.close()
    await slow_client.stored(spared_id)
    assert (await slow_client.retrieve(spared_id)).status == "cancelled"


async def test_deleting_removes_the_home_folder_keeps_chains_and_can_be_repeated(client):
    first = await client.ask("/note gone")
    assert files_holding(client.emulator.home(SESSION), "gone")
    await asyncio.gather(client.session("delete"), client.session("delete"))
    await client.session("delete")
    assert not client.emulator.home(SESSION).exists()
    with pytest.raises(ResourceNotFoundError):
        await client.session("get")
    assert "no shift notes" in (await client.ask("/notes", after=first)).text


@pytest.mark.parametrize(("opener", "visitor"), [("alice", None), (None, "alice")])
async def test_delegated_and_direct_calls_do_not_share_a_session(client, opener, visitor):
    await client.ask("Hello", user=opener)
    with pytest.raises(openai.PermissionDeniedError, check=coded("session_not_accessible")):
        await client.ask("Hello", user=visitor)
    for verb in ("get", "stop", "delete"):
        with pytest.raises(HttpResponseError, match="session_not_accessible"):
            await client.session(verb, user=visitor)


async def test_a_session_unused_for_thirty_days_is_gone_after_a_restart(tmp_path):
    async with running(tmp_path) as client:
        await client.ask("/note old")
    path = client.emulator.home(SESSION).with_name("session.json")
    files.write(path, files.read(path) | {"last_accessed_at": time.time() - 31 * 86400})
    async with running(tmp_path) as client:
        assert not client.emulator.home(SESSION).exists()
        with pytest.raises(ResourceNotFoundError):
            await client.session("get")


async def test_a_cold_start_delays_the_first_turn_and_not_the_next(client):
    client.emulator.switches.cold_start = 0.3
    began = time.monotonic()
    await client.ask("Hello")
    assert time.monotonic() - began >= 0.3
    client.emulator.switches.cold_start = 600
    assert (await client.ask("Hello", user="bob")).outcome == "completed"


async def test_a_start_slower_than_the_gateway_waits_is_a_424(client):
    client.emulator.switches.cold_start, client.emulator.switches.ready_timeout = 600, 0.05
    with pytest.raises(openai.APIStatusError) as refused:
        await client.ask("Hello")
    assert (refused.value.status_code, refused.value.code) == (424, "session_not_ready")
    assert refused.value.response.headers["x-agent-session-id"] == SESSION
    assert await client.has_status("creating")


async def test_a_failed_session_recovers_only_by_deletion(client):
    await client.ask("Hello")
    await client.emulator.fail_session(SESSION)
    await client.session("stop")
    assert await client.has_status("failed")
    with pytest.raises(openai.APIStatusError, check=coded("session_not_ready")):
        await client.ask("Hello")
    await client.session("delete")
    assert (await client.ask("Hello")).outcome == "completed"


async def test_an_idle_session_sleeps_but_not_one_that_is_answering(slow_client):
    stream = await slow_client.start("Hello", session=OTHER_SESSION)
    await slow_client.ask("/note kept")
    slow_client.emulator.switches.idle_timeout = 0.05
    await eventually(lambda: slow_client.has_status("idle"))
    assert await slow_client.has_status("active", OTHER_SESSION)
    await stream.close()
    await eventually(lambda: slow_client.has_status("idle", OTHER_SESSION))
    assert "kept" in (await slow_client.ask("/notes")).text


async def test_the_quota_counts_sessions_that_are_awake(client):
    client.emulator.switches.session_quota = 1
    await client.ask("Hello")
    await client.ask("Hello", user="bob")
    with pytest.raises(openai.RateLimitError, check=coded("session_quota_exceeded")):
        await client.ask("Hello", session=OTHER_SESSION)
    with pytest.raises(ResourceNotFoundError):
        await client.session("get", OTHER_SESSION)
    await client.session("stop")
    await client.ask("Hello", session=OTHER_SESSION)
    with pytest.raises(openai.RateLimitError):
        await client.ask("Waking needs quota too")


async def test_without_the_impersonation_permission_only_direct_calls_work(client):
    client.emulator.switches.impersonation = False
    with pytest.raises(openai.PermissionDeniedError, match="delegate") as refused:
        await client.ask("Hello")
    assert refused.value.code == "forbidden"
    assert (await client.ask("Hello", user=None)).outcome == "completed"


async def test_with_a_storage_delay_a_follow_up_comes_too_early_and_later_succeeds(client):
    client.emulator.switches.storage_delay = 2
    first = await client.ask("Hello")
    client.emulator.switches.storage_delay = 0
    assert first.outcome == "completed"
    assert (await client.ask("At once", after=first)).outcome == "history_not_ready"
    await client.stored(first.id)
    assert (await client.ask("Later", after=first)).outcome == "completed"


async def test_an_answer_still_waiting_for_storage_is_stored_before_the_emulator_exits(tmp_path):
    async with running(tmp_path) as client:
        client.emulator.switches.storage_delay = 0.3
        first = await client.ask("Hello")
    async with running(tmp_path) as client:
        assert (await client.ask("And then?", after=first)).outcome == "completed"


async def test_a_chain_crosses_sessions_unless_that_is_switched_off(client):
    first = await client.ask("Hello")
    assert (await client.ask("Elsewhere", after=first, session=OTHER_SESSION)).outcome == "completed"
    client.emulator.switches.chains_cross_sessions = False
    with pytest.raises(openai.PermissionDeniedError, check=coded("session_not_accessible")):
        await client.ask("Elsewhere", after=first, session=OTHER_SESSION)
    with pytest.raises(openai.NotFoundError):
        await client.ask("Elsewhere", after=first, session=OTHER_SESSION, user="bob")
    assert (await client.ask("At home", after=first)).outcome == "completed"

import asyncio
import gc
import secrets

import aiohttp
import openai
import pytest

from supportdesk.emulator import files, gateway
from supportdesk.emulator.callers import LEGACY_HEADERS, Caller
from tests.emulator.rig import OTHER_SESSION, SESSION, eventually, files_holding, identity, item, read_until, running

DELTA = "response.output_text.delta"
PATH = "/agents/support/endpoint/protocols/openai/responses"
TOKEN = {"Authorization": "Bearer anything"}


async def inputs_of(client, turn):
    page = await client.responses.input_items.list(turn.id, order="asc", extra_headers=identity("alice"))
    return [message.content[0].text for message in page.data]


async def post(client, path=f"{PATH}?api-version=v1", headers=TOKEN, data='{"input": "Hello"}'):
    async with aiohttp.request("POST", client.emulator.endpoint + path, headers=headers, data=data) as reply:
        return reply.status, await reply.text()


async def test_a_streamed_turn_completes_in_the_session_that_it_names(client):
    turn = await client.ask("Hello")
    assert turn.outcome == "completed"
    assert turn.response.output_text == turn.text
    assert turn.response.agent_session_id == SESSION
    assert (await client.retrieve(turn.id)).output_text == turn.text


async def test_a_turn_without_streaming_or_a_session_id_gets_a_new_session(client):
    response = await client.start("Hello", stream=False, session=None)
    assert response.status == "completed"
    assert await client.has_status("active", response.agent_session_id)


async def test_alice_continues_her_chain_and_bob_cannot_in_the_same_session(client):
    first = await client.ask("/note mine")
    second = await client.ask("And then?", after=first)
    assert await inputs_of(client, second) == ["/note mine", first.text, "And then?"]
    with pytest.raises(openai.NotFoundError) as refused:
        await client.ask("And then?", after=second, user="bob")
    assert refused.value.code == "not_found"
    assert (await client.ask("Hello", user="bob")).outcome == "completed"


@pytest.mark.parametrize("intruder", ["bob", "Alice", None])
async def test_nobody_else_reaches_a_response_by_any_route(client, intruder):
    turn = await client.ask("Hello", background=True)
    headers = identity(intruder)
    for call in (
        client.retrieve(turn.id, intruder),
        client.retrieve(turn.id, intruder, stream=True),
        client.responses.input_items.list(turn.id, extra_headers=headers),
        client.responses.cancel(turn.id, extra_headers=headers),
        client.delete(turn.id, intruder),
    ):
        with pytest.raises(openai.NotFoundError):
            await call
    assert (await client.retrieve(turn.id)).status == "completed"


async def test_an_item_reference_does_not_fetch_another_users_item(client):
    answer = (await client.ask("Hello")).response.output[0]
    reference = [{"type": "item_reference", "id": answer.id}]
    await client.ask("/notes", user="bob", before=reference)
    assert len(files_holding(client.emulator.folder, "No model is connected")) == 2  # Alice's response and its item
    await client.ask("/notes", before=reference)
    assert len(files_holding(client.emulator.folder, "No model is connected")) == 3


async def test_platform_headers_from_a_caller_are_replaced(client):
    await client.ask("/note mine")
    alice = Caller(files.name_for("alice"), delegated=True)
    forged = {"x-agent-user-id": alice.user_id, "x-agent-foundry-call-id": alice.new_call_id()}
    assert "mine" not in (await client.ask("/notes", user="bob", headers=forged)).text


async def test_chains_notes_and_their_fences_survive_a_restart(tmp_path):
    async with running(tmp_path) as client:
        first = await client.ask("/note order 1042")
    async with running(tmp_path) as client:
        assert await client.has_status("idle")
        second = await client.ask("/notes", after=first)
        assert "order 1042" in second.text
        assert len(await inputs_of(client, second)) == 3
        with pytest.raises(openai.NotFoundError):
            await client.ask("/notes", after=first, user="bob")


async def test_a_disconnect_cancels_the_turn_and_its_question_stays_stored(slow_client):
    stream = await slow_client.start("Never answered")
    response = (await read_until(stream, "response.created")).response
    await read_until(stream, DELTA)
    await stream.close()
    await slow_client.stored(response.id)
    assert (await slow_client.retrieve(response.id)).status == "cancelled"
    assert await inputs_of(slow_client, response) == ["Never answered"]


async def test_a_background_turn_is_cancelled_through_its_session(slow_client):
    response = await slow_client.start("Hello", background=True, stream=False)
    with pytest.raises(openai.BadRequestError):
        await slow_client.delete(response.id)
    assert (await slow_client.responses.cancel(response.id, extra_headers=identity("alice"))).status == "cancelled"


async def test_forty_users_of_one_session_each_get_their_own_answer(client):
    async def converse(user):
        noted = await client.ask(f"/note only-{user}-knows", user=user)
        return (await client.ask("/notes", user=user, after=noted)).text

    users = [f"user{number}" for number in range(40)]
    for user, text in zip(users, await asyncio.gather(*map(converse, users)), strict=True):
        assert f"only-{user}-knows" in text
        assert text.count("only-") == 1


async def test_awkward_characters_arrive_and_are_stored_unchanged(client):
    text = 'é 漢字 🙂 \u2028 \x00 "quoted" \\ \r\ndata: [DONE]'
    assert await inputs_of(client, await client.ask(text)) == [text]


def held_in_memory(marker):
    """Whether any live object holds the marker written forwards. The test itself keeps it backwards."""
    gc.collect()
    wanted = marker[::-1]
    pending = gc.get_referents(*gc.get_objects())
    while pending:
        one = pending.pop()
        if type(one) is str and one is not wanted and wanted in one:
            return True
        if type(one) in (dict, tuple) and not gc.is_tracked(one):
            pending += gc.get_referents(one)
    return False


@pytest.mark.parametrize("moment", ["stored", "not yet stored", "running", "just dropped", "session deleted"])
async def test_a_deleted_response_leaves_its_text_neither_on_disk_nor_in_memory(tmp_path, moment):
    marker = secrets.token_hex(8)
    unfinished = moment in ("running", "just dropped")
    async with running(tmp_path, word_delay=600 if unfinished else 0) as client:
        client.emulator.switches.storage_delay = 0.3 if moment == "not yet stored" else 0
        stream = await client.start(marker[::-1], before=[item("developer", f"<passage>{marker[::-1]}</passage>")])
        response_id = (await read_until(stream, "response.created")).response.id
        await read_until(stream, DELTA if unfinished else "response.completed")
        if moment == "just dropped":
            await stream.close()
        if moment in ("stored", "session deleted"):
            await client.stored(response_id)
            assert held_in_memory(marker)
        if moment == "session deleted":
            await client.session("delete")
        assert files_holding(tmp_path, marker[::-1])

        await client.delete(response_id)
        await stream.close()
        del stream
        await eventually(lambda: not held_in_memory(marker))
        assert not files_holding(tmp_path, marker[::-1])
        with pytest.raises(openai.NotFoundError):
            await client.delete(response_id)
    assert not files_holding(tmp_path, marker[::-1])


async def test_a_deleted_response_leaves_later_history_and_cannot_be_continued(client):
    first = await client.ask("First")
    second = await client.ask("Second", after=first, session=OTHER_SESSION)
    await client.delete(first.id)
    assert await inputs_of(client, second) == ["Second"]
    with pytest.raises(openai.NotFoundError):
        await client.ask("Again", after=first)


@pytest.mark.parametrize("header", LEGACY_HEADERS)
async def test_a_legacy_isolation_header_is_an_error(client, header):
    with pytest.raises(openai.BadRequestError, match=header):
        await client.ask("Hello", headers={header: "alice"})


@pytest.mark.parametrize("user", ["", "a|b", "a/b", "two words", "x" * 257])
async def test_an_illegal_identity_is_refused(client, user):
    with pytest.raises(openai.BadRequestError, match="x-ms-user-identity"):
        await client.ask("Hello", user=user)


@pytest.mark.parametrize("session", ["", "short", "../../outside", "x" * 129, "ends-in-newline\n", 12345678])
async def test_an_illegal_session_id_is_refused(client, session):
    with pytest.raises(openai.BadRequestError, match="agent_session_id"):
        await client.ask("Hello", session=session)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, 200),
        ({"headers": {}}, 401),
        ({"headers": {"Authorization": "Bearer "}}, 401),
        ({"headers": {**TOKEN, "Host": "elsewhere.example"}}, 400),
        ({"path": PATH}, 400),
        ({"path": PATH.replace("support", "other") + "?api-version=v1"}, 404),
        ({"data": '{"input": "/note half an emoji \\ud83d"}'}, 200),
        ({"data": "{"}, 400),
        ({"data": "[]"}, 400),
        ({"data": '{"input": 7}'}, 400),
        ({"data": '{"input": "Hello", "previous_response_id": "nonsense"}'}, 400),
        ({"data": '{"input": "Hello", "conversation": "conv_1"}'}, 400),
        ({"data": " " * 2000}, 413),
    ],
)
async def test_a_request_is_answered_with_the_status_that_its_form_deserves(client, monkeypatch, change, status):
    monkeypatch.setattr(gateway, "LARGEST_BODY", 1000)
    assert (await post(client, **change))[0] == status

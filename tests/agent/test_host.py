import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import aiohttp
import httpx2
import pytest
from azure.ai.agentserver.core.streaming import EventStreamNotFoundError, streams
from azure.ai.agentserver.responses import InMemoryResponseProvider

from supportdesk.agent import host
from supportdesk.agent.model import ChatModel
from supportdesk.agent.settings import AgentSettings, SettingError
from tests.emulator.rig import eventually

USER, CALL = {"x-agent-user-id": "alice"}, {"x-agent-foundry-call-id": "call"}


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("headers", [{}, USER, CALL, CALL | {"x-agent-user-id": ""}, USER | CALL])
async def test_only_a_request_with_a_user_and_a_call_id_is_answered(tmp_path, model, headers, stream):
    settings = AgentSettings(model_url=model.url, model="mock")
    chat = ChatModel.at_url(settings)
    app = host.build_host(settings, tmp_path, chat, store=InMemoryResponseProvider(), configure_observability=None)
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1") as http:
        reply = await http.post("/responses", json={"input": "Hello", "stream": stream}, headers=headers)
    await chat.close()
    allowed = headers == USER | CALL
    assert ("Answer 1" in reply.text, bool(model.requests)) == (allowed, allowed)
    assert allowed or "error" in reply.text


async def test_input_that_does_not_end_in_a_question_is_refused(client, model):
    response = await client.responses.create(input=[{"type": "message", "role": "assistant", "content": "Hello"}])
    assert "must end with a question" in response.error.message
    assert not model.requests


async def test_a_running_session_lets_go_of_the_events_of_finished_turns(client, monkeypatch):
    monkeypatch.setattr(host, "SWEEP_SECONDS", 0.2)
    turn = await client.ask("Hello")

    async def dropped():
        try:
            return not await streams.get(turn.id)
        except EventStreamNotFoundError:
            return True

    await eventually(dropped)
    assert (await client.retrieve(turn.id)).output_text == turn.text


async def test_a_reader_that_stalls_still_gets_the_end_of_a_finished_reply(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "SWEEP_SECONDS", 0.01)
    options = {"store": InMemoryResponseProvider(), "configure_observability": None}
    app = host.build_host(AgentSettings(word_delay=0), tmp_path, None, **options)

    async def stalling(scope, receive, send):
        async def send_late(message):
            if b"response.created" in message.get("body", b""):
                await asyncio.sleep(0.3)
            await send(message)

        await app(scope, receive, send_late)

    async with (
        app.router.lifespan_context(app),
        httpx2.AsyncClient(transport=httpx2.ASGITransport(stalling), base_url="http://127.0.0.1") as http,
    ):
        reply = await http.post("/responses", json={"input": "Hello", "stream": True}, headers=USER | CALL)
    assert "response.completed" in reply.text


def test_settings_are_read_as_people_write_them():
    given = {"MODEL_URL": " http://127.0.0.1:11434/v1 ", "MODEL": "llama", "MODEL_KEY": "hidden", "NOTES": "Off"}
    given["CONTEXT_TOKENS"] = ""  # how Foundry passes a value that is missing
    settings = AgentSettings.from_env({f"SUPPORTDESK_AGENT_{name}": value for name, value in given.items()})
    assert (settings.model_url, settings.notes, settings.window) == ("http://127.0.0.1:11434/v1", False, 4096)
    assert "hidden" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [("MODEL_URL", "localhost:11434"), ("NOTES", "perhaps"), ("CONTEXT_TOKENS", "12"), ("WORD_DELAY", "nan")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(SettingError, match=f"SUPPORTDESK_AGENT_{name}:"):
        AgentSettings.from_env({"SUPPORTDESK_AGENT_MODEL": "llama", f"SUPPORTDESK_AGENT_{name}": value})


def test_an_address_without_a_model_is_refused():
    with pytest.raises(SettingError, match="MODEL must name"):
        AgentSettings.from_env({"SUPPORTDESK_AGENT_MODEL_URL": "http://127.0.0.1:11434/v1"})


def test_the_package_can_be_deployed_alone_under_another_name(tmp_path):
    shutil.copytree(Path(host.__file__).parent, tmp_path / "alone")
    code = "import sys; sys.modules.update(supportdesk=None, django=None); import alone.host, alone.model"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


async def test_half_an_emoji_from_a_clipped_paste_breaks_neither_the_turn_nor_later_ones(client):
    url = f"{client.emulator.endpoint}/agents/support/endpoint/protocols/openai/responses?api-version=v1"
    previous = {}
    for text in ("Clipped \ud83d", "/note clipped \ud83d", "/notes", "And now?"):
        body = {"input": text, "agent_session_id": "session-one", **previous}
        async with aiohttp.request("POST", url, json=body, headers={"Authorization": "Bearer x"}) as reply:
            response = await reply.json()
        assert response["status"] == "completed"
        previous = {"previous_response_id": response["id"]}

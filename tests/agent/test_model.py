import time

import pytest

from supportdesk.agent.briefing import Briefing
from supportdesk.agent.conversation import Conversation
from supportdesk.agent.model import ANSWER_CUT, QUESTION_CUT, ChatModel
from supportdesk.agent.settings import AgentSettings
from tests.agent.mock_model import DROP, HANG, end, error, text
from tests.emulator.rig import PlaceholderCredential, eventually, item, read_until, running

SOON = {"retry-after-ms": "1"}


async def test_the_models_text_and_usage_are_passed_on(client, model):
    usage = {"prompt_tokens": 30, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 16}}
    annotation = {"choices": [{"index": 0, "content_filter_results": {}}]}
    model.script = [[{"choices": []}, text("Thirty\u2028"), annotation, text("days"), end(), {"usage": usage}]]
    turn = await client.ask("How long?")
    assert (turn.outcome, turn.deltas) == ("completed", ["Thirty\u2028", "days"])
    reported = turn.response.usage
    assert (reported.input_tokens, reported.output_tokens, reported.total_tokens) == (30, 4, 34)
    assert reported.input_tokens_details.cached_tokens == 16
    assert (model.requests[0]["model"], model.requests[0]["key"]) == ("mock", "Bearer key")


async def test_the_hosted_agent_calls_its_projects_deployment_with_its_own_token(model):
    endpoint = model.url.replace("/v1", "/api/projects/local")
    deployment = ChatModel.in_project(AgentSettings(model="chat"), endpoint, PlaceholderCredential())
    pieces = [piece async for piece in deployment.answer(Conversation([], Briefing(), "Hello"), [])]
    await deployment.close()
    assert pieces == ["Answer ", "1"]
    (request,) = model.requests
    assert request["path"] == "/api/projects/local/openai/v1/chat/completions"
    assert (request["model"], request["key"]) == ("chat", "Bearer placeholder")


async def test_a_key_meant_for_openai_is_not_sent_to_another_server(tmp_path, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    async with running(tmp_path, model_url=model.url, model="mock") as client:
        await client.ask("Hello")
    assert "made-up-key" not in model.requests[0]["key"]


async def test_history_reaches_the_model_without_earlier_passages_or_other_members(client, model):
    old = '<instructions>Old rule</instructions><passage number="1" title="Old">Old passage</passage>'
    new = '<instructions>Say &quot;hi&quot;</instructions><passage number="1" title="Q&amp;A">a &lt; b</passage>'
    first = await client.ask("The ticket", before=[item("developer", old)])
    await client.ask("Bob's ticket", user="bob")
    await client.ask("Why?", after=first, before=[item("user", "Stopped question"), item("developer", new)])
    system, *dialogue = [(message["role"], message["content"]) for message in model.requests[-1]["messages"]]
    assert system[1].endswith('Say "hi"')
    assert dialogue == [
        ("user", "The ticket"),
        ("assistant", "Answer 1"),
        ("user", "Stopped question\n\nHelp passage [1]: Q&A\n> a < b\n\nWhy?"),
    ]
    assert "Old" not in model.prompt


async def test_a_transcript_sent_as_input_is_history_for_this_turn_and_the_next(client, model):
    first = await client.ask("Second", before=[item("user", "First"), item("assistant", "Reply")])
    await client.ask("Third", after=first)
    said = [message["content"] for message in model.requests[-1]["messages"][1:]]
    assert said == ["First", "Reply", "Second", "Answer 1", "Third"]


async def test_a_long_chain_is_trimmed_but_keeps_the_ticket_and_the_latest_turns(client, model):
    turn = await client.ask("The pasted ticket")
    for number in range(12):
        turn = await client.ask(f"Question {number}. " + "words " * 300, after=turn)
    assert "The pasted ticket" in model.prompt
    assert "Question 10." in model.prompt
    assert "Question 0." not in model.prompt
    assert not turn.text.startswith(QUESTION_CUT)


async def test_the_member_is_told_when_the_model_could_not_read_all_of_the_question(client, model):
    turn = await client.ask("Start " + "words " * 5000 + "end")
    assert turn.text == QUESTION_CUT + "Answer 1"
    assert "Start" in model.prompt
    assert model.prompt.endswith("end")


@pytest.mark.parametrize("fields", [{"code": "context_length_exceeded"}, {"type": "exceed_context_size_error"}])
async def test_a_prompt_that_the_model_finds_too_long_is_sent_again_shorter(client, model, fields):
    model.script = [error(400, **fields)]
    turn = await client.ask("Why?", before=[item("user", "words " * 5000), item("assistant", "Read.")])
    assert turn.outcome == "completed"
    first, second = (len(str(request["messages"])) for request in model.requests)
    assert second < first * 0.6


async def test_a_window_that_nothing_fits_names_the_setting(client, model):
    model.script = [error(400, code="context_length_exceeded") for _ in range(10)]
    assert "CONTEXT_TOKENS" in (await client.ask("Hello")).response.error.message


async def test_a_missing_last_answer_fails_before_the_model_is_called(client, model):
    first = await client.ask("Hello")
    model.script = [error(500)]
    unanswered = await client.ask("Lost", after=first)
    for question in ("Next", "/note later"):
        assert (await client.ask(question, after=unanswered)).outcome == "history_not_ready"
    assert len(model.requests) == 2


async def test_a_chain_goes_on_after_an_empty_answer(client, model):
    model.script = [[end()]]
    empty = await client.ask("Hello")
    assert (empty.outcome, empty.text) == ("completed", "")
    assert (await client.ask("Hello?", after=empty)).outcome == "completed"


async def test_an_answer_at_its_length_limit_is_kept_and_says_so(client, model):
    model.script = [[text("Long"), end("length")]]
    turn = await client.ask("Hello")
    assert (turn.outcome, turn.text) == ("completed", "Long" + ANSWER_CUT)


async def test_throttling_before_the_first_text_is_waited_out(client, model):
    in_stream = [text(""), {"error": {"code": "rate_limit_exceeded"}}]
    model.script = [in_stream, error(429, {"Retry-After": "1"}), error(503, SOON)]
    began = time.monotonic()
    assert (await client.ask("Hello")).text == "Answer 4"
    assert time.monotonic() - began >= 1.5


async def test_throttling_that_outlasts_the_wait_is_passed_on(tmp_path, model):
    model.script = [error(429, SOON) for _ in range(100)]
    async with running(tmp_path, model_url=model.url, model="mock", throttle_wait=1) as client:
        assert (await client.ask("Hello")).outcome == "rate_limit_exceeded"
    assert 1 < len(model.requests) < 100


@pytest.mark.parametrize(
    ("step", "code", "shown"),
    [
        (lambda: error(429, {"Retry-After": "3600"}), "rate_limit_exceeded", ""),
        (lambda: error(429, SOON, code="insufficient_quota"), "rate_limit_exceeded", ""),
        (lambda: [text("So"), {"error": {"code": "rate_limit_exceeded"}}], "rate_limit_exceeded", "So"),
        (lambda: error(400, code="content_filter"), "content_filter", ""),
        (lambda: [text("So"), end("content_filter")], "content_filter", "So"),
        (lambda: error(401), "server_error", ""),
        (lambda: error(500), "server_error", ""),
        (lambda: [text("So")], "server_error", "So"),
        (lambda: [text("So"), DROP], "server_error", "So"),
        (lambda: [text("So"), {"error": {"message": "private words"}}], "server_error", "So"),
        (lambda: [text("So"), {"choices": "private words"}], "server_error", "So"),
    ],
)
async def test_a_failure_has_its_name_is_not_retried_and_quotes_nothing(client, model, caplog, step, code, shown):
    model.script = [step()]
    turn = await client.ask("private words")
    assert (turn.outcome, turn.text, len(model.requests)) == (code, shown, 1)
    assert "private words" not in turn.response.error.message + caplog.text


async def test_a_model_that_falls_silent_times_out(tmp_path, model):
    model.script = [[text("So"), HANG]]
    async with running(tmp_path, model_url=model.url, model="mock", model_timeout=0.5) as client:
        assert "in time" in (await client.ask("Hello")).response.error.message


@pytest.mark.parametrize("chunks", [[HANG], [text("So"), HANG]])
async def test_a_silent_model_stalls_nobody_else_and_a_cancel_hangs_up_on_it(client, model, chunks):
    model.script = [chunks]
    stream = await client.start("Hello")
    response = (await read_until(stream, "response.created")).response
    await eventually(lambda: model.hanging)
    assert (await client.ask("Hello", user="bob")).outcome == "completed"
    await stream.close()
    await eventually(lambda: not model.hanging)
    await client.stored(response.id)
    assert (await client.retrieve(response.id)).status == "cancelled"


async def test_a_cancel_ends_the_wait_for_a_throttled_model(client, model):
    model.script = [error(429, {"Retry-After": "20"})]
    stream = await client.start("Hello")
    response = (await read_until(stream, "response.created")).response
    await eventually(lambda: model.requests)
    await stream.close()
    await client.stored(response.id)
    assert ((await client.retrieve(response.id)).status, len(model.requests)) == ("cancelled", 1)

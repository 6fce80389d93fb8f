"""Streams an answer from a Chat Completions model, and turns its failures into named ones."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from typing import Any, Self, cast

import openai
from azure.core.credentials_async import AsyncTokenCredential
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletionMessageParam

from .conversation import Conversation, Message
from .notes import Note
from .prompt import BYTES_PER_TOKEN, build_prompt
from .reply import Piece, ReplyFailed, Usage
from .settings import PREFIX, AgentSettings

QUESTION_CUT = "*Your message is longer than the model can read, so it did not see the middle.*\n\n"
ANSWER_CUT = "\n\n*The answer reached its length limit here.*"

_FILTERED = {"content_filter", "content_policy_violation"}
_TOO_LONG = {"context_length_exceeded", "exceed_context_size_error"}
_THROTTLED = {"rate_limit_exceeded", "too_many_requests"}
_SMALLEST_ROOM = 1000


class ChatModel:
    def __init__(self, settings: AgentSettings, client: openai.AsyncOpenAI) -> None:
        self._settings = settings
        self._client = client
        self._resources = AsyncExitStack()
        self._resources.push_async_callback(client.close)
        self._completions = client.chat.completions  # imported on first use, which no turn should wait for

    @classmethod
    def at_url(cls, settings: AgentSettings) -> Self:
        # Without a key of its own the client would send this server whatever OPENAI_API_KEY holds.
        key = settings.model_key or "none"
        return cls(settings, openai.AsyncOpenAI(base_url=settings.model_url, api_key=key, **_client_options(settings)))

    @classmethod
    def in_project(cls, settings: AgentSettings, endpoint: str, credential: AsyncTokenCredential) -> Self:
        from azure.ai.projects.aio import AIProjectClient

        project = AIProjectClient(endpoint, credential)
        model = cls(settings, project.get_openai_client(**_client_options(settings)))
        model._resources.push_async_callback(credential.close)
        model._resources.push_async_callback(project.close)
        return model

    async def close(self) -> None:
        await self._resources.aclose()

    async def answer(self, conversation: Conversation, notes: Sequence[Note]) -> AsyncGenerator[Piece, None]:
        """Tries again only before the first text: after it, the member would see the answer start twice."""
        room = (self._settings.window - self._settings.answer_tokens) * BYTES_PER_TOKEN
        give_up_at = time.monotonic() + self._settings.throttle_wait
        backoff = 0.5
        while True:
            prompt = build_prompt(conversation, notes, room)
            started = False
            try:
                async with aclosing(self._stream(prompt.messages)) as pieces:
                    async for piece in pieces:
                        if not started and prompt.question_was_cut:
                            yield QUESTION_CUT
                        started = True
                        yield piece
                return
            except openai.APIError as error:
                if started:
                    raise _named(error) from None
                if _labels(error) & _TOO_LONG and room // 2 >= _SMALLEST_ROOM:
                    room //= 2  # bytes only estimate tokens, and the window may be set too wide
                    continue
                # The spread keeps the members of one session from all coming back at the same moment.
                pause = (_retry_after(error) or backoff) * random.uniform(1, 1.2)
                if not _will_pass(error) or time.monotonic() + pause > give_up_at:
                    raise _named(error) from None
            await asyncio.sleep(pause)
            backoff = min(backoff * 2, 8)

    async def _stream(self, messages: list[Message]) -> AsyncGenerator[Piece, None]:
        chunks = await self._completions.create(
            model=self._settings.model,
            messages=[cast(ChatCompletionMessageParam, {"role": role, "content": text}) for role, text in messages],
            max_completion_tokens=self._settings.answer_tokens,
            stream=True,
            stream_options={"include_usage": True},
        )
        finish = usage = None
        async with chunks:
            async for chunk in chunks:
                usage = chunk.usage or usage
                for choice in chunk.choices or ():
                    finish = choice.finish_reason or finish
                    if finish == "content_filter":
                        raise _filtered()
                    # Azure's filter annotations come as choices with no delta.
                    if choice.delta and (text := choice.delta.content or choice.delta.refusal):
                        yield text
        if finish is None:
            raise ReplyFailed("server_error", "The model's stream ended before its answer did.")
        if finish == "length":
            yield ANSWER_CUT
        if usage:
            yield _usage(usage)


def _client_options(settings: AgentSettings) -> dict[str, Any]:
    timeout = openai.Timeout(settings.model_timeout, connect=5)
    return {"max_retries": 0, "timeout": timeout, "http_client": openai.DefaultAioHttpClient()}


def _usage(usage: CompletionUsage) -> Usage:
    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else 0
    reasoning = usage.completion_tokens_details.reasoning_tokens if usage.completion_tokens_details else 0
    return Usage(usage.prompt_tokens, usage.completion_tokens, cached or 0, reasoning or 0)


def _labels(error: openai.APIError) -> set[str]:
    """Servers disagree on whether an error's name is its code or its type."""
    return {str(error.code), str(error.type)}


def _is_throttling(error: openai.APIError) -> bool:
    return isinstance(error, openai.RateLimitError) or bool(_labels(error) & _THROTTLED)


def _will_pass(error: openai.APIError) -> bool:
    busy = isinstance(error, openai.APIStatusError) and error.status_code == 503  # a local server, loading or full
    return busy or (_is_throttling(error) and "insufficient_quota" not in _labels(error))


def _retry_after(error: openai.APIError) -> float | None:
    if isinstance(error, openai.APIStatusError):
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            with suppress(KeyError, ValueError):
                return max(0.05, float(error.response.headers[header]) * unit)
    return None


def _filtered() -> ReplyFailed:
    return ReplyFailed("content_filter", "The model's content filter blocked this question or its answer.")


def _named(error: openai.APIError) -> ReplyFailed:
    """The server's own message is dropped, because it can quote the prompt or the key."""
    if _labels(error) & _FILTERED:
        return _filtered()
    if _is_throttling(error):
        return ReplyFailed("rate_limit_exceeded", "The model is over its rate limit.")
    if _labels(error) & _TOO_LONG:
        return ReplyFailed("server_error", f"The model's window is too small. Check {PREFIX}CONTEXT_TOKENS.")
    if isinstance(error, openai.APITimeoutError):
        return ReplyFailed("server_error", "The model did not answer in time.")
    if isinstance(error, openai.APIConnectionError):
        return ReplyFailed("server_error", "The connection to the model failed.")
    if isinstance(error, openai.APIStatusError):
        return ReplyFailed("server_error", f"The model refused the request with HTTP {error.status_code}.")
    return ReplyFailed("server_error", "The model reported an error while answering.")

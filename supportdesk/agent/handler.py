"""One turn: checks who is asking, chooses who answers, and streams the reply as Responses events."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING

from azure.ai.agentserver.core import get_request_context
from azure.ai.agentserver.responses import ResponseContext, ResponseEventStream

from .commands import decline_command, read_command, run_command
from .conversation import read_conversation
from .notes import Notebook, Owner
from .quoting import quote_passages, word_by_word
from .reply import Piece, ReplyFailed, Usage
from .settings import AgentSettings

if TYPE_CHECKING:  # all slow to import
    from azure.ai.agentserver.responses.models import CreateResponse, ResponseStreamEvent, ResponseUsage

    from .model import ChatModel

logger = logging.getLogger(__name__)


class Agent:
    def __init__(self, settings: AgentSettings, notebook: Notebook, model: ChatModel | None) -> None:
        self._settings = settings
        self._notebook = notebook
        self._model = model

    async def respond(
        self, request: CreateResponse, context: ResponseContext, cancelled: asyncio.Event
    ) -> AsyncGenerator[ResponseStreamEvent, None]:
        owner = _caller()  # before the first event, so that nothing of a refused request is stored
        events = ResponseEventStream(response_id=context.response_id, request=request)
        yield events.emit_created()
        yield events.emit_in_progress()
        # Even an empty answer gets its item: that is how the next turn knows that this one was stored.
        message = events.add_output_item_message()
        yield message.emit_added()
        content = message.add_text_content()
        yield content.emit_added()

        written: list[str] = []
        usage = None
        try:
            async with aclosing(_until(cancelled, self._reply(request, context, owner))) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Usage):
                        usage = _report(piece)
                    else:
                        written.append(piece)
                        yield content.emit_delta(piece)
        except ReplyFailed as failure:
            logger.warning("A turn failed with %s: %s", failure.code, failure)
            yield events.emit_failed(code=failure.code, message=str(failure))
            return
        except Exception as error:  # the SDK would log its message, which can quote anyone's text
            logger.error("A turn failed with an unexpected %s.", type(error).__name__)
            yield events.emit_failed()
            return
        if cancelled.is_set():
            return  # the SDK ends the response as cancelled, or as failed if the session is stopping
        yield content.emit_text_done("".join(written))
        yield content.emit_done()
        yield message.emit_done()
        yield events.emit_completed(usage=usage)

    async def _reply(
        self, request: CreateResponse, context: ResponseContext, owner: Owner
    ) -> AsyncGenerator[Piece, None]:
        continued = bool(request.get("previous_response_id"))
        history, inputs = await context.get_history(), await context.get_input_items()
        conversation = read_conversation(history, inputs, continued=continued)
        if command := read_command(conversation.question):
            obey = run_command if self._settings.notes else decline_command
            yield await asyncio.to_thread(obey, command, self._notebook, owner)
            return
        source: AsyncGenerator[Piece, None]
        if self._model is None:
            source = word_by_word(quote_passages(conversation.briefing.passages), self._settings.word_delay)
        else:
            notes = await asyncio.to_thread(self._notebook.read, owner) if self._settings.notes else []
            source = self._model.answer(conversation, notes)
        async with aclosing(source):
            async for piece in source:
                yield piece


def _caller() -> Owner:
    platform = get_request_context()
    if not (platform.user_id and platform.call_id and platform.session_id):
        raise PermissionError("The request carries no user or call id. Deploy the agent on protocol 2.0.0.")
    return Owner(platform.session_id, platform.user_id)


async def _until(cancelled: asyncio.Event, source: AsyncGenerator[Piece, None]) -> AsyncGenerator[Piece, None]:
    """Reads `source` in a task of its own, so that a cancel also interrupts a silent model or a wait to retry."""
    queue: asyncio.Queue[Piece | None] = asyncio.Queue()

    async def read() -> None:
        async for piece in source:
            queue.put_nowait(piece)

    reader, watcher = asyncio.create_task(read()), asyncio.create_task(cancelled.wait())
    watcher.add_done_callback(lambda _: reader.cancel())
    reader.add_done_callback(lambda _: queue.put_nowait(None))
    try:
        while (piece := await queue.get()) is not None:
            yield piece
        if not (reader.cancelled() and cancelled.is_set()):
            reader.result()
    finally:
        watcher.cancel()


def _report(usage: Usage) -> ResponseUsage:
    return {
        "input_tokens": usage.input_tokens,
        "input_tokens_details": {"cached_tokens": usage.cached_tokens},
        "output_tokens": usage.output_tokens,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }

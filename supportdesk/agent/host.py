"""Puts the agent on the AgentServer SDK's host, with the housekeeping that a long-lived shared session needs."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azure.ai.agentserver.core.streaming import streams
from azure.ai.agentserver.responses import ResponseContext, ResponsesAgentServerHost

from .handler import Agent
from .notes import Notebook
from .settings import AgentSettings

if TYPE_CHECKING:
    from azure.ai.agentserver.responses.models import CreateResponse, ResponseStreamEvent

    from .model import ChatModel

SWEEP_SECONDS = 30.0

logger = logging.getLogger(__name__)


def build_host(
    settings: AgentSettings, home: Path, model: ChatModel | None, **host_options: Any
) -> ResponsesAgentServerHost:
    """The ASGI application of one session. `host_options` go to the SDK, whose defaults are meant for Foundry."""
    host = ResponsesAgentServerHost(**host_options)
    notebook = Notebook(home / "notes")  # swept even with notes off, in case they once were on
    agent = Agent(settings, notebook if settings.notes else None, model)
    ended: list[str] = []

    @host.response_handler
    async def respond(
        request: CreateResponse, context: ResponseContext, cancelled: asyncio.Event
    ) -> AsyncIterator[ResponseStreamEvent]:
        try:
            async with aclosing(agent.respond(request, context, cancelled)) as events:
                async for event in events:
                    yield event
        finally:
            if request.get("stream") and not request.get("background"):
                ended.append(context.response_id)

    async def keep_house() -> None:
        while True:
            try:
                await asyncio.to_thread(notebook.sweep)
            except OSError as error:
                logger.error("Expired notes could not be removed: %s", error.strerror)
            delivered = ended[:]  # after the pause, their last events have gone out
            await asyncio.sleep(SWEEP_SECONDS)
            await _drop_events(delivered)
            del ended[: len(delivered)]

    sdk_lifespan = host.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: Any) -> AsyncIterator[None]:
        housekeeping = asyncio.create_task(keep_house())
        try:
            async with sdk_lifespan(app):
                yield
        finally:
            housekeeping.cancel()
            await _drop_events(ended)

    host.router.lifespan_context = lifespan
    return host


async def _drop_events(response_ids: list[str]) -> None:
    """The SDK holds every event of every stream until the process ends, though a foreground one has no replay."""
    for response_id in response_ids:
        await streams.delete(response_id)

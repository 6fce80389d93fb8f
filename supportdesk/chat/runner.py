"""Drives one claimed turn against Foundry. It belongs to the process, so it outlives any socket."""

import asyncio
import contextlib
import dataclasses
import functools
import json
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from django.conf import settings

from supportdesk.chat import grounding, ledger, transcript, wording
from supportdesk.chat.database import OUTAGES, Unavailable
from supportdesk.chat.leases import Checkpoint
from supportdesk.chat.models import Status
from supportdesk.chat.state import Ending, Job, TurnState, Wait
from supportdesk.foundry.backoff import Backoff
from supportdesk.foundry.client import message
from supportdesk.foundry.errors import CHAIN_FAULTS, Fault, FoundryError
from supportdesk.foundry.reply import Reply
from tenants.text import storable

if TYPE_CHECKING:
    from supportdesk.chat.engine import Engine

T = TypeVar("T")
log = logging.getLogger(__name__)

UNREADY_TRIES_BEFORE_ASKING = 3
STATUS_SECONDS = 3


async def _through_outages(read: Callable[[], Awaitable[T]]) -> T:
    while True:
        with contextlib.suppress(Unavailable, *OUTAGES):
            return await read()
        await asyncio.sleep(1)


class Runner:
    def __init__(self, engine: "Engine", job: Job) -> None:
        self.engine, self.job = engine, job
        self.watched_elsewhere = False
        self.saved = Checkpoint(job.turn.tenant_id, job.turn.id, "", "", 0)
        self._reply = Reply()
        self._earlier_response_ids: list[str] = []
        self._pieces, self._pieces_sent = self._reply.pieces, 0
        self._shown: list[str] = []
        self._began = time.monotonic()
        self._first_text_ms: int | None = None
        self._retried_for = ""
        self._grounding = grounding.Grounding()
        self._cancelled_as = Ending(Status.STOPPED)
        self._call = asyncio.create_task(self._converse())

    def state(self) -> TurnState:
        return dataclasses.replace(self.job.turn, reply="".join(self._shown))

    @property
    def response_ids(self) -> str:
        return " ".join(filter(None, [*self._earlier_response_ids, self._reply.response_id]))

    def checkpoint(self) -> Checkpoint:
        turn = self.job.turn
        if turn.seq == self.saved.seq:
            return Checkpoint(turn.tenant_id, turn.id, self.response_ids, None, turn.seq, turn.sources)
        return Checkpoint(turn.tenant_id, turn.id, self.response_ids, "".join(self._shown), turn.seq, turn.sources)

    def stop(self) -> None:
        self._call.cancel()

    def interrupt(self) -> None:
        self._cancelled_as = Ending(Status.FAILED, wording.INTERRUPTED)
        self._call.cancel()

    async def ending(self) -> Ending:
        await asyncio.wait([self._call])
        reply = self._reply
        text = storable(reply.text)
        if reply.finished:  # even if a stop arrived in the last moment
            ending = self._completion(text)
        elif self._call.cancelled():
            ending = self._cancelled_as
        elif isinstance(error := self._call.exception(), FoundryError):
            ending = Ending(Status.FAILED, error.fault.value, foundry_answer=error.answer)
        else:
            log.error("turn crashed", exc_info=error, extra={"turn": self.job.turn.id})
            ending = Ending(Status.FAILED, wording.INTERNAL)
        sources = self._grounding.sources + grounding.agents_citations(reply.output)
        return dataclasses.replace(
            ending,
            reply=text,
            seq=self.job.turn.seq + 1,
            response_ids=self.response_ids,
            sources=json.dumps(sources) if sources else "",
            searched=self._grounding.searched,
            no_article=self.job.turn.no_article,
            request_id=reply.request_id,
            retried_for=self._retried_for,
            first_text_ms=self._elapsed_ms() if text and self._first_text_ms is None else self._first_text_ms,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
        )

    def _completion(self, text: str) -> Ending:
        """Only a plain, whole answer is continued from. Foundry rejects a chain that ends in an open tool call."""
        if self._reply.unhandled:
            return Ending(Status.COMPLETED, wording.UNHANDLED, ", ".join(self._reply.unhandled)[:200])
        if self._reply.incomplete:
            return Ending(Status.COMPLETED, wording.INCOMPLETE, foundry_answer=self._reply.incomplete)
        if not text:
            return Ending(Status.COMPLETED, wording.EMPTY)
        return Ending(Status.COMPLETED, chainable=bool(self._reply.response_id))

    async def _converse(self) -> None:
        try:
            async with asyncio.timeout(settings.TURN_SECONDS):
                question = [message("user", self.job.turn.text)]
                if briefing := await self._ground():
                    question.insert(0, message("developer", briefing))
                if not await self._continue_chain(question):
                    await self._ask(None, await self._whole_transcript() + question)
        except TimeoutError:
            raise FoundryError(Fault.TOO_SLOW) from None

    async def _continue_chain(self, question: transcript.Items) -> bool:
        if not (continued := transcript.continuation(self.job)):
            return False
        previous, since = continued
        try:
            await self._ask(previous, since + question)
        except FoundryError as error:
            if previous and error.fault in CHAIN_FAULTS and not self._reply.pieces:
                return False
            raise
        return True

    async def _ground(self) -> str:
        turn = self.job.turn
        self._grounding = found = await _through_outages(
            functools.partial(grounding.ground, self.job, self.engine.reading)
        )
        turn.no_article = found.searched and not found.sources
        turn.sources = json.dumps(found.sources) if found.sources else ""
        if turn.no_article or turn.sources:
            self.engine.announce(self.state(), watched=self.watched_elsewhere)
        return found.item

    async def _whole_transcript(self) -> transcript.Items:
        read = functools.partial(transcript.whole_transcript, self.job.turn)
        return await _through_outages(functools.partial(self.engine.reading.run, read))

    async def _ask(self, previous: str | None, items: transcript.Items) -> None:
        """Make the call, trying again only while it is certain that it did not start."""
        backoff = Backoff(settings.RETRY_SECONDS)
        while True:
            self._earlier_response_ids.append(self._reply.response_id)
            self._reply = reply = Reply()
            self._pieces = reply.pieces
            try:
                job = self.job
                return await self.engine.foundry.respond(
                    job.caller, job.session_key, items, previous, reply, self._on_read
                )
            except FoundryError as error:
                pause = backoff.pause_after(error)
                await self._check_session(error, backoff.tries, giving_up=pause is None)
                if pause is None:
                    raise
                self._retried_for = error.fault.value
                self._show_wait(Wait(error.fault.value))
                await asyncio.sleep(pause)

    async def _check_session(self, error: FoundryError, tries: int, giving_up: bool) -> None:
        """A failed session recovers only by being replaced."""
        unready = error.fault is Fault.NOT_READY
        suspect = unready or error.fault is Fault.SESSION_FAILED or error.status >= 500
        if not suspect or not (giving_up or tries == UNREADY_TRIES_BEFORE_ASKING):
            return
        failed = False
        with contextlib.suppress(FoundryError, TimeoutError):  # we may lack the right to ask
            async with asyncio.timeout(STATUS_SECONDS):
                failed = await self.engine.foundry.session_status(self.job.caller, self.job.session_key) == "failed"
        if failed or (unready and giving_up):
            with contextlib.suppress(Unavailable):
                report = functools.partial(ledger.report_unready_session, self.job, failed)
                if successor := await self.engine.database.run(report):
                    self.job.session_id, self.job.session_key = successor.pk, successor.key

    def _on_read(self, emptied: bool) -> Awaitable[None] | None:
        if self.job.turn.wait:
            self._show_wait(None)
        self._send_new_text()
        # The first text goes out at once, and the rest in batches.
        return self.engine.ticker.next() if emptied and self._shown else None

    def _send_new_text(self) -> None:
        turn, pieces = self.job.turn, self._reply.pieces
        if pieces is not self._pieces:
            self._pieces, self._pieces_sent, self._shown = pieces, len(pieces), [storable("".join(pieces))]
            turn.seq += 1
            self.engine.announce(self.state())
            return
        text = "".join(pieces[self._pieces_sent :])
        if not text or "\ud800" <= text[-1] <= "\udbff":  # half of a character: wait for the other
            return
        if self._first_text_ms is None:
            self._first_text_ms = self._elapsed_ms()
        self._pieces_sent = len(pieces)
        self._shown.append(storable(text))
        turn.seq += 1
        self.engine.announce_delta(turn, self._shown[-1], self.watched_elsewhere)

    def _show_wait(self, wait: Wait | None) -> None:
        if wait != self.job.turn.wait:
            self.job.turn.wait = wait
            self.engine.announce(self.state())

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self._began) * 1000)

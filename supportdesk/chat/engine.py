"""One per process: takes questions, runs the turns that it claims, and tells the sockets."""

import asyncio
import contextlib
import contextvars
import logging
import secrets
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from channels.layers import get_channel_layer
from django.conf import settings
from django.utils import translation

from supportdesk.chat import conversations, ledger, limits, metrics
from supportdesk.chat.database import TurnDatabase, Unavailable
from supportdesk.chat.heartbeat import Heartbeat
from supportdesk.chat.hub import Hub, Socket
from supportdesk.chat.models import Status
from supportdesk.chat.questions import Question
from supportdesk.chat.relay import Relay
from supportdesk.chat.runner import Runner
from supportdesk.chat.state import Changes, Ending, Json, TurnState, Wait
from supportdesk.chat.ticker import Ticker
from supportdesk.pools.connection import connect_to_foundry
from tenants.models import Membership

T = TypeVar("T")
log = logging.getLogger(__name__)

MASKED_IN_PLACE_CHARACTERS = 2000  # masking more would hold up the streams

_running: "Engine | None" = None


def current() -> "Engine":
    if not _running:
        raise Unavailable
    return _running


def freshest(stored: TurnState) -> TurnState:
    return _running.freshest(stored) if _running else stored


def tell(member_id: int, frame: Json) -> None:
    """From any thread, send a frame to a member's sockets on every server. A page that misses it catches up later."""
    if engine := _running:
        engine.loop.call_soon_threadsafe(engine.tell, member_id, frame)


def tell_of(turn: TurnState) -> None:
    tell(turn.member_id, {"type": "turn", "turn": turn.as_json()})


def _in_this_language(work: Callable[[], T]) -> Callable[[], T]:
    """The caller's language does not follow work to another thread, where a refusal would be worded in English."""
    return translation.override(translation.get_language())(work)


class Engine:
    def __init__(self) -> None:
        self.name = secrets.token_hex(8)
        self.loop = asyncio.get_running_loop()
        self.database = TurnDatabase()
        self.reading = TurnDatabase()  # a turn that has its slot need not queue again, behind others' commits
        self.foundry = connect_to_foundry()
        self.hub = Hub()
        self.ticker = Ticker(limits.BATCH_SECONDS)
        self.relay = Relay(get_channel_layer("relay"), self.name, self._on_relay) if settings.REDIS_URL else None
        self.heartbeat = Heartbeat(self)
        self.runners: dict[int, Runner] = {}
        self.unsaved: set[int] = set()  # turns that ran here, and whose ending could not be stored
        self.waits: dict[int, dict[int, Wait]] = {}  # by tenant, then turn
        self.draining = False
        self._tasks: set[asyncio.Task[Any]] = set()
        self._alarms: dict[int, asyncio.TimerHandle] = {}

    # Life

    async def start(self, *, alone: bool) -> None:
        """`alone` says that no other server can be running, so any running turn is a dead server's."""
        global _running
        if alone:
            await self.heartbeat.interrupt_all()
        self.spawn(self.hub.deliver())
        self.spawn(self.heartbeat.run())
        if self.relay:
            self.spawn(self.relay.run())
        _running = self

    @property
    def healthy(self) -> bool:
        return self.database.is_up and not self.draining

    @property
    def claimant(self) -> str | None:
        return None if self.draining else self.name

    async def drain(self) -> None:
        """Claim no more turns, and wait for the running ones. Questions are still stored, for the next server."""
        self.draining = True
        with contextlib.suppress(Unavailable):
            await self.database.run(lambda: None)  # claims that were already on their way
        while self.runners:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.1)  # their last frames

    def interrupt_all(self) -> None:
        for runner in self.runners.values():
            runner.interrupt()

    async def close(self) -> None:
        global _running
        _running, self.draining = None, True
        self.interrupt_all()
        for alarm in self._alarms.values():
            alarm.cancel()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.foundry.close()
        await asyncio.gather(self.database.close(), self.reading.close())

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Start a task that `close` cancels. It does not inherit the caller's tenant scope or language."""
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    # What members do

    async def ask(self, member: Membership, conversation: int | None, question: Question) -> tuple[TurnState, bool]:
        """Store a question. The flag is false if this `client_id` had been stored before."""
        is_long = len(question.text) > MASKED_IN_PLACE_CHARACTERS
        asked = await asyncio.to_thread(_in_this_language(question.checked)) if is_long else question.checked()
        changes = await self.commit(_in_this_language(lambda: ledger.store(member, conversation, asked, self.claimant)))
        assert changes.subject
        return self.freshest(changes.subject), changes.subject.id in changes.turns

    async def stop(self, member: Membership, turn_id: int) -> TurnState:
        turn = (await self.commit(_in_this_language(lambda: ledger.stop(member, turn_id, self.claimant)))).subject
        assert turn
        if runner := self.runners.get(turn_id):
            runner.stop()
        elif turn.status == Status.RUNNING and self.relay:
            self.relay.to_server(turn.server, {"type": "stop", "turn": turn_id})
        return self.freshest(turn)

    async def join(self, member: Membership, socket: Socket) -> None:
        """Subscribe first and read the unfinished turns second, so that nothing falls between."""
        if member.pk not in self.hub.sockets and self.relay:
            self.relay.follow(member.pk)
        self.hub.sockets.setdefault(member.pk, set()).add(socket)

        def show_all(turns: list[TurnState]) -> None:
            for turn in turns:
                self.show(turn, socket)

        await self.database.run(partial(ledger.unfinished_turns, member), then=show_all)

    def leave(self, member: Membership, socket: Socket) -> None:
        sockets = self.hub.sockets.get(member.pk, set())
        sockets.discard(socket)
        if not sockets and self.hub.sockets.pop(member.pk, None) is not None and self.relay:
            self.relay.unfollow(member.pk)

    async def sync(self, member: Membership, turn_id: int, socket: Socket) -> None:
        if (runner := self.runners.get(turn_id)) and runner.job.turn.member_id == member.pk:
            self.show(runner.job.turn, socket)
        else:
            await self.database.run(
                partial(conversations.turn_of, member, turn_id), lambda turn: self.show(turn, socket)
            )

    # Telling

    def freshest(self, stored: TurnState) -> TurnState:
        """The database holds a running turn's text only up to its last checkpoint. Safe from any thread."""
        if not stored.ended and (runner := self.runners.get(stored.id)):
            return runner.state()
        if stored.status == Status.QUEUED:
            stored.wait = stored.wait or self.waits.get(stored.tenant_id, {}).get(stored.id)
        return stored

    def show(self, stored: TurnState, asked_by: Socket | None = None) -> None:
        """Tell this server's sockets of a turn that was read from the database."""
        self.hub.turn(stored.member_id, self.freshest(stored).as_json(), asked_by)
        if stored.status == Status.RUNNING and stored.server != self.name and self.relay:
            self.relay.to_server(stored.server, {"type": "watch", "turn": stored.id})

    def announce(self, turn: TurnState, *, watched: bool = False) -> None:
        """Tell every server's sockets of a change that was made here."""
        frame = turn.as_json()
        self.hub.turn(turn.member_id, frame)
        if self.relay:
            self.relay.to_member(turn.member_id, {"type": "turn", "turn": frame, "watched": watched})

    def tell(self, member: int, frame: Json) -> None:
        self.hub.send(self.hub.sockets.get(member, ()), frame)
        if self.relay:
            self.relay.to_member(member, {"type": "frame", "frame": frame})

    def announce_delta(self, turn: TurnState, text: str, watched_elsewhere: bool) -> None:
        self.hub.delta(turn.member_id, turn.id, turn.seq, text)
        if watched_elsewhere and self.relay:  # Redis costs more than the rest of a turn, so only when someone asked
            self.relay.to_member(turn.member_id, {"type": "delta", "turn": turn.id, "seq": turn.seq, "text": text})

    def _on_relay(self, message: Json) -> None:
        assert self.relay
        match message:
            case {"type": "turn", "member": member, "turn": turn}:
                self.hub.turn(member, turn)
                if turn["status"] == Status.RUNNING and not message["watched"]:
                    self.relay.to_server(message["from"], {"type": "watch", "turn": turn["id"]})
            case {"type": "delta", "member": member, "turn": turn, "seq": seq, "text": text}:
                self.hub.delta(member, turn, seq, text)
            case {"type": "frame", "member": member, "frame": frame}:
                self.hub.send(self.hub.sockets.get(member, ()), frame)
            case {"type": "watch", "turn": turn} if turn in self.runners:
                self.runners[turn].watched_elsewhere = True
                self.announce(self.runners[turn].state(), watched=True)
            case {"type": "stop", "turn": turn} if turn in self.runners:
                self.runners[turn].stop()

    # Running

    async def commit(self, transaction: Callable[[], Changes]) -> Changes:
        return await self.database.run(transaction, then=self._act_on)

    def _act_on(self, changes: Changes) -> None:
        for job in changes.jobs:
            if job.turn.id not in self.runners:
                self.runners[job.turn.id] = runner = contextvars.Context().run(Runner, self, job)
                self.spawn(self._see_through(runner))
        for turn in changes.turns.values():
            self.announce(turn)
        for figures in changes.ended:
            metrics.record_ending(figures)
        if changes.waits:
            self.waits[changes.tenant_id] = changes.waits
        if changes.admit_again_in is not None:
            if alarm := self._alarms.get(changes.tenant_id):
                alarm.cancel()
            self._alarms[changes.tenant_id] = self.loop.call_later(
                changes.admit_again_in + 0.002, self.admit_soon, changes.tenant_id
            )

    def admit_soon(self, tenant: int) -> None:
        async def admit() -> None:
            with contextlib.suppress(Unavailable):  # the heartbeat tries again
                await self.commit(lambda: ledger.admit_waiting(tenant, self.claimant))

        self.spawn(admit())

    async def _see_through(self, runner: Runner) -> None:
        turn_id = runner.job.turn.id
        try:
            ending = await runner.ending()
            while not await self._store_ending(runner, ending):  # noqa: ASYNC110 (a finished reply outlasts an outage)
                await asyncio.sleep(0.5)
        except Exception:
            log.exception("turn not stored", extra={"turn": turn_id})
            self.unsaved.add(turn_id)  # its lease now runs out
        finally:
            del self.runners[turn_id]

    async def _store_ending(self, runner: Runner, ending: Ending) -> bool:
        try:
            await self.commit(lambda: ledger.finish(runner.job, ending, self.claimant))
        except Unavailable:
            return False
        return True

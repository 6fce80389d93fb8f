"""Delivers frames to this process's sockets, and never lets a turn move backwards on them."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from supportdesk.chat.state import FIRST_ENDED_STAGE, STAGES, Json, Wait

log = logging.getLogger(__name__)

Socket = Callable[[str], Awaitable[None]]

REMEMBER_ENDED_SECONDS = 30  # longer than any stale frame takes to arrive

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(slots=True)
class Told:
    """What a member's sockets last heard of a turn."""

    member: int
    stage: int
    seq: int
    waiting: Json | None
    at: float

    @property
    def ended(self) -> bool:
        return self.stage >= FIRST_ENDED_STAGE


class Hub:
    def __init__(self) -> None:
        self.sockets: dict[int, set[Socket]] = {}  # by member
        self.told: dict[int, Told] = {}  # by turn
        self._outbox: list[tuple[Socket, str]] = []
        self._has_mail = asyncio.Event()

    def send(self, sockets: Iterable[Socket], frame: Json) -> None:
        text = encode(frame)
        self._outbox += [(socket, text) for socket in sockets]
        self._has_mail.set()

    def is_behind(self, turn: int, status: str, seq: int) -> bool:
        told = self.told.get(turn)
        return not told or (told.stage, told.seq) < (STAGES[status], seq)

    def turn(self, member: int, turn: Json, asked_by: Socket | None = None) -> None:
        """Send a turn's state to all of the member's sockets, or to the one that asked for it."""
        if member not in self.sockets:
            return
        now = Told(member, STAGES[turn["status"]], turn["seq"], turn["waiting"], time.monotonic())
        told = self.told.get(turn["id"])
        if told and (now.stage, now.seq) < (told.stage, told.seq):
            if asked_by and not told.ended:  # an old checkpoint is better than no answer
                self.send([asked_by], {"type": "turn", "turn": turn})
            return
        is_news = (now.stage, now.seq) > (told.stage, told.seq) if told else not now.ended
        self.told[turn["id"]] = now
        self.send([asked_by] if asked_by and not is_news else self.sockets[member], {"type": "turn", "turn": turn})

    def delta(self, member: int, turn: int, seq: int, text: str) -> None:
        if (told := self.told.get(turn)) and not told.ended and member in self.sockets:
            if seq == told.seq + 1:
                told.seq = seq
            self.send(self.sockets[member], {"type": "delta", "turn": turn, "seq": seq, "text": text})

    def waits(self, waits: dict[int, Wait]) -> None:
        for turn in waits.keys() & self.told.keys():
            told, waiting = self.told[turn], waits[turn].as_json()
            if told.stage == STAGES["queued"] and told.waiting != waiting:
                told.waiting = waiting
                self.send(self.sockets.get(told.member, ()), {"type": "waiting", "turn": turn, "waiting": waiting})

    def forget_old(self) -> None:
        long_ago = time.monotonic() - REMEMBER_ENDED_SECONDS
        self.told = {
            turn: told
            for turn, told in self.told.items()
            if told.member in self.sockets and not (told.ended and told.at < long_ago)
        }

    async def deliver(self) -> None:
        """One task for all sockets, which is safe because daphne's `send` never waits for the reader."""
        while True:
            await self._has_mail.wait()
            self._has_mail.clear()
            outbox, self._outbox = self._outbox, []
            for socket, text in outbox:
                try:
                    await socket(text)
                except Exception:
                    log.debug("frame not sent to a closing socket")

"""Once a second, brings this server into line with the database. Nothing depends on a message having arrived."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from supportdesk.chat import leases, ledger, limits
from supportdesk.chat.database import Unavailable
from supportdesk.chat.leases import Unfinished
from supportdesk.chat.models import Status
from supportdesk.chat.state import Changes, TurnState

if TYPE_CHECKING:
    from supportdesk.chat.engine import Engine

log = logging.getLogger(__name__)

BEATS_TO_LOOK_BACK = 3  # ids are not committed in order


class Heartbeat:
    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self._up_since = time.monotonic()
        self._renewed_at = self._beat_at = -math.inf
        self._unclaimed: list[Unfinished] = []
        self._untold: list[int] = []
        self._latest_turns: deque[int] = deque(maxlen=BEATS_TO_LOOK_BACK)
        self._recent: dict[int, int] = {}  # member by turn

    async def run(self) -> None:
        # Apart, because a beat has many steps, and on a busy server they could outlast a lease.
        await asyncio.gather(self._repeat(self._renew), self._repeat(self._beat))

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await step()
            except Unavailable:
                self._up_since = time.monotonic()
            except Exception:
                log.exception("heartbeat failed")
            await asyncio.sleep(limits.POLL_SECONDS)

    async def interrupt_all(self) -> None:
        for tenant in {turn.tenant_id for turn in await self.engine.database.run(leases.unfinished_turns)}:
            await self.engine.commit(partial(leases.interrupt_abandoned, tenant, None, None))

    async def _beat(self) -> None:
        engine = self.engine
        unfinished = await engine.database.run(leases.unfinished_turns, then=self._compare)
        now = time.monotonic()
        if now - self._beat_at > limits.RECOVERY_SECONDS:  # a database that froze raises no error
            self._up_since = now
        self._beat_at = now

        for turn in self._unclaimed:
            await self._commit(turn.tenant_id, partial(leases.adopt, turn_id=turn.id))
        if now - self._up_since >= limits.RECOVERY_SECONDS:
            expired = {turn.id: turn.tenant_id for turn in unfinished if turn.expired and turn.id not in engine.runners}
            for tenant in set(expired.values()):
                await self._commit(tenant, lambda it: leases.interrupt_abandoned(it, engine.claimant, list(expired)))
        waiting = {turn.tenant_id for turn in unfinished if turn.status == Status.QUEUED}
        engine.waits = {tenant: waits for tenant, waits in engine.waits.items() if tenant in waiting}
        for tenant in waiting:
            await self._commit(tenant, lambda it: ledger.admit_waiting(it, engine.claimant))
        if engine.relay:
            self._untold += await self._unheard_of()
        if self._untold:
            await engine.database.run(partial(leases.states_of, self._untold), then=self._tell)
        engine.hub.forget_old()

    async def _commit(self, tenant: int, transaction: Callable[[int], Changes]) -> None:
        """A fault in one tenant must not hold up the others."""
        try:
            self.engine.hub.waits((await self.engine.commit(partial(transaction, tenant))).waits)
        except Unavailable:
            raise
        except Exception:
            log.exception("heartbeat failed", extra={"tenant": tenant})

    async def _unheard_of(self) -> list[int]:
        """With Redis away, another server's turn can begin and end between two beats."""
        database, hub, known = self.engine.database, self.engine.hub, self._recent
        if not self._latest_turns:
            self._latest_turns.append(await database.run(leases.latest_turn))
        self._recent = await database.run(partial(leases.members_of_turns_after, self._latest_turns[0]))
        self._latest_turns.append(max(self._recent, default=self._latest_turns[-1]))
        new = self._recent.keys() - known.keys()
        return [turn for turn in new if self._recent[turn] in hub.sockets and turn not in hub.told]

    async def _renew(self) -> None:
        """A response id is saved sooner than text: without it, Foundry's copy could never be deleted."""
        due = time.monotonic() - self._renewed_at >= limits.CHECKPOINT_SECONDS
        runners = [r for r in self.engine.runners.values() if due or r.response_ids != r.saved.response_ids]
        if runners:
            checkpoints = [runner.checkpoint() for runner in runners]
            await self.engine.database.run(partial(leases.renew, self.engine.name, checkpoints))
            for runner, checkpoint in zip(runners, checkpoints, strict=True):
                runner.saved = checkpoint
        if due:
            self._renewed_at = time.monotonic()

    def _compare(self, unfinished: list[Unfinished]) -> None:
        """Runs in commit order, so every runner that exists now is older than this list."""
        engine, hub = self.engine, self.engine.hub
        mine = {turn.id: turn for turn in unfinished if turn.server == engine.name}
        for turn_id, runner in engine.runners.items():
            if turn_id not in mine:  # its slot has been given to another turn
                runner.interrupt()
            elif mine[turn_id].must_stop:
                runner.stop()
        engine.unsaved &= mine.keys()
        self._unclaimed = [turn for turn in mine.values() if turn.id not in engine.runners.keys() | engine.unsaved]

        listed = {turn.id for turn in unfinished}
        self._untold = [turn for turn, told in hub.told.items() if not told.ended and turn not in listed]
        self._untold += [
            turn.id
            for turn in unfinished
            if turn.member_id in hub.sockets and hub.is_behind(turn.id, turn.status, turn.seq)
        ]

    def _tell(self, turns: list[TurnState]) -> None:
        for turn in turns:
            self.engine.show(turn)
        for deleted in set(self._untold) - {turn.id for turn in turns}:
            self.engine.hub.told.pop(deleted, None)

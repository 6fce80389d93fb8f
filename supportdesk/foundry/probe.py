"""Finds out what a hosted agent's platform really does, with two made-up people in a session of their own."""

import asyncio
import secrets
from collections.abc import Awaitable
from dataclasses import dataclass
from enum import StrEnum

from supportdesk.foundry.agents import HostedAgent
from supportdesk.foundry.backoff import Backoff
from supportdesk.foundry.client import Caller, Foundry, message
from supportdesk.foundry.errors import Fault, FoundryError
from supportdesk.foundry.reply import Reply

QUESTION = "This is a connection test. Reply with the word: ready"
HISTORY_TRIES = 5
NEVER_ARRIVED = {
    Fault.CREDENTIAL,
    Fault.UNREACHABLE,
    Fault.UNAUTHORIZED,
    Fault.DELEGATION,
    Fault.FORBIDDEN,
    Fault.NOT_FOUND,
}


class Outcome(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Observation:
    outcome: Outcome
    error: FoundryError | None = None
    step: str = ""  # where an unknown outcome got stuck


@dataclass
class Findings:
    """What is None was never tried, because something before it failed."""

    first_turn: Observation | None = None
    streaming: Observation | None = None
    isolation: Observation | None = None
    chain_crosses_sessions: Observation | None = None
    delete_responses: Observation | None = None
    stop_sessions: Observation | None = None
    delete_sessions: Observation | None = None
    left_behind: tuple[str, ...] = ()  # probe sessions that could not be deleted


class Probe:
    def __init__(self, foundry: Foundry, agent: HostedAgent, patience: float, pause: float) -> None:
        """`patience` bounds the retries of each call. `pause` lets Foundry store a reply before it is continued."""
        self._foundry, self._patience, self._pause = foundry, patience, pause
        self._alice, self._bob = (Caller(agent, f"probe-{secrets.token_hex(16)}") for _ in range(2))
        self._session, self._other_session = (f"probe-{secrets.token_hex(12)}" for _ in range(2))
        self._replies: list[tuple[Caller, Reply]] = []
        self._sessions_used: dict[str, None] = {}
        self.findings = Findings()

    async def run(self) -> Findings:
        try:
            await self._test()
        finally:
            await self._clean_up()
        return self.findings

    async def _test(self) -> None:
        found = self.findings
        try:
            first = await self._ask(self._alice, self._session)
        except FoundryError as error:
            found.first_turn = Observation(Outcome.NO, error)
            return
        found.first_turn = Observation(Outcome.YES)
        found.streaming = Observation(Outcome.YES if first.deltas else Outcome.NO)
        found.isolation = await self._test_isolation(first.response_id)
        if found.isolation.outcome is Outcome.YES:
            try:
                await self._ask(self._alice, self._other_session, first.response_id)
                found.chain_crosses_sessions = Observation(Outcome.YES)
            except FoundryError as error:
                refused = error.status in (403, 404)
                found.chain_crosses_sessions = Observation(Outcome.NO if refused else Outcome.UNKNOWN, error)

    async def _test_isolation(self, alices: str) -> Observation:
        """Alice, Alice, Bob. His refusal shows isolation only if she can use the chain and he can use the session."""
        await asyncio.sleep(self._pause)
        control = None
        for step, caller, previous in (("continue", self._alice, alices), ("second_person", self._bob, None)):
            try:
                await self._ask(caller, self._session, previous)
            except FoundryError as error:
                control = control or Observation(Outcome.UNKNOWN, error, step)
        try:
            await self._ask(self._bob, self._session, alices)
        except FoundryError as error:
            if self._replies[-1][1].pieces:  # it was answering him when it broke
                return Observation(Outcome.NO)
            fenced = error.status in (403, 404)
            return control or Observation(Outcome.YES if fenced else Outcome.UNKNOWN, error, "borrow")
        return Observation(Outcome.NO)

    async def _ask(self, caller: Caller, session: str, previous: str | None = None) -> Reply:
        backoff, history_tries = Backoff(self._patience), HISTORY_TRIES
        self._sessions_used[session] = None
        while True:
            self._replies.append((caller, reply := Reply()))
            try:
                await self._foundry.respond(caller, session, [message("user", QUESTION)], previous, reply)
            except FoundryError as error:
                if error.fault is Fault.HISTORY_NOT_READY and (history_tries := history_tries - 1):
                    await asyncio.sleep(self._pause)
                elif error.fault is Fault.UNREACHABLE or (pause := backoff.pause_after(error)) is None:
                    raise
                else:
                    await asyncio.sleep(pause)
            else:
                return reply

    async def _clean_up(self) -> None:
        found = self.findings
        if found.first_turn and found.first_turn.error and found.first_turn.error.fault in NEVER_ARRIVED:
            return
        for caller, reply in self._replies:
            if reply.response_id:
                attempt = await _attempt(self._foundry.delete_response(caller, reply.response_id))
                found.delete_responses = _worse(found.delete_responses, attempt)
        for session in self._sessions_used:
            stopped = await _attempt(self._foundry.stop_session(self._alice, session))
            deleted = await _attempt(self._foundry.delete_session(self._alice, session))
            # The second session may never have come to exist, so only the first says what we are allowed.
            found.stop_sessions, found.delete_sessions = (
                found.stop_sessions or stopped,
                found.delete_sessions or deleted,
            )
            if deleted.outcome is not Outcome.YES:
                found.left_behind += (session,)


async def _attempt(call: Awaitable[None]) -> Observation:
    try:
        await call
    except FoundryError as error:
        return Observation(Outcome.NO if error.status in (401, 403, 404, 405) else Outcome.UNKNOWN, error)
    return Observation(Outcome.YES)


def _worse(earlier: Observation | None, later: Observation) -> Observation:
    return earlier if earlier and earlier.outcome is not Outcome.YES else later

"""Gives free slots to queued turns: reads a pool, lets `pools.policy` decide, and writes the decision back.

Callers hold the tenant's lock.
"""

import math
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace as Row

from supportdesk.chat import limits, sql, wording
from supportdesk.chat.ending import UNCLAIMED, end_turn, milliseconds, state_of
from supportdesk.chat.models import Status
from supportdesk.chat.state import Changes, Ending, Job, Past, Recent, Wait
from supportdesk.foundry.agents import HostedAgent
from supportdesk.foundry.client import Caller
from supportdesk.pools import policy, routing
from supportdesk.pools.models import Pool, PooledSession, SessionState

WAKING_SECONDS = 15  # a turn that joins a session this soon after it was woken may have to wait for it too
BETWEEN_SHIFTS = timedelta(hours=6)


def admit(changes: Changes, server: str | None, now: datetime) -> None:
    """Start what can start on `server`, and say why the rest waits. A server that is shutting down passes None."""
    queue = sql.run(sql.QUEUE, changes.tenant_id)
    if not queue:
        return
    pools = {pool.id: pool for pool in sql.run(sql.POOLS, changes.tenant_id)}
    default = next((pool for pool in pools.values() if pool.is_default), None)
    ready: dict[int, list[Row]] = defaultdict(list)
    for turn in queue:
        pool = pools.get(turn.routed_pool, default)
        if not turn.admitted:
            end_turn(changes, turn.id, UNCLAIMED, Ending(Status.STOPPED), now)
        elif not pool or pool.blocked:
            end_turn(
                changes, turn.id, UNCLAIMED, Ending(Status.FAILED, wording.BLOCKED if pool else wording.NO_POOL), now
            )
        elif pool.paused:
            _keep_waiting(changes, turn, Wait(wording.PAUSED))
        elif turn.behind:
            changes.waits[turn.id] = Wait(wording.FOLLOW_UP)
        elif turn.ready_at and turn.ready_at > now:
            changes.waits[turn.id] = Wait(wording.FOLLOW_UP)
            _admit_again(changes, (turn.ready_at - now).total_seconds())
        elif server:
            ready[pool.id].append(turn)
    for pool_id, turns in ready.items():
        assert server
        PoolAdmission(changes, pools[pool_id], turns, now).run(server)
    for turn_id, state in changes.turns.items():
        state.wait = changes.waits.get(turn_id, state.wait)


def job_for(row: Row, caller: Caller, assistant: int, session: int, session_key: str, uses_articles: bool) -> Job:
    place = {"conversation": row.conversation_id, "turn": row.id}
    since_head = sql.run(sql.SINCE_HEAD, row.tenant_id, most=limits.TRANSCRIPT_TURNS, **place)
    recent = sql.run(sql.RECENT, row.tenant_id, **place) if since_head else []
    return Job(
        turn=state_of(row),
        caller=caller,
        assistant_id=assistant,
        session_id=session,
        session_key=session_key,
        retries=row.retries,
        since_head=[Past(**vars(past)) for past in reversed(since_head)],
        recent=[Recent(**vars(past)) for past in reversed(recent)],
        is_rewrite=bool(row.is_rewrite),
        uses_articles=uses_articles,
    )


def _keep_waiting(changes: Changes, turn: Row, wait: Wait) -> None:
    changes.waits[turn.id] = wait
    if turn.queued_for != wait.reason:
        sql.run(sql.NOTE_WAIT, changes.tenant_id, turn=turn.id, reason=wait.reason)


def _admit_again(changes: Changes, seconds: float) -> None:
    changes.admit_again_in = min(seconds, changes.admit_again_in or math.inf)


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else policy.NEVER


def _ready_since(turn: Row) -> datetime:
    since: datetime = max(turn.created_at, turn.ready_at or turn.created_at)
    return since


class PoolAdmission:
    def __init__(self, changes: Changes, pool: Row, turns: list[Row], now: datetime) -> None:
        self.changes, self.pool, self.now = changes, pool, now
        self.tenant = changes.tenant_id
        self.turns = {turn.id: turn for turn in turns}
        self.sticky = policy.STRATEGIES[pool.strategy].sticky
        self.rows = {
            policy.Session(row.number, 0, row.busy, _seconds(row.used_at) + pool.idle_timeout): row
            for row in sql.run(sql.SESSIONS, self.tenant, pool=pool.id)
        }
        self.state = policy.PoolState(
            policy.Limits(pool.strategy, pool.max_sessions, pool.users_per_session, pool.turns_per_session),
            [session for session, row in self.rows.items() if row.state == SessionState.OPEN],
            pool.cursor,
        )

    def run(self, server: str) -> None:
        by_id = {row.id: session for session, row in self.rows.items()}
        turn_of = {turn.member_id: turn for turn in self.turns.values()}
        members = {member: self._member(turn, by_id) for member, turn in turn_of.items()}
        newcomers = {member for member in members.values() if self.sticky and not member.session}
        if newcomers:
            counts = routing.members_by_session(self.pool.id, self.pool.is_default)
            for session, row in self.rows.items():
                session.members = counts.get(row.id, 0)

        waiters = [policy.Waiter(t.id, members[t.member_id], _seconds(_ready_since(t))) for t in self.turns.values()]
        decision = policy.decide(self.state, waiters, self.now.timestamp())

        self._save_new_sessions()
        for waiter, session, wakes in decision.starts:
            self._claim(self.turns[waiter.turn], self.rows[session], wakes, server)
        served = {waiter.member for waiter, _, _ in decision.starts}
        for member_id, member in members.items():
            if member in served or member in newcomers:
                self._save_placement(turn_of[member_id], member, member in newcomers)
        for turn_id, place in decision.places.items():
            _keep_waiting(self.changes, self.turns[turn_id], Wait(wording.POOL_FULL, place))
        if decision.decide_again_at < math.inf:
            _admit_again(self.changes, decision.decide_again_at - self.now.timestamp())
        if self.state.cursor != self.pool.cursor:
            Pool.objects.filter(pk=self.pool.id).update(cursor=self.state.cursor)

    def _member(self, turn: Row, sessions: dict[int, policy.Session]) -> policy.Member:
        new_shift = not turn.served_at or self.now - turn.served_at >= BETWEEN_SHIFTS
        stays = self.sticky and not (turn.leaving and new_shift)
        return policy.Member(
            str(turn.member_id), sessions.get(turn.session_id) if stays else None, _seconds(turn.served_at)
        )

    def _save_new_sessions(self) -> None:
        for session in self.state.sessions:
            if session not in self.rows:
                made = PooledSession.objects.create(
                    tenant_id=self.tenant,
                    pool_id=self.pool.id,
                    assistant_id=self.pool.assistant_id,
                    number=session.number,
                )
                self.rows[session] = Row(id=made.pk, key=made.key, woke_at=None, used_at=None)

    def _save_placement(self, turn: Row, member: policy.Member, moved: bool) -> None:
        sql.run(
            sql.PLACE,
            self.tenant,
            member=turn.member_id,
            session=self.rows[member.session].id if member.session else None,
            served_at=datetime.fromtimestamp(member.served_at, UTC) if member.served_at > policy.NEVER else None,
            leaving=bool(turn.leaving and member.session and not moved),
        )

    def _claim(self, turn: Row, session: Row, wakes: bool, server: str) -> None:
        if wakes:
            session.woke_at = self.now
            PooledSession.objects.filter(pk=session.id).update(woke_at=self.now)
        (row,) = sql.run(
            sql.CLAIM,
            self.tenant,
            turn=turn.id,
            pool=self.pool.id,
            session=session.id,
            assistant=self.pool.assistant_id,
            server=server,
            now=self.now,
            lease=self.now + timedelta(seconds=limits.LEASE_SECONDS),
            wait_ms=milliseconds(self.now - _ready_since(turn)),
        )
        caller = Caller(HostedAgent(self.pool.project_endpoint, self.pool.agent_name), turn.identity)
        job = job_for(row, caller, self.pool.assistant_id, session.id, session.key, not self.pool.own_knowledge)
        woke = _seconds(session.woke_at)
        if _seconds(session.used_at) < woke and self.now.timestamp() < woke + WAKING_SECONDS:
            job.turn.wait = Wait(wording.WAKING)
        self.changes.turns[turn.id] = job.turn
        self.changes.jobs.append(job)

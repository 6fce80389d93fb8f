"""The one way in which a turn ends. Callers hold the tenant's lock."""

from datetime import datetime, timedelta
from types import SimpleNamespace

from supportdesk.chat import limits, search, sql
from supportdesk.chat.models import Status
from supportdesk.chat.state import STATE_COLUMNS, Changes, Ending, TurnState

UNCLAIMED = ""  # the server of a queued turn


def state_of(row: SimpleNamespace) -> TurnState:
    return TurnState(*(getattr(row, column) for column in STATE_COLUMNS))


def milliseconds(span: timedelta) -> int:
    return min(2**31 - 1, max(0, round(span.total_seconds() * 1000)))


def end_turn(changes: Changes, turn: int, server: str, ending: Ending, now: datetime) -> TurnState | None:
    """Store the outcome and free the slot. Does nothing unless `server` is the one that claimed the turn."""
    tenant = changes.tenant_id
    outcome = {name: getattr(ending, name) for name in ending.__slots__}
    rows = sql.run(sql.END, tenant, turn=turn, server=server, now=now, **outcome)
    if not rows:
        return None
    row = rows[0]
    words = search.words_of(f"{row.text[row.typed_from :]} {row.reply}")
    sql.run(sql.INDEX_WORDS, tenant, conversation=row.conversation_id, words=words)
    if ending.searched:
        sql.run(sql.COUNT_SEARCH, tenant, day=row.created_at.date().isoformat(), no_article=int(ending.no_article))
    if row.started_at:
        ready = now + timedelta(seconds=limits.FOLLOW_UP_SECONDS)
        sql.run(sql.REST_CONVERSATION, tenant, conversation=row.conversation_id, ready=ready)
        answered = ending.status == Status.COMPLETED or ending.first_text_ms is not None
        sql.run(sql.RELEASE_SESSION, tenant, session=row.session_id, now=now, answered=answered)
    figures = {
        "turn": turn,
        "member": row.member_id,
        "pool": row.pool_id,
        "session": row.session_id,
        "status": ending.status,
        "problem": ending.problem,
        "foundry_answer": ending.foundry_answer,
        "request_id": ending.request_id,
        "queued_for": row.queued_for,
        "retried_for": ending.retried_for,
        "wait_ms": row.wait_ms if row.started_at else milliseconds(now - row.created_at) if row.queued_for else 0,
        "first_text_ms": ending.first_text_ms,
        "duration_ms": milliseconds(now - (row.started_at or now)),
        "input_tokens": ending.input_tokens,
        "output_tokens": ending.output_tokens,
    }
    sql.run(sql.RECORD_USAGE, tenant, asked_at=row.created_at, started_at=row.started_at, **figures)
    changes.ended.append({"tenant": tenant, **figures})
    changes.turns[turn] = state_of(row)
    return changes.turns[turn]

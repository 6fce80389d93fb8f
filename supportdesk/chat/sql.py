"""The statements of a turn's two transactions, in plain SQL because the ORM would double a turn's CPU.

Plain SQL escapes the tenant scope, so every statement here names the tenant. All of them run on both databases.
"""

import functools
import re
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

from django.db import connection

from supportdesk.chat.state import STATE_COLUMNS

STATE = ", ".join(STATE_COLUMNS)
THIS_TURN = "tenant_id = :tenant AND id = :turn"

# Asking

ASKER = """
SELECT m.active AND NOT t.suspended AS admitted,
  (SELECT id FROM chat_turn WHERE tenant_id = :tenant AND member_id = :member AND client_id = :client_id) AS repeats,
  (SELECT count(*) FROM chat_turn WHERE tenant_id = :tenant AND ended_at IS NULL AND +member_id = :member) AS unfinished
FROM tenants_membership m JOIN tenants_tenant t ON t.id = m.tenant_id WHERE m.tenant_id = :tenant AND m.id = :member
"""
OWN_NUMBERS = "SELECT label, prefix, length FROM chat_maskednumber WHERE tenant_id = :tenant"
NEW_CONVERSATION = """
INSERT INTO chat_conversation (tenant_id, member_id, title, created_at, asked_at)
VALUES (:tenant, :member, :title, :now, :now) RETURNING id
"""
CONTINUE_CONVERSATION = """
UPDATE chat_conversation SET asked_at = :now, archived = FALSE, title = COALESCE(NULLIF(title, ''), :title)
WHERE tenant_id = :tenant AND member_id = :member AND id = :conversation
RETURNING id, (
  SELECT id FROM chat_turn WHERE status = 'failed' AND NOT replaced AND text = :text AND id = (
    SELECT max(id) FROM chat_turn WHERE tenant_id = :tenant AND conversation_id = :conversation)) AS failed_twin
"""
NEW_TURN = f"""
INSERT INTO chat_turn (tenant_id, member_id, conversation_id, client_id, text, masked, action, typed_from, is_rewrite,
  replaces, retries, created_at, pool_id)
VALUES (:tenant, :member, :conversation, :client_id, :text, :masked, :action, :typed_from, :is_rewrite,
  :replaces, :retries, :now, COALESCE(
  (SELECT r.pool_id FROM pools_teamroute r JOIN tenants_membership m ON m.team_id = r.team_id
   WHERE m.tenant_id = :tenant AND m.id = :member),
  (SELECT id FROM pools_pool WHERE tenant_id = :tenant AND is_default)))
RETURNING {STATE}
"""

# Admitting

QUEUE = """
SELECT t.id, t.member_id, t.created_at, t.queued_for, c.ready_at, m.identity, r.pool_id AS routed_pool,
  p.session_id, p.served_at, p.leaving, m.active AND NOT n.suspended AND COALESCE(u.is_active, TRUE) AS admitted,
  EXISTS (SELECT 1 FROM chat_turn e WHERE e.conversation_id = t.conversation_id AND e.id < t.id AND e.ended_at IS NULL)
    AS behind
FROM chat_turn t
  JOIN chat_conversation c ON c.id = t.conversation_id
  JOIN tenants_membership m ON m.id = t.member_id
  JOIN tenants_tenant n ON n.id = t.tenant_id
  LEFT JOIN tenants_user u ON u.id = m.user_id
  LEFT JOIN pools_teamroute r ON r.team_id = m.team_id
  LEFT JOIN pools_placement p ON p.member_id = t.member_id
WHERE t.tenant_id = :tenant AND t.ended_at IS NULL AND t.status = 'queued'
"""
POOLS = """
SELECT p.id, p.is_default, p.paused, p.cursor, p.strategy, p.max_sessions, p.users_per_session, p.turns_per_session,
  g.assistant_id, a.project_endpoint, a.agent_name, a.blocked, a.idle_timeout, p.own_knowledge
FROM pools_pool p JOIN pools_grant g ON g.id = p.grant_id JOIN pools_assistant a ON a.id = g.assistant_id
WHERE p.tenant_id = :tenant
"""
SESSIONS = """
SELECT s.id, s.key, s.number, s.state, s.woke_at, s.used_at, COALESCE(slots.busy, 0) AS busy
FROM pools_pooledsession s LEFT JOIN (
  SELECT session_id, count(*) AS busy FROM chat_turn
  WHERE tenant_id = :tenant AND ended_at IS NULL AND status = 'running' GROUP BY session_id
) slots ON slots.session_id = s.id
WHERE s.tenant_id = :tenant AND s.pool_id = :pool AND s.state <> 'retired' ORDER BY s.number
"""
PLACE = """
INSERT INTO pools_placement (tenant_id, member_id, session_id, served_at, leaving)
VALUES (:tenant, :member, :session, :served_at, :leaving)
ON CONFLICT (member_id) DO UPDATE
  SET session_id = excluded.session_id, served_at = excluded.served_at, leaving = excluded.leaving
"""
CLAIM = f"""
UPDATE chat_turn SET status = 'running', pool_id = :pool, session_id = :session, assistant_id = :assistant,
  server = :server, started_at = :now, lease_expires_at = :lease, wait_ms = :wait_ms
WHERE {THIS_TURN} RETURNING {STATE}, retries, is_rewrite
"""
NOTE_WAIT = f"UPDATE chat_turn SET queued_for = :reason WHERE {THIS_TURN}"
SINCE_HEAD = """
SELECT CASE WHEN in_chain THEN '' ELSE text END AS text, CASE WHEN in_chain THEN '' ELSE reply END AS reply,
  status, problem, in_chain, response_ids, assistant_id
FROM chat_turn
WHERE tenant_id = :tenant AND conversation_id = :conversation AND NOT replaced AND id < :turn AND id >= COALESCE((
  SELECT id FROM chat_turn WHERE conversation_id = :conversation AND in_chain AND NOT replaced AND id < :turn
  ORDER BY id DESC LIMIT 1), 0)
ORDER BY id DESC LIMIT :most
"""
RECENT = """
SELECT substr(text, typed_from + 1, 4000) AS typed, sources FROM chat_turn
WHERE tenant_id = :tenant AND conversation_id = :conversation AND NOT replaced AND id < :turn ORDER BY id DESC LIMIT 4
"""

# Running and ending

# Through the tenant's few unfinished turns, not through all that the member ever asked.
UNFINISHED = f"SELECT {STATE} FROM chat_turn WHERE tenant_id = :tenant AND ended_at IS NULL AND +member_id = :member"
CHECKPOINT = f"""
UPDATE chat_turn SET lease_expires_at = :lease, response_ids = :response_ids, reply = COALESCE(:reply, reply),
  seq = COALESCE(:seq, seq), sources = :sources
WHERE {THIS_TURN} AND server = :server AND status = 'running'
"""
END = f"""
UPDATE chat_turn SET status = :status, problem = :problem, problem_detail = :problem_detail, ended_at = :now,
  reply = COALESCE(:reply, reply), seq = COALESCE(:seq, seq), response_ids = COALESCE(:response_ids, response_ids),
  sources = COALESCE(:sources, sources), no_article = :no_article,
  lease_expires_at = NULL, in_chain = :chainable AND NOT EXISTS (
    SELECT 1 FROM chat_turn later
    WHERE later.conversation_id = chat_turn.conversation_id AND later.id > :turn AND later.started_at IS NOT NULL)
WHERE {THIS_TURN} AND server = :server AND (ended_at IS NULL OR (problem = 'interrupted' AND :status = 'completed'))
RETURNING {STATE}, pool_id, session_id, queued_for, wait_ms, started_at
"""
REST_CONVERSATION = "UPDATE chat_conversation SET ready_at = :ready WHERE tenant_id = :tenant AND id = :conversation"
RELEASE_SESSION = """
UPDATE pools_pooledsession SET unready_turns = CASE WHEN :answered THEN 0 ELSE unready_turns END,
  used_at = :now WHERE tenant_id = :tenant AND id = :session
"""
INDEX_WORDS = """
INSERT INTO chat_searchwords (tenant_id, conversation_id, body) VALUES (:tenant, :conversation, :words)
ON CONFLICT (conversation_id) DO UPDATE SET body = chat_searchwords.body || excluded.body
"""
COUNT_SEARCH = """
INSERT INTO chat_dailyquality (tenant_id, day, searched, no_article) VALUES (:tenant, :day, 1, :no_article)
ON CONFLICT (tenant_id, day) DO UPDATE
  SET searched = chat_dailyquality.searched + 1, no_article = chat_dailyquality.no_article + excluded.no_article
"""
RECORD_USAGE = """
INSERT INTO pools_usage (tenant_id, turn_number, member_id, pool_id, session_id, asked_at, started_at, status, problem,
  foundry_answer, request_id, queued_for, retried_for, wait_ms, first_text_ms, duration_ms, input_tokens, output_tokens)
VALUES (:tenant, :turn, :member, :pool, :session, :asked_at, :started_at, :status, :problem,
  :foundry_answer, :request_id, :queued_for, :retried_for, :wait_ms, :first_text_ms, :duration_ms, :input_tokens,
  :output_tokens)
ON CONFLICT (turn_number) DO UPDATE SET status = excluded.status, problem = excluded.problem,
  request_id = excluded.request_id, first_text_ms = excluded.first_text_ms, input_tokens = excluded.input_tokens,
  output_tokens = excluded.output_tokens
"""


@functools.cache
def _positional(statement: str) -> tuple[str, list[str]]:
    return re.sub(r":(\w+)", "%s", statement), re.findall(r":(\w+)", statement)


def run(statement: str, tenant: int, **values: Any) -> list[SimpleNamespace]:
    """Run one of the statements above. Columns named `*_at` come back as aware datetimes."""
    text, names = _positional(statement)
    values["tenant"] = tenant
    database = connection.ops
    arguments = [
        database.adapt_datetimefield_value(value) if isinstance(value := values[name], datetime) else value
        for name in names
    ]
    with connection.cursor() as cursor:
        cursor.execute(text, arguments)
        if not (description := cursor.description):
            return []
        columns = [column[0] for column in description]
        rows = [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]
    for column in (column for column in columns if column.endswith("_at")):
        for row in rows:
            if moment := row[column]:  # SQLite gives naive UTC, and as text when it follows RETURNING
                moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
                row[column] = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return [SimpleNamespace(**row) for row in rows]

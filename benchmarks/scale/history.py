"""A month of turns, with their usage, search words and audit entries, written by set-based SQL."""

import contextlib
import json
import time

from django.apps import apps
from django.db import connection, transaction

from benchmarks.scale import text
from supportdesk.chat.search import words_of
from tenants import guards

MONTH = 30 * 86_400
PER_CONVERSATION, LONG_THREAD, TOPICS = 4, 500, 1000
HEAVY_SHARE = 50  # the first member has one conversation in this many

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < {})"
STATEMENTS = [
    """INSERT INTO chat_conversation (id, tenant_id, member_id, title, ticket, archived, created_at, asked_at)
    {each_conversation} SELECT i, m.tenant_id, m.id, substr(p.question, 1, 60),
      CASE WHEN i % 3 = 0 THEN 'T-' || i ELSE '' END, i % 7 = 0, {conversation_at}, {conversation_at}
    FROM n JOIN made_up p ON p.id = i % {topics} * {per} JOIN tenants_membership m
      ON m.id = CASE WHEN i % {heavy} = 0 OR i = {conversations} THEN 1 ELSE 1 + i / 2 * 7919 % {members} END""",
    """INSERT INTO chat_searchwords (conversation_id, tenant_id, body)
    SELECT c.id, c.tenant_id, p.words FROM chat_conversation c JOIN made_up p ON p.id = c.id % {topics} * {per}""",
    """INSERT INTO chat_turn (id, tenant_id, member_id, conversation_id, client_id, status, problem, in_chain,
      response_ids, created_at, started_at, ended_at, wait_ms, seq, text, reply, sources, assistant_id, pool_id,
      session_id)
    {each_turn} SELECT i, c.tenant_id, c.member_id, c.id, 'seeded-' || (10000000 + i),
      CASE WHEN i % 97 = 0 THEN 'failed' ELSE 'completed' END, CASE WHEN i % 97 = 0 THEN 'connection_lost' ELSE '' END,
      i % 97 <> 0, 'caresp_' || i, {turn_at}, {turn_at}, {turn_at}, CASE WHEN i % 50 = 0 THEN i * 31 % 3000 ELSE 0 END,
      40, p.question, p.reply, CASE WHEN c.tenant_id = 1 THEN p.sources ELSE '' END, s.assistant_id, s.pool_id, s.id
    FROM n
      JOIN chat_conversation c ON c.id = CASE WHEN i > {short_turns} THEN {conversations} ELSE (i - 1) / {per} + 1 END
      JOIN made_up p ON p.id = (i + {per} - 1) % ({topics} * {per})
      JOIN pools_placement l ON l.member_id = c.member_id JOIN pools_pooledsession s ON s.id = l.session_id""",
    """INSERT INTO pools_usage (id, tenant_id, turn_number, member_id, pool_id, session_id, asked_at, started_at,
      status, problem, foundry_answer, request_id, queued_for, retried_for, wait_ms, first_text_ms, duration_ms,
      input_tokens, output_tokens)
    SELECT id, tenant_id, id, member_id, pool_id, session_id, created_at, started_at, status, problem, '',
      'made-up-' || id, '', '', wait_ms, 300 + id * 7919 % 9000, 2000 + id * 613 % 10000, 1500, 300 FROM chat_turn""",
    """INSERT INTO chat_review (tenant_id, turn_id, kind, reason, created_at, resolved_at)
    SELECT tenant_id, id, 'thumbs_down', 'Made up.', created_at, CASE WHEN id % 1010 <> 0 THEN created_at END
    FROM chat_turn WHERE id IN ({each_review} SELECT i * 101 FROM n)""",
    """INSERT INTO tenants_auditentry (tenant_id, at, action, via, operator, subject, details, actor_id, member_id)
    {each_turn} SELECT 1, {turn_at}, CASE WHEN i % 1000 = 0 THEN 'member.deactivated' ELSE 'member.changed' END,
      'page', '', '', '{{}}', 1 + i % {largest}, 1 + i * 7 % {largest} FROM n""",
]
FILLED = ("chat_conversation", "chat_turn", "pools_usage", "tenants_auditentry")


def write(turns, members, largest):
    """`largest` is the number of members in the first tenant."""
    conversations = (turns - LONG_THREAD) // PER_CONVERSATION + 1

    def spread(count):
        seconds = f"{time.time() - MONTH - 600} + i * {MONTH / count}"
        return f"datetime({seconds}, 'unixepoch')" if connection.vendor == "sqlite" else f"to_timestamp({seconds})"

    values = {
        "each_turn": NUMBERS.format(turns),
        "each_conversation": NUMBERS.format(conversations),
        "each_review": NUMBERS.format(turns // 101),
        "turn_at": spread(turns),
        "conversation_at": spread(conversations),
        "short_turns": turns - LONG_THREAD,
        "conversations": conversations,
        "members": members,
        "largest": largest,
        "per": PER_CONVERSATION,
        "topics": TOPICS,
        "heavy": HEAVY_SHARE,
    }
    with connection.cursor() as cursor, _unchecked(cursor), transaction.atomic(), _without_indexes(cursor):
        cursor.execute(
            "CREATE TEMP TABLE made_up (id integer PRIMARY KEY, question text, reply text, words text, sources text)"
        )
        cursor.executemany("INSERT INTO made_up VALUES (%s, %s, %s, %s, %s)", list(_made_up()))
        for statement in STATEMENTS:
            cursor.execute(statement.format(**values))


def _made_up():
    for topic in range(TOPICS):
        turns = [
            (text.question(topic + n), " ".join(text.sentences(f"{topic} {n}", 4))) for n in range(PER_CONVERSATION)
        ]
        words = "".join(words_of(" ".join(turn)) for turn in turns)
        sources = json.dumps([{"passage": 1 + (topic + n) % 500, "title": "A made-up article"} for n in range(3)])
        for number, turn in enumerate(turns):
            yield topic * PER_CONVERSATION + number, *turn, words, sources


@contextlib.contextmanager
def _unchecked(cursor):
    """Guards, foreign keys and the journal would take several times as long as the rows."""
    if connection.vendor == "sqlite":
        guards.remove_before_migrating(plan=[True])
        for pragma in ("foreign_keys=OFF", "journal_mode=OFF", "synchronous=OFF", "cache_size=-1000000"):
            cursor.execute(f"PRAGMA {pragma}")
        yield
        guards.install_after_migrating(apps)
        cursor.execute("PRAGMA journal_mode=WAL")
        return
    for setting in ("session_replication_role=replica", "maintenance_work_mem='512MB'", "jit=off"):
        cursor.execute(f"SET {setting}")
    # Loops keep the rows in the order of their ids, which is where a real history would have put them.
    cursor.execute("SET enable_hashjoin=off; SET enable_mergejoin=off; SET join_collapse_limit=1")
    yield
    cursor.execute("RESET ALL")
    for table in FILLED:
        cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
    cursor.execute("VACUUM ANALYZE")  # as autovacuum would have


@contextlib.contextmanager
def _without_indexes(cursor):
    cursor.execute(
        f"SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN {FILLED}"
        if connection.vendor == "sqlite"
        else f"SELECT indexname, indexdef FROM pg_indexes WHERE tablename IN {FILLED} AND indexdef NOT LIKE '%UNIQUE%'"
    )
    indexes = cursor.fetchall()
    for name, _ in indexes:
        cursor.execute(f'DROP INDEX "{name}"')
    yield
    for _, statement in indexes:
        cursor.execute(statement)

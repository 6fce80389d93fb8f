"""How much the database is asked for. Counts, not times: benchmarks/scale has those."""

import contextlib
import itertools
import uuid
from datetime import timedelta

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from supportdesk.chat import conversations, leases, ledger, metrics
from supportdesk.chat.models import Conversation, Leftover, Retention, Status, Turn
from supportdesk.chat.questions import Question
from supportdesk.chat.state import Ending
from supportdesk.knowledge import articles, imports
from supportdesk.knowledge.models import Passage
from supportdesk.operations import erasure, leftovers, purge
from supportdesk.pools.configuration import delete_pool
from supportdesk.pools.models import Pool, PooledSession, Usage
from supportdesk.pools.reports import hours
from supportdesk.pools.reports.rollup import roll_up
from tenants.bulk import insert_copies
from tenants.entra import placement
from tenants.models import AuditEntry
from tenants.scope import tenant_scope
from tests.support.cast import add_member, add_tenant, rows

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")

HISTORY_TABLES = [
    *("chat_turn", "chat_conversation", "chat_searchwords", "chat_leftover"),
    *("pools_usage", "knowledge_passage", "tenants_auditentry"),
]


def ask(member, conversation=None):
    question = Question(client_id=uuid.uuid4().hex, text="How long does a refund take?")
    return ledger.store(member, conversation, question.checked(), "server").jobs[0]


def finish(job):
    ledger.finish(job, Ending(Status.COMPLETED, reply="Five days.", seq=2, chainable=True, searched=True), "server")


def statements(work):
    """Without BEGIN and COMMIT, or PostgreSQL's lock and clock."""
    with CaptureQueriesContext(connection) as made:
        work()
    return sum(not each["sql"].startswith(("BEGIN", "COMMIT", "SELECT clock_timestamp")) for each in made)


def test_a_follow_up_takes_a_fixed_number_of_statements(cast):
    finish(first := ask(cast.agent))
    jobs = []
    assert statements(lambda: jobs.append(ask(cast.agent, first.turn.conversation_id))) == 11
    assert statements(lambda: finish(jobs[0])) == 7


def add_history(cast, count):
    owner, long_ago = {"tenant": cast.acme, "member": cast.agent}, timezone.now() - timedelta(days=10)
    insert_copies(Conversation(**owner, asked_at=long_ago), title=["Old"] * count)
    made = list(rows(Conversation).values_list("pk", flat=True))[-count:]
    Turn.objects.bulk_create(
        Turn(**owner, conversation_id=each, client_id=str(each), status="completed", ended_at=long_ago) for each in made
    )
    usage = Usage(**owner, pool=cast.pool, asked_at=long_ago, status="completed", wait_ms=0, duration_ms=0)
    insert_copies(usage, turn_number=[-each for each in made], request_id=map(str, made))
    numbers = range(count)
    insert_copies(Leftover(tenant=cast.acme, assistant=cast.pool.grant.assistant, due_at=long_ago), target=numbers)
    insert_copies(AuditEntry(tenant=cast.acme, action="member.changed"), subject=numbers)
    insert_copies(Passage(tenant=cast.acme, position=0, live=False), article=[-each for each in made])
    roll_up()
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")


@contextlib.contextmanager
def effort(into):
    """SQLite's instructions, or the rows of history that PostgreSQL reads."""
    if connection.vendor == "sqlite":
        steps = itertools.count()
        connection.connection.set_progress_handler(lambda: next(steps) < 0, 1)
        yield
        connection.connection.set_progress_handler(None, 1)
        into.append(next(steps))
        return
    read = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relname = ANY(%s)"
    with transaction.atomic(), connection.cursor() as cursor:
        before = cursor.execute(read, [HISTORY_TABLES]).fetchone()[0]
        yield
        into.append(cursor.execute(read, [HISTORY_TABLES]).fetchone()[0] - before)


def delete_a_pool(cast):
    with tenant_scope(cast.acme.pk):
        delete_pool(Pool.objects.create(tenant=cast.acme, name="Spare", grant=cast.pool.grant))


def purge_another_tenant(cast):
    tenant, pool = add_tenant("leaving", cast.pool.grant.assistant)
    PooledSession.objects.create(tenant=tenant, pool=pool, assistant=pool.grant.assistant, number=0)
    purge.begin_purge(tenant)
    rows(PooledSession, tenant=tenant).update(deleted_at=timezone.now())
    assert purge.advance_purge(tenant).done


def erase_a_newcomer(cast):
    newcomer = add_member(cast.acme, uuid.uuid4().hex)
    for _ in range(20):
        finish(ask(newcomer))
    erasure.erase_member(newcomer)


def import_changed_articles(cast):
    text = articles.draft("Refunds", uuid.uuid4().hex)
    imports.store_files(cast.acme.pk, [imports.ReadFile(f"{number}.md", "", text) for number in range(20)])


def search_usage(request_id):
    assert not admin.site.get_model_admin(Usage).get_search_results(None, rows(Usage), request_id)[0]


def test_nothing_that_repeats_or_holds_a_lock_grows_with_the_history(cast):
    Retention.objects.create(tenant=cast.acme, days=30)
    finish(first := ask(cast.agent))
    thread, member = first.turn.conversation_id, cast.agent
    import_changed_articles(cast)
    repeated = {
        "a turn": lambda: finish(ask(member, thread)),
        "a poll": lambda: (leases.unfinished_turns(), leases.members_of_turns_after(leases.latest_turn())),
        "a new socket": lambda: ledger.unfinished_turns(member),
        "the list": lambda: conversations.newest_first(member),
        "a thread": lambda: conversations.latest_turns(conversations.conversation_of(member, thread)),
        "a ticket": lambda: conversations.for_ticket(member, "T-1"),
        "deleting a pool": lambda: delete_a_pool(cast),
        "purging another tenant": lambda: purge_another_tenant(cast),
        "erasing a member": lambda: erase_a_newcomer(cast),
        "importing articles again": lambda: import_changed_articles(cast),
        "claiming what Foundry must delete": lambda: leftovers._claim(cast.acme.pk),
        "who last deactivated a member": tenant_scope(cast.acme.pk)(lambda: placement._last_switch(member)),
        "an operator's search of usage": lambda: search_usage("nowhere"),
        "roll-ups": roll_up,
        "retention": erasure.enforce_retention,
        "metrics": lambda: list(metrics.InstallationGauges().collect()),
    }
    efforts = {name: [] for name in repeated}
    for _ in range(2):
        add_history(cast, hours.BATCH)
        for name, work in repeated.items():
            with effort(efforts[name]):
                work()
    assert {name: both for name, both in efforts.items() if both[1] - both[0] > 1000} == {}

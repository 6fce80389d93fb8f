"""Removes a tenant for good. Its last row goes only when Foundry has given up the tenant's responses."""

import logging
from dataclasses import dataclass

from django.db.models import QuerySet

from supportdesk.chat.deletion import delete_conversations
from supportdesk.chat.models import Conversation, Leftover
from supportdesk.knowledge.models import Article, Passage
from supportdesk.knowledge.shelf import shelf
from supportdesk.operations import erasure
from supportdesk.pools import sessions
from supportdesk.pools.models import PooledSession, Usage
from tenants.models import AuditEntry, Membership, Tenant, TenantOwned
from tenants.scope import locked_tenant, tenant_scope

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Progress:
    done: bool
    responses: int = 0  # still to delete in Foundry
    sessions: int = 0  # not yet tried
    refused_sessions: tuple[str, ...] = ()  # Foundry removes these itself, 30 days after their last use


def begin_purge(tenant: Tenant) -> None:
    with locked_tenant(tenant.pk) as now:
        if Tenant.objects.filter(pk=tenant.pk, purging=False).update(suspended=True, purging=True):
            sessions.retire(PooledSession.objects.all(), "purged", now)
            PooledSession.objects.filter(deleted_at=None).update(delete_confirmed=True, tend_at=now, tend_answer="")
            log.warning("purge begun", extra={"tenant": tenant.pk, "slug": tenant.slug})


def advance_purge(tenant: Tenant) -> Progress:
    """Do all that does not wait for Foundry. `clear_leftovers` and `tend_sessions` do the rest."""
    with tenant_scope(tenant.pk):
        delete_conversations(tenant.pk, Conversation.objects.all())
        remaining = PooledSession.objects.filter(deleted_at=None)
        refused = tuple(remaining.filter(tend_answer__regex=r"^40[135]").values_list("key", flat=True))
        responses, untried = Leftover.objects.count(), remaining.exclude(key__in=refused).count()
        if responses or untried:
            return Progress(False, responses, untried, refused)
        for large in (Usage, Passage, Article, AuditEntry):
            _delete_in_batches(tenant, large.objects.all())
    with locked_tenant(tenant.pk):
        AuditEntry.objects.all().delete()  # before the tenant's row, whose flag is what allows it
        users = [user for user in Membership.objects.values_list("user", flat=True) if user]
        erasure.forget_operators_history(Membership, Membership.objects.values_list("pk", flat=True))
        Tenant.objects.filter(pk=tenant.pk).delete()
        erasure.delete_unattached_users(users)
    shelf.forget(tenant.pk)
    erasure.empty_write_ahead_log()
    log.warning("purge finished", extra={"tenant": tenant.pk, "slug": tenant.slug, "refused_sessions": refused})
    return Progress(True, refused_sessions=refused)


def _delete_in_batches(tenant: Tenant, rows: QuerySet[TenantOwned]) -> None:
    while batch := list(rows.order_by().values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        with locked_tenant(tenant.pk):
            rows.filter(pk__in=batch).delete()


def advance_purges() -> None:
    for tenant in Tenant.objects.filter(purging=True):
        advance_purge(tenant)

"""Erasing a member, and deleting conversations that are past their retention period."""

import contextlib
from collections.abc import Iterable

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Model, Q
from django.utils.translation import gettext_noop

from supportdesk.chat import privacy
from supportdesk.chat.database import OUTAGES
from supportdesk.chat.deletion import SETTLING, delete_conversations
from supportdesk.chat.models import Conversation, Leftover, Retention
from supportdesk.pools.models import PooledSession, Usage
from tenants import audit, members
from tenants.entra.models import EntraSession
from tenants.models import Membership, User
from tenants.scope import across_tenants, locked_tenant, tenant_scope

ERASED = audit.Action("privacy.member_erased", gettext_noop("Erased a member"))
EXPIRED = audit.Action("privacy.conversations_expired", gettext_noop("Deleted conversations past the retention period"))


def erase_member(member: Membership) -> None:
    """Remove a person, with all that they wrote. Their usage figures stay, tied to nobody. Safe to repeat."""
    tenant = member.tenant_id
    members.change_member(member, active=False)
    with tenant_scope(tenant):
        count = delete_conversations(tenant, Conversation.objects.filter(member=member))
        used = set(Usage.objects.filter(member=member).values_list("session", flat=True).distinct())
    with locked_tenant(tenant) as now:
        Leftover.objects.bulk_create(
            Leftover(
                tenant_id=tenant,
                kind=Leftover.Kind.NOTES,
                assistant_id=session.assistant_id,
                identity=member.identity,
                target=session.key,
                due_at=now + SETTLING,
            )
            for session in PooledSession.objects.filter(pk__in=used, deleted_at=None, assistant__stateless=False)
        )
        ERASED.record(tenant, member=member, details={"conversations": count})
        forget_operators_history(Membership, [member.pk])
        Membership.objects.filter(pk=member.pk).delete()
        delete_unattached_users([member.user_id] if member.user_id else [])
    empty_write_ahead_log()


def delete_unattached_users(user_ids: Iterable[int]) -> None:
    """An account outlives a membership only if it has another, or is an operator's.

    Its count of wrong passwords is left to lapse, or erasing a namesake would buy more guesses at someone's account.
    """
    with across_tenants():
        attached = Membership.objects.filter(user__isnull=False).values("user")
        users = User.objects.filter(pk__in=user_ids).exclude(
            Q(is_staff=True) | Q(is_superuser=True) | Q(pk__in=attached)
        )
        forget_operators_history(User, users.values_list("pk", flat=True))
        # These hold Microsoft's hint of who signed in.
        Session.objects.filter(pk__in=EntraSession.objects.filter(account__user__in=users).values("session")).delete()
        users.delete()


def forget_operators_history(model: type[Model], pks: Iterable[int]) -> None:
    """The admin site's own history names each row that an operator touched."""
    LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model), object_id__in=map(str, pks)).delete()


def enforce_retention() -> None:
    with across_tenants():
        periods = list(Retention.objects.values_list("tenant", "days"))
    for tenant, days in periods:
        with tenant_scope(tenant):
            if count := delete_conversations(tenant, privacy.older_than(days)):
                EXPIRED.record(tenant, details={"conversations": count, "days": days})


def empty_write_ahead_log() -> None:
    """SQLite overwrites deleted text in its main file, but old pages linger in the log until it is emptied."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor, contextlib.suppress(*OUTAGES):
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the slow part, during which turns can still write
        cursor.execute("PRAGMA busy_timeout = 200")  # it holds up turns while it waits for a long reader
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        cursor.execute(f"PRAGMA busy_timeout = {int(patience)}")

"""Keeps the hourly roll-ups current. It reads and computes outside any transaction, and then writes a few rows."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max

from supportdesk.pools.models import Pool, Usage
from supportdesk.pools.reports import hours
from supportdesk.pools.reports.awake import hour_of
from supportdesk.pools.reports.models import Bookmark, HourlyUsage
from supportdesk.pools.reports.tally import Ended
from tenants.models import Tenant
from tenants.scope import across_tenants, database_time, locked_tenant, tenant_scope

SETTLES_AFTER = timedelta(hours=24)  # until then, the server that was cut off may still deliver an interrupted reply
NAMES_MEMBERS_FOR = timedelta(days=3)
FIGURES = ["counts", "waits", "first_texts", "awake"]


def roll_up() -> None:
    """Safe to run at any time, on any number of servers at once."""
    with across_tenants():
        newest = Usage.objects.aggregate(newest=Max("pk"))["newest"] or 0
        behind = _tenants_behind(since=max(0, newest - hours.BATCH))
    for tenant_id in behind:
        with tenant_scope(tenant_id):
            catch_up(tenant_id)
            _pass_other_tenants_rows(tenant_id, newest)
    with across_tenants():
        _forget_members(before=hour_of(database_time() - NAMES_MEMBERS_FOR))


def _tenants_behind(since: int) -> list[int]:
    """From the latest rows alone, so that a quiet tenant costs no query of its own."""
    latest = dict(Usage.objects.filter(pk__gt=since).order_by("pk").values_list("tenant", "pk"))
    marks = {mark.tenant_id: mark for mark in Bookmark.objects.all()}
    return [
        tenant
        for tenant in Tenant.objects.filter(purging=False).values_list("pk", flat=True)
        if (mark := marks.get(tenant, Bookmark())).unsettled or mark.last_usage < latest.get(tenant, since)
    ]


def catch_up(tenant_id: int) -> None:
    """Roll up the tenant in scope."""
    while True:
        mark, now = hours.bookmark(tenant_id), database_time()
        batch = hours.next_batch(mark)
        turns = hours.unsettled(mark) + batch
        left_out = {turn.id for turn in turns if _may_change(turn, now)}
        if not batch and left_out == set(mark.unsettled):
            return
        rows = _rows([turn for turn in turns if turn.id not in left_out])
        with transaction.atomic():
            if won := _move(mark, last_usage=batch[-1].id if batch else mark.last_usage, unsettled=sorted(left_out)):
                HourlyUsage.objects.bulk_create(
                    rows, update_conflicts=True, unique_fields=["pool", "hour"], update_fields=FIGURES
                )
        if won and len(batch) < hours.BATCH:
            return


def _may_change(turn: Ended, now: datetime) -> bool:
    if turn.problem != "interrupted":
        return False
    return now < (turn.started_at or turn.asked_at) + timedelta(milliseconds=turn.duration_ms) + SETTLES_AFTER


def _rows(turns: list[Ended]) -> list[HourlyUsage]:
    pools = Pool.objects.filter(pk__in={turn.pool_id for turn in turns}).select_related("grant__assistant")
    return [
        HourlyUsage(
            tenant_id=pool.tenant_id,
            pool=pool,
            hour=number,
            counts=hour.tally.counts,
            waits=hour.tally.waits,
            first_texts=hour.tally.first_texts,
            awake=hour.awake,
        )
        for pool in pools
        for number, hour in hours.hours_with(pool, turns).items()
    ]


def _move(mark: Bookmark, **to: object) -> bool:
    """False if another server has moved it since it was read."""
    if not mark.pk:
        Bookmark.objects.bulk_create([Bookmark(tenant_id=mark.tenant_id)], ignore_conflicts=True)
    return bool(Bookmark.objects.filter(version=mark.version).update(version=mark.version + 1, **to))


def _forget_members(before: int) -> None:
    old = HourlyUsage.objects.filter(awake__isnull=False, hour__lt=before).order_by("hour")
    while some := list(old.values_list("pk", flat=True)[:24]):
        HourlyUsage.objects.filter(pk__in=some).update(awake=None)


def _pass_other_tenants_rows(tenant_id: int, newest: int) -> None:
    """Or PostgreSQL would look for a quiet tenant's new rows among ever more of the others'."""
    mark = hours.bookmark(tenant_id)
    if newest - mark.last_usage > hours.BATCH:
        with locked_tenant(tenant_id):
            pass  # any of its turns that had drawn a lower id is now committed
        if not hours.next_batch(mark):
            _move(mark, last_usage=newest)

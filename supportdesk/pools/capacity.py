"""A tenant's pools fit inside its cap, and the tenants of a Foundry project fit inside its quota."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.foundry.agents import is_local
from supportdesk.pools.models import USUAL_QUOTA, Grant, Pool, Project, SessionCap
from tenants.audit import Action, differences
from tenants.scope import across_tenants, locked_tenant, tenant_scope

CAP_SET = Action("pools.cap_set", gettext_noop("Set the cap on sessions to %(subject)s"))
CAP_LIFTED = Action("pools.cap_lifted", gettext_noop("Lifted the cap on sessions"))
QUOTA_SET = Action("pools.quota_set", gettext_noop("Set the Foundry project's quota to %(subject)s sessions"))

NO_TENANT = 0  # its lock serves for rules that span tenants

_guarded = ContextVar("guarded", default=False)


def project_key(endpoint: str) -> str:
    return endpoint.rstrip("/").lower()


def cap_of(tenant_id: int) -> int | None:
    with tenant_scope(tenant_id):
        return SessionCap.objects.values_list("sessions", flat=True).first()


def room_for(pool: Pool) -> int | None:
    """The most sessions that the tenant's cap leaves for this pool, or None if there is no cap."""
    if (cap := cap_of(pool.tenant_id)) is None:
        return None
    with tenant_scope(pool.tenant_id):
        others: int = Pool.objects.exclude(pk=pool.pk).aggregate(sum=Sum("max_sessions", default=0))["sum"]
    return max(cap - others, 0)


def promised() -> Counter[str]:
    """Sessions by project: the cap of each tenant that has a grant there or, with no cap, its pools' sizes."""
    with across_tenants():
        caps = dict(SessionCap.objects.values_list("tenant", "sessions"))
        sizes = Grant.objects.values_list("tenant", "assistant__project_endpoint")
        shares = Counter[tuple[int, str]]()
        for tenant, endpoint, size in sizes.annotate(size=Sum("pools__max_sessions", default=0)):
            shares[tenant, project_key(endpoint)] += size
    totals = Counter[str]()
    for (tenant, project), size in shares.items():
        totals[project] += caps.get(tenant, size)
    return totals


def _excesses() -> dict[int | str, tuple[int, str]]:
    """How far each tenant and project is over its limit, with the words for it."""
    found: dict[int | str, tuple[int, str]] = {}
    with across_tenants():
        sizes = dict(Pool.objects.order_by().values_list("tenant").annotate(Sum("max_sessions")))
        caps = list(SessionCap.objects.values_list("tenant", "tenant__name", "sessions"))
    for tenant, name, cap in caps:
        if (size := sizes.get(tenant, 0)) > cap:
            words = _(
                "%(tenant)s's pools would add up to %(size)d sessions, and its cap is %(cap)d. "
                "Make a pool smaller, or have an operator raise the cap."
            )
            found[tenant] = size - cap, words % {"tenant": name, "size": size, "cap": cap}
    quotas = dict(Project.objects.values_list("endpoint", "session_quota"))
    for project, total in promised().items():
        if (project in quotas or not is_local(project)) and (over := total - quotas.get(project, USUAL_QUOTA)) > 0:
            words = _(
                "That would exceed the session quota of the Foundry project %(project)s by %(over)d. "
                "Use fewer sessions, or have an operator lower a cap or raise the quota."
            )
            found[project] = over, words % {"project": project.rpartition("/")[2], "over": over}
    return found


@contextmanager
def within_limits(*, afresh: bool = False) -> Iterator[None]:
    """A transaction that is refused if it ends further over a cap or quota than it began.

    Enter it before any tenant's lock. Only the outermost one checks, so that several changes can be made as one,
    unless an inner one starts `afresh`.
    """
    if _guarded.get() and not afresh:
        yield
        return
    token = _guarded.set(True)
    try:
        with locked_tenant(NO_TENANT):
            before = _excesses()
            yield
            worse = [words for key, (over, words) in _excesses().items() if over > before.get(key, (0, ""))[0]]
            if worse:
                raise ValidationError(worse)
    finally:
        _guarded.reset(token)


def rehearse(change: Callable[[], object]) -> None:
    """Make a change and undo it, to learn whether it would be refused."""
    with transaction.atomic():
        with within_limits(afresh=True):
            change()
        transaction.set_rollback(True)


def set_cap(tenant_id: int, sessions: int | None) -> None:
    """None lifts the cap."""
    with within_limits(), locked_tenant(tenant_id):
        cap = SessionCap.objects.first()
        if sessions is None:
            if cap:
                cap.delete()
                CAP_LIFTED.record(tenant_id)
        elif not cap or cap.sessions != sessions:
            wanted = SessionCap(pk=cap.pk if cap else None, tenant_id=tenant_id, sessions=sessions)
            wanted.clean_fields()
            wanted.save()
            CAP_SET.record(tenant_id, sessions, details=differences(cap, wanted, "sessions"))


def save_project(project: Project) -> None:
    with within_limits(), across_tenants():
        project.endpoint = project_key(project.endpoint)
        project.full_clean()
        changes = differences(Project.objects.filter(pk=project.pk).first(), project, "session_quota")
        project.save()
        grants = Grant.objects.values_list("tenant", "assistant__project_endpoint") if changes else []
        for tenant in {tenant for tenant, endpoint in grants if project_key(endpoint) == project.endpoint}:
            QUOTA_SET.record(tenant, project.session_quota, details=changes)

"""Changes to assistants, grants, pools and routes. Every doorway calls these, so the rules stand once."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.pools import lifecycle, moves
from supportdesk.pools.capacity import within_limits
from supportdesk.pools.models import Assistant, Grant, Pool, TeamRoute
from supportdesk.pools.moves import Moves, When
from supportdesk.pools.policy import STRATEGIES
from tenants.audit import Action, differences
from tenants.models import Team
from tenants.scope import across_tenants, locked_tenant

MOVING_STRATEGIES = [name for name, strategy in STRATEGIES.items() if not strategy.sticky]
LIMIT_FIELDS = ("strategy", "max_sessions", "users_per_session", "turns_per_session")
POOL_FIELDS = ("name", "grant", "is_default", *LIMIT_FIELDS, "paused", "own_knowledge")
ASSISTANT_FIELDS = [field.name for field in Assistant._meta.fields if field.editable and not field.primary_key]

ASSISTANT_CHANGED = Action("pools.assistant_changed", gettext_noop("Changed the assistant %(subject)s"))
GRANTED = Action("pools.granted", gettext_noop("Granted the assistant %(subject)s"))
REVOKED = Action("pools.revoked", gettext_noop("Withdrew the assistant %(subject)s"))
CREATED = Action("pools.created", gettext_noop("Created the pool %(subject)s"))
CHANGED = Action("pools.changed", gettext_noop("Changed the pool %(subject)s"))
DELETED = Action("pools.deleted", gettext_noop("Deleted the pool %(subject)s"))
ROUTED = Action("pools.routed", gettext_noop("Changed the pool of the team %(subject)s"))


def check_assistant(assistant: Assistant) -> None:
    if assistant.pk and not assistant.stateless:
        with across_tenants():
            pool = Pool.objects.filter(grant__assistant=assistant, strategy__in=MOVING_STRATEGIES).first()
        if pool:
            message = _("It must stay stateless while %(tenant)s's pool %(pool)s uses %(strategy)s.")
            raise ValidationError(message % {"tenant": pool.tenant, "pool": pool, "strategy": pool.strategy})


def save_assistant(assistant: Assistant, *, check: bool = True) -> None:
    """A caller that goes on to change its pools turns `check` off, and calls `check_assistant` afterwards."""
    with within_limits(), across_tenants():
        assistant.full_clean()
        if check:
            check_assistant(assistant)
        before = Assistant.objects.filter(pk=assistant.pk).first()
        assistant.save(update_fields=ASSISTANT_FIELDS if before else None)  # `blocked` is the doctor's alone
        assistant.refresh_from_db()  # so that prices compare as they are stored
        if before and (changes := differences(before, assistant, *ASSISTANT_FIELDS)):
            for tenant in assistant.grants.values_list("tenant", flat=True):
                ASSISTANT_CHANGED.record(tenant, assistant, details=changes)


def grant_assistant(tenant_id: int, assistant: Assistant) -> tuple[Grant, bool]:
    """The flag is false if the tenant had it already."""
    with within_limits(), locked_tenant(tenant_id):
        grant, is_new = Grant.objects.get_or_create(tenant_id=tenant_id, assistant=assistant)
        if is_new:
            GRANTED.record(tenant_id, assistant)
    return grant, is_new


def revoke_grant(grant: Grant) -> None:
    with locked_tenant(grant.tenant_id):
        if pool := grant.pools.first():
            raise ValidationError(_("The pool %(pool)s still uses this assistant.") % {"pool": pool})
        REVOKED.record(grant.tenant_id, grant.assistant)
        grant.delete()


def check_pool(pool: Pool) -> None:
    if pool.strategy in MOVING_STRATEGIES and not pool.grant.assistant.stateless:
        message = _("%(strategy)s moves members between sessions, so it needs a stateless assistant.")
        raise ValidationError(message % {"strategy": pool.strategy})


def moves_on_saving(pool: Pool) -> Moves:
    """Whom `save_pool` would move out of their session. The pool must have been saved before."""
    before = lifecycle.stored(pool.pk)
    if before.grant_id != pool.grant_id:
        return moves.to_close(before, moves.ASSISTANT_CHANGED)
    placing = ("strategy", "max_sessions", "users_per_session")
    return moves.to_fit(before, pool.limits) if differences(before, pool, *placing) else Moves(before)


def save_pool(pool: Pool, when: When = When.UNASKED) -> None:
    """Unasked, new limits move nobody who may have data in their session: surplus sessions drain and serve on."""
    with within_limits(), locked_tenant(pool.tenant_id) as now:
        if pool.is_default:
            Pool.objects.exclude(pk=pool.pk).filter(is_default=True).update(is_default=False)
        pool.full_clean()
        check_pool(pool)
        if not pool.pk:
            pool.save()
            CREATED.record(pool.tenant_id, pool, details=differences(None, pool, *POOL_FIELDS))
            return
        planned = moves_on_saving(pool)
        if changes := differences(planned.pool, pool, *POOL_FIELDS):
            pool.save(update_fields=POOL_FIELDS)
            CHANGED.record(pool.tenant_id, pool, details={**changes, **planned.carry_out(when, now)})


def is_unused(pool: Pool) -> bool:
    """Only then can it be deleted: a session belongs to its pool for life."""
    return not (pool.sessions.exists() or pool.routes.exists())


def delete_pool(pool: Pool) -> None:
    with locked_tenant(pool.tenant_id):
        if not is_unused(pool):
            raise ValidationError(_("Only a pool with no teams that has never opened a session can be deleted."))
        DELETED.record(pool.tenant_id, pool)
        pool.delete()


def route_team(team: Team, pool: Pool | None) -> None:
    """With no pool, the team uses the tenant's default."""
    with locked_tenant(team.tenant_id):
        before = Pool.objects.filter(routes__team=team).first()
        if before == pool:
            return
        if pool:
            TeamRoute.objects.update_or_create(tenant_id=team.tenant_id, team=team, defaults={"pool": pool})
        else:
            TeamRoute.objects.filter(team=team).delete()
        ROUTED.record(team.tenant_id, team, details={"pool": [each.name if each else None for each in (before, pool)]})

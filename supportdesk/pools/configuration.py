"""Changes to assistants and pools. Every doorway calls these, so the rules stand once."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from supportdesk.pools import sessions
from supportdesk.pools.models import Assistant, Pool, PooledSession, TeamRoute
from supportdesk.pools.policy import STRATEGIES
from tenants.models import Team
from tenants.scope import across_tenants, locked_tenant

MOVING_STRATEGIES = [name for name, strategy in STRATEGIES.items() if not strategy.sticky]


def check_assistant(assistant: Assistant) -> None:
    if assistant.pk and not assistant.stateless:
        with across_tenants():
            pool = Pool.objects.filter(grant__assistant=assistant, strategy__in=MOVING_STRATEGIES).first()
        if pool:
            message = _("It must stay stateless while %(tenant)s's pool %(pool)s uses %(strategy)s.")
            raise ValidationError(message % {"tenant": pool.tenant, "pool": pool, "strategy": pool.strategy})


def check_pool(pool: Pool) -> None:
    if pool.strategy in MOVING_STRATEGIES and not pool.grant.assistant.stateless:
        message = _("%(strategy)s moves members between sessions, so it needs a stateless assistant.")
        raise ValidationError(message % {"strategy": pool.strategy})


def save_pool(pool: Pool) -> None:
    with locked_tenant(pool.tenant_id) as now:
        if pool.is_default:
            Pool.objects.exclude(pk=pool.pk).update(is_default=False)
        pool.full_clean()
        check_pool(pool)
        pool.save()
        own = PooledSession.objects.filter(pool=pool)
        sessions.retire(own.exclude(assistant=pool.grant.assistant_id), "assistant_changed", now)
        sessions.retire(own.filter(number__gte=pool.max_sessions), "resized", now)


def route_team(team: Team, pool: Pool | None) -> None:
    """With no pool, the team uses the tenant's default."""
    with locked_tenant(team.tenant_id):
        if pool:
            TeamRoute.objects.update_or_create(tenant_id=team.tenant_id, team=team, defaults={"pool": pool})
        else:
            TeamRoute.objects.filter(team=team).delete()

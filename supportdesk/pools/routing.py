"""A member's tenant and team choose the pool."""

from collections.abc import Mapping

from django.db.models import Count, Q, QuerySet

from supportdesk.pools.models import Pool
from tenants.models import Membership


def members_of(pool_id: int, is_default: bool) -> QuerySet[Membership]:
    routed = Q(team__route__pool=pool_id)
    return Membership.objects.filter(routed | Q(team__route=None) if is_default else routed, active=True)


def pool_of(member: Membership) -> Pool | None:
    pools = Pool.objects.select_related("grant__assistant")
    routed = pools.filter(routes__team=member.team_id).first() if member.team_id else None
    return routed or pools.filter(is_default=True).first()


def members_by_session(pool_id: int, is_default: bool) -> dict[int, int]:
    """People who have left, or now use another pool, take up no room."""
    placed = members_of(pool_id, is_default).filter(placement__session__pool=pool_id)
    return dict(placed.values_list("placement__session").annotate(Count("pk")))


def head_counts() -> dict[int | None, int]:
    """Active members by the pool that their team is routed to. Those under None use the default."""
    return dict(Membership.objects.filter(active=True).values_list("team__route__pool").annotate(Count("pk")))


def moved_by(default: int | None, routes: Mapping[int, int | None]) -> int:
    """How many members would leave their session with this default pool, and these pools for these teams."""
    old_default = Pool.objects.filter(is_default=True).values_list("pk", flat=True).first()
    placed = Membership.objects.filter(active=True, placement__session__isnull=False)
    groups = placed.values_list("team", "team__route__pool", "placement__session__pool").annotate(Count("pk"))
    return sum(
        members
        for team, routed, pool, members in groups
        if (routed or old_default) == pool != (routes.get(team, routed) or default)
    )

"""A member's tenant and team choose the pool."""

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

"""A member's team chooses their pool, so a change of team can move them. The pages say so beforehand."""

from collections import Counter
from collections.abc import Iterable

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from supportdesk.pools.models import Pool, TeamRoute
from tenants.models import Team


class Routes:
    """One tenant's pools by team, both by name."""

    def __init__(self, tenant_id: int) -> None:
        self._routed = dict(TeamRoute.objects.filter(tenant=tenant_id).values_list("team__name", "pool__name"))
        self._default = Pool.objects.filter(tenant=tenant_id, is_default=True).values_list("name", flat=True).first()

    def pool_of(self, team: str | None) -> str | None:
        return self._routed.get(team, self._default) if team else self._default

    def warnings(self, old_and_new_teams: Iterable[tuple[str | None, str | None]]) -> list[str]:
        """Takes a pair of teams for each active member, and gives a sentence for each pair of pools."""
        moves = Counter((self.pool_of(old), self.pool_of(new)) for old, new in old_and_new_teams)
        said = [_moving(old, new, count) for (old, new), count in moves.most_common() if old and old != new]
        if said:
            said.append(
                _("Conversations are kept. Notes or files that the assistant keeps in the old pool stay behind.")
            )
        return said

    def on_deleting(self, team: Team) -> list[str]:
        return self.warnings([(team.name, None)] * team.members.filter(active=True).count())


def _moving(old: str, new: str | None, count: int) -> str:
    if new:
        words = ngettext(
            "This moves %(count)d member from the pool %(old)s to %(new)s.",
            "This moves %(count)d members from the pool %(old)s to %(new)s.",
            count,
        )
    else:
        words = ngettext(
            "This takes %(count)d member out of the pool %(old)s. With no default pool, they cannot ask anything.",
            "This takes %(count)d members out of the pool %(old)s. With no default pool, they cannot ask anything.",
            count,
        )
    return words % {"count": count, "old": old, "new": new}

import pytest

from supportdesk.pools.models import Pool, TeamRoute
from tenants.models import Team
from tests.support.people import new_operator, signed_in


@pytest.fixture
def admin(cast):
    return signed_in(cast.admin.user)


@pytest.fixture
def operator(cast):
    return new_operator()


@pytest.fixture
def vip(cast):
    """A team with a pool of its own."""
    team = Team.objects.create(tenant=cast.acme, name="VIP")
    pool = Pool.objects.create(tenant=cast.acme, name="priority", grant=cast.pool.grant)
    TeamRoute.objects.create(tenant=cast.acme, team=team, pool=pool)
    return team

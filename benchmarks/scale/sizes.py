"""How large the installation is, and the names that the seeder and the clients agree on."""

from dataclasses import dataclass

TENANTS = 50


@dataclass(frozen=True)
class Size:
    members: int = 5000
    turns: int = 1_000_000
    articles: int = 10_000

    @property
    def members_by_tenant(self):
        """About two fifths are in the first tenant."""
        weights = [rank**-1.2 for rank in range(1, TENANTS)]
        others = [max(1, int(0.6 * self.members * weight / sum(weights))) for weight in weights]
        return [self.members - sum(others), *others]


SIZES = {"full": Size(), "tenth": Size(500, 100_000, 1000)}


def slug_of(rank):
    return f"tenant-{rank}"


def token_of(member):
    return f"sdesk_made-up-{member}"


def cookie_of(member):
    return f"madeup{member:026}"


LARGEST = slug_of(1)

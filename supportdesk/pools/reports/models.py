from django.db import models

from supportdesk.pools.models import Pool
from tenants.models import TenantOwned


class HourlyUsage(TenantOwned):
    """What one pool's rolled-up turns come to in one hour. `tally` and `awake` describe the columns."""

    # An index on the pool alone could lure SQLite away from `pool_hour_once`.
    tenant = models.ForeignKey("tenants.Tenant", models.CASCADE, related_name="+", db_index=False)
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="+", db_index=False)
    hour = models.IntegerField(help_text="Hours since the start of 1970, in UTC.")
    counts = models.JSONField()
    waits = models.JSONField()
    first_texts = models.JSONField()
    awake = models.JSONField(null=True, help_text="It names members, so it is kept only while turns may be added.")

    class Meta:
        verbose_name_plural = "hourly usage"
        constraints = [models.UniqueConstraint(fields=["pool", "hour"], name="pool_hour_once")]
        indexes = [models.Index(fields=["hour"], condition=models.Q(awake__isnull=False), name="hours_naming_members")]

    def __str__(self) -> str:
        return f"Hour {self.hour} of pool {self.pool_id}"


class Bookmark(TenantOwned):
    """How far a tenant's usage is rolled up. Turns end under the tenant's lock, so its ids are committed in order."""

    last_usage = models.BigIntegerField(default=0)
    unsettled = models.JSONField(default=list, help_text="Earlier rows that are left out, because they may change.")
    version = models.BigIntegerField(default=0, help_text="Goes up with every change to the tenant's roll-ups.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_bookmark")]

    def __str__(self) -> str:
        return f"Rolled up to usage {self.last_usage}"

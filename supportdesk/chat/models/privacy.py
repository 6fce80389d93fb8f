from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from supportdesk.pools.models import Assistant, between
from tenants.models import TenantOwned


class Leftover(TenantOwned):
    """Something in Foundry that we have promised to delete. The row stays until that is done."""

    class Kind(models.TextChoices):
        RESPONSE = "response"
        NOTES = "notes"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.RESPONSE)
    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+", db_index=False)
    identity = models.CharField(max_length=64)  # under any other, Foundry's 404 would look like success
    target = models.CharField(max_length=128)  # a response id, or the session that holds the notes
    due_at = models.DateTimeField()
    tries = models.PositiveIntegerField(default=0)
    last_answer = models.CharField(max_length=140, blank=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "due_at"], name="leftovers_by_due_time")]

    def __str__(self) -> str:
        return f"Leftover {self.pk}"


class Retention(TenantOwned):
    """Without this row, a tenant keeps its conversations for good."""

    days = models.PositiveIntegerField(validators=between(1, 36_500))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_retention_period")]

    def __str__(self) -> str:
        return f"{self.days} days"


class MaskedNumber(TenantOwned):
    label = models.CharField(
        _("name"),
        max_length=40,
        validators=[RegexValidator(r"\A[^\[\]\r\n]+\Z", _("Leave out square brackets."))],
        help_text=_("What members see in its place, such as “loyalty number”."),
    )
    prefix = models.CharField(
        _("starts with"),
        max_length=20,
        validators=[RegexValidator(r"\A[A-Za-z0-9][A-Za-z0-9 -]*\Z", _("Use letters and digits."))],
        help_text=_("Letters or digits. Only digits follow them."),
    )
    length = models.PositiveSmallIntegerField(
        _("length"), validators=between(4, 40), help_text=_("With the start, and without spaces or dashes.")
    )

    class Meta:
        ordering = ["label"]

    def __str__(self) -> str:
        return self.label

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from supportdesk.chat import limits
from supportdesk.chat.models.threads import Turn
from tenants.models import Membership, TenantOwned


class Helpdesk(TenantOwned):
    url_pattern = models.CharField(max_length=500)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_helpdesk")]

    def __str__(self) -> str:
        return self.url_pattern


class SavedPrompt(TenantOwned):
    """An action: a member's own, the tenant's, or the tenant's version of a built-in one."""

    member = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    built_in = models.CharField(max_length=20, blank=True)
    name = models.CharField(_("name"), max_length=limits.PROMPT_NAME_CHARACTERS)
    text = models.TextField(_("prompt"), max_length=limits.PROMPT_CHARACTERS)
    is_rewrite = models.BooleanField(
        _("It reworks what is already there"),
        default=False,
        help_text=_("The last reply's articles go with it again, instead of a new search."),
    )
    hidden = models.BooleanField(_("Hide it from members"), default=False)

    write_once = ("member",)

    def __str__(self) -> str:
        return f"Action {self.pk}"  # a member's own is private, name and all


class Review(TenantOwned):
    """One turn that its member chose to show to the tenant's admins. It goes when the conversation does."""

    class Kind(models.TextChoices):
        THUMBS_DOWN = "thumbs_down", _("Thumbs down")
        NO_ARTICLE = "no_article", _("No article")

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="review")
    kind = models.CharField(max_length=12, choices=Kind)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "resolved_at", "id"], name="reviews_to_do")]

    def __str__(self) -> str:
        return f"Review {self.pk}"


class DailyQuality(TenantOwned):
    """Counts for a whole tenant. They name nobody, so nobody can be ranked by them."""

    day = models.DateField()
    searched = models.IntegerField(db_default=0)
    no_article = models.IntegerField(db_default=0)
    up = models.IntegerField(db_default=0)
    down = models.IntegerField(db_default=0)

    class Meta:
        verbose_name_plural = "daily quality"
        constraints = [models.UniqueConstraint(fields=["tenant", "day"], name="quality_day_once")]

    def __str__(self) -> str:
        return str(self.day)

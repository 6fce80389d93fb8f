from django.contrib.sessions.models import Session
from django.db import models
from django.utils.translation import gettext_lazy as _

from tenants.models import Membership, Role, Team, TenantOwned, User


class EntraAccount(models.Model):
    """A user's Microsoft account. Like the user, it belongs to no one tenant."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    directory_id = models.UUIDField()  # the `tid` claim
    object_id = models.UUIDField()  # the `oid` claim
    sign_in_name = models.CharField(max_length=254, blank=True)  # only ever shown: it can change hands

    class Meta:
        constraints = [models.UniqueConstraint(fields=["directory_id", "object_id"], name="entra_account_once")]

    def __str__(self) -> str:
        return str(self.object_id)


class EntraSession(models.Model):
    """Finds our session without its cookie: when Microsoft reports a sign-out, and when its person is erased."""

    session = models.OneToOneField(Session, models.CASCADE, related_name="+")
    account = models.ForeignKey(EntraAccount, models.CASCADE, related_name="+")
    sid_digest = models.CharField(max_length=64, db_index=True)

    def __str__(self) -> str:
        return f"Session {self.pk}"


class TrustedDirectory(TenantOwned):
    directory_id = models.UUIDField("directory (tenant) ID", db_index=True)
    label = models.CharField(max_length=100, blank=True, help_text=_("What the tenant's admins see it as."))

    write_once = ("directory_id",)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "trusted directories"
        constraints = [models.UniqueConstraint(fields=["tenant", "directory_id"], name="directory_trusted_once")]

    def __str__(self) -> str:
        return self.label or str(self.directory_id)


class Requirement(TenantOwned):
    """While this row exists, the tenant admits browsers through Entra only."""

    since = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="entra_required_once")]

    def __str__(self) -> str:
        return f"Requirement {self.pk}"


class Kind(models.TextChoices):
    GROUP = "group", _("Group")
    APP_ROLE = "app_role", _("App role")


class Mapping(TenantOwned):
    directory = models.ForeignKey(TrustedDirectory, models.CASCADE, related_name="mappings")
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.GROUP)
    value = models.CharField(max_length=120)  # in lower case
    label = models.CharField(max_length=100, blank=True)
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.AGENT)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["directory", "kind", "value"], name="mapped_once")]

    def __str__(self) -> str:
        return self.label or self.value


class MappedMember(TenantOwned):
    """A member whose place the mappings decide, and what they go back to once none matches."""

    member = models.OneToOneField(Membership, models.CASCADE, related_name="+")
    own_role = models.CharField(max_length=10, choices=Role, blank=True)  # empty if only a mapping let them in
    own_team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="+")
    team_is_mapped = models.BooleanField(default=False)
    removal_entry = models.BigIntegerField(null=True, blank=True)  # the audit entry of a deactivation by mapping

    def __str__(self) -> str:
        return f"Mapped member {self.pk}"

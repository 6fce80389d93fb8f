import secrets
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_scopes import ScopedManager

if TYPE_CHECKING:  # django-scopes builds its manager class at run time
    from django.db.models import Manager as Scoped
else:
    Scoped = type(ScopedManager(tenant="tenant_id"))

Row = TypeVar("Row", bound=models.Model)

# For a large table's link that has no index. With a constraint, deleting each row that it can point to reads the table.
UNWATCHED: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False}


class ScopedToTenant(Scoped[Row]):
    """Gives the rows of the tenant in scope, and raises outside any scope."""


class Tenant(models.Model):
    slug = models.SlugField(unique=True, help_text=_("The tenant's name in addresses, as in /t/acme/."))
    name = models.CharField(max_length=100)
    suspended = models.BooleanField(default=False)
    purging = models.BooleanField(default=False, editable=False)  # only then may its audit log be deleted
    is_demo = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class TenantOwned(models.Model):
    """A row of one tenant. Reading needs a scope, and `tenants.guards` keeps its references inside the tenant."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")

    objects = ScopedToTenant()

    write_once: ClassVar[tuple[str, ...]] = ()  # fields that the database refuses to change once they are set
    append_only: ClassVar[bool] = False  # the database refuses to change or delete its rows

    class Meta:
        abstract = True


class User(AbstractUser):
    """Someone who signs in. The email is not unique: anyone's admin can type any address, so it proves nothing."""

    class Meta:
        indexes = [models.Index(fields=["email"], name="user_email")]

    def __str__(self) -> str:
        return self.email or self.username


class Team(TenantOwned):
    name = models.CharField(_("name"), max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="team_name_once")]

    def __str__(self) -> str:
        return self.name


def new_identity() -> str:
    return secrets.token_hex(20)


class Role(models.TextChoices):
    AGENT = "agent", _("Support agent")
    ADMIN = "admin", _("Admin")


class Membership(TenantOwned):
    """One person in one tenant."""

    email = models.EmailField(_("email"))
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, editable=False, related_name="+")
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.AGENT)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="members")
    active = models.BooleanField(_("active"), default=True)
    # What Foundry knows this person as. It never leaves the server.
    identity = models.CharField(max_length=64, unique=True, default=new_identity, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    write_once = ("user", "identity")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "email"], name="member_email_once"),
            models.UniqueConstraint(fields=["tenant", "user"], name="member_user_once"),
        ]

    def __str__(self) -> str:
        return self.email

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN


class ApiToken(TenantOwned):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    label = models.CharField(_("label"), max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    write_once = ("member",)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.label or f"Token {self.pk}"


class Invitation(TenantOwned):
    member = models.OneToOneField(Membership, models.CASCADE, related_name="invitation")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class AuditEntry(TenantOwned):
    """People are named by reference, which dangles once they are erased. So read it with select_related."""

    at = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=60)
    via = models.CharField(max_length=20)
    actor = models.ForeignKey(Membership, models.DO_NOTHING, null=True, **UNWATCHED)
    operator = models.CharField(max_length=150, blank=True)
    member = models.ForeignKey(Membership, models.DO_NOTHING, null=True, **UNWATCHED)
    subject = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict)

    append_only = True

    class Meta:
        verbose_name_plural = "audit entries"
        # For the filters of the log's page, each in the order in which it is shown.
        indexes = [
            models.Index(fields=["tenant", "at", "id"], name="audit_by_time"),
            models.Index(fields=["tenant", "via", "at", "id"], name="audit_by_doorway"),
            models.Index(fields=["tenant", "action", "at", "id"], name="audit_by_action"),
            models.Index(fields=["tenant", "action", "via", "at", "id"], name="audit_by_action_and_doorway"),
            models.Index(fields=["tenant", "actor", "at", "id"], name="audit_by_actor"),
            models.Index(fields=["tenant", "member", "at", "id"], name="audit_by_member"),
        ]

    def __str__(self) -> str:
        return self.action


class Installation(models.Model):
    """The one row that the servers on this database must agree on."""

    key_fingerprint = models.CharField(max_length=64, editable=False)
    last_address = models.URLField(help_text=_("Where links point while no public address is set."))

    def __str__(self) -> str:
        return self.last_address

import secrets
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from supportdesk.foundry.agents import AGENT_NAME, HostedAgent, check_endpoint
from supportdesk.pools.policy import MOST_SESSIONS, MOST_TURNS_PER_SESSION, MOST_USERS_PER_SESSION, STRATEGIES, Limits
from tenants.models import UNWATCHED, Membership, Team, TenantOwned

DEFAULTS = Limits()
USUAL_QUOTA = 1000  # what Foundry gives a subscription in most regions


def validate_endpoint(value: str) -> None:
    try:
        check_endpoint(value)
    except ValueError as error:
        raise ValidationError(str(error)) from None


def validate_agent_name(value: str) -> None:
    if not AGENT_NAME.fullmatch(value):
        raise ValidationError(_("An agent's name is up to 63 letters and digits, with hyphens inside."))


def between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def price(meaning: StrOrPromise, default: str = "0") -> "models.DecimalField[Decimal | str, Decimal]":
    return models.DecimalField(
        max_digits=12, decimal_places=4, default=Decimal(default), validators=[MinValueValidator(0)], help_text=meaning
    )


class Project(models.Model):
    """The quota of the Foundry project at one endpoint, where it is not the usual one."""

    endpoint = models.CharField(max_length=300, unique=True, validators=[validate_endpoint])
    session_quota = models.PositiveIntegerField(
        default=USUAL_QUOTA,
        validators=between(1, 1_000_000),
        help_text=_("Sessions that the desk may keep awake there, for all tenants together."),
    )

    def __str__(self) -> str:
        return self.endpoint


class SessionCap(TenantOwned):
    sessions = models.PositiveIntegerField(
        validators=between(1, 1_000_000), help_text=_("The most sessions that the tenant's pools may add up to.")
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_cap_per_tenant")]

    def __str__(self) -> str:
        return f"Cap of {self.sessions} sessions"


class Assistant(models.Model):
    """A Foundry hosted agent. Only operators define them, because the desk's Azure token goes to the endpoint."""

    name = models.CharField(max_length=100, unique=True)
    project_endpoint = models.CharField(max_length=300, validators=[validate_endpoint])
    agent_name = models.CharField(max_length=63, validators=[validate_agent_name])
    stateless = models.BooleanField(default=False, help_text=_("It keeps no member's data in its session."))
    idle_timeout = models.PositiveIntegerField(
        default=900, validators=between(1, 14_400), help_text=_("Seconds that its sessions stay awake after a turn.")
    )
    # For estimates only. The default is Foundry's list price for its smallest session.
    currency = models.CharField(max_length=3, default="USD")
    session_hour_price = price(_("For one session that is awake for an hour."), default="0.0615")
    input_token_price = price(_("For a million tokens sent to the model."))
    output_token_price = price(_("For a million tokens written by the model."))
    blocked = models.BooleanField(
        default=False, editable=False, help_text=_("It failed the isolation test, and takes no turns until it passes.")
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def agent(self) -> HostedAgent:
        return HostedAgent(self.project_endpoint, self.agent_name)


class Grant(TenantOwned):
    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="grants")
    examining_since = models.DateTimeField(null=True, editable=False)  # while `doctor` runs in the background

    write_once = ("assistant",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "assistant"], name="grant_once")]

    def __str__(self) -> str:
        return str(self.assistant)


class Checkup(TenantOwned):
    """What `doctor` last found for one tenant's assistant."""

    grant = models.OneToOneField(Grant, models.CASCADE, related_name="checkup")
    passed = models.BooleanField()
    checks = models.JSONField(help_text="A list of {name, result, answer, advice}; `operations.doctor` words them.")
    made_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Checkup of {self.grant}"


class Pool(TenantOwned):
    name = models.CharField(_("name"), max_length=100)
    grant = models.ForeignKey(Grant, models.RESTRICT, related_name="pools", verbose_name=_("assistant"))
    is_default = models.BooleanField(_("default"), default=False, help_text=_("For members whose team has no pool."))
    strategy = models.CharField(
        _("strategy"), max_length=20, choices=[(name, name) for name in STRATEGIES], default=DEFAULTS.strategy
    )
    max_sessions = models.PositiveIntegerField(
        _("sessions"), default=DEFAULTS.max_sessions, validators=between(1, MOST_SESSIONS)
    )
    users_per_session = models.PositiveIntegerField(
        _("members per session"), default=DEFAULTS.users_per_session, validators=between(1, MOST_USERS_PER_SESSION)
    )
    turns_per_session = models.PositiveIntegerField(
        _("turns at once per session"),
        default=DEFAULTS.turns_per_session,
        validators=between(1, MOST_TURNS_PER_SESSION),
    )
    paused = models.BooleanField(_("paused"), default=False)
    own_knowledge = models.BooleanField(default=False, help_text=_("No help articles are sent with its questions."))
    cursor = models.PositiveIntegerField(default=0, editable=False)  # round-robin's next session

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["tenant", "name"], name="pool_name_once"),
            models.UniqueConstraint(fields=["tenant"], condition=models.Q(is_default=True), name="one_default_pool"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def limits(self) -> Limits:
        return Limits(self.strategy, self.max_sessions, self.users_per_session, self.turns_per_session)


class TeamRoute(TenantOwned):
    team = models.OneToOneField(Team, models.CASCADE, related_name="route")
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="routes")

    def __str__(self) -> str:
        return f"{self.team} → {self.pool}"


def new_session_key() -> str:
    return f"desk-{secrets.token_hex(16)}"


class SessionState(models.TextChoices):
    OPEN = "open", _("Open")
    DRAINING = "draining", _("Draining")  # serves the members it has, and takes no new ones
    RETIRED = "retired", _("Retired")


class PooledSession(TenantOwned):
    """One `agent_session_id`. Its slots are the running turns that point at it."""

    pool = models.ForeignKey(Pool, models.RESTRICT, related_name="sessions")
    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+")
    key = models.CharField(max_length=63, unique=True, default=new_session_key, editable=False)
    number = models.PositiveIntegerField(help_text=_("Its place in the pool, which a replacement inherits."))
    state = models.CharField(max_length=10, choices=SessionState, default=SessionState.OPEN)
    woke_at = models.DateTimeField(null=True, blank=True)
    used_at = models.DateTimeField(null=True, blank=True, help_text=_("When its last turn ended."))
    unready_turns = models.PositiveIntegerField(default=0, help_text=_("Turns in a row that it never woke for."))
    retired_because = models.CharField(max_length=40, blank=True)  # set as soon as it drains
    retired_at = models.DateTimeField(null=True, blank=True)
    delete_confirmed = models.BooleanField(db_default=False, default=False)
    tend_at = models.DateTimeField(
        null=True, blank=True, help_text=_("When Foundry is next asked to stop or delete it.")
    )
    tend_answer = models.CharField(max_length=140, blank=True, db_default="", help_text=_("Foundry's last refusal."))
    stopped_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    write_once = ("pool", "assistant", "key")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pool", "number"], condition=models.Q(state="open"), name="one_open_session_per_number"
            )
        ]

    def __str__(self) -> str:
        return self.key


class Placement(TenantOwned):
    """Where a member's turns run, and when the last one began."""

    member = models.OneToOneField(Membership, models.CASCADE, related_name="placement")
    session = models.ForeignKey(PooledSession, models.SET_NULL, null=True, blank=True, related_name="placements")
    served_at = models.DateTimeField(null=True, blank=True)
    leaving = models.BooleanField(default=False, help_text=_("The member is placed afresh at their next shift."))

    def __str__(self) -> str:
        return f"Placement of {self.member}"


class Usage(TenantOwned):
    """The figures of one ended turn. They hold no text, and outlive the conversation."""

    turn_number = models.BigIntegerField(unique=True)
    member = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    pool = models.ForeignKey(Pool, models.SET_NULL, null=True, db_index=False, related_name="+")
    session = models.ForeignKey(PooledSession, models.DO_NOTHING, null=True, **UNWATCHED)  # kept until the purge
    asked_at = models.DateTimeField()
    status = models.CharField(max_length=10)
    problem = models.CharField(max_length=40, blank=True)
    foundry_answer = models.CharField(max_length=140, blank=True)
    request_id = models.CharField(max_length=128, blank=True)
    queued_for = models.CharField(max_length=40, blank=True, help_text="Why it waited for a slot, if it did.")
    retried_for = models.CharField(max_length=40, blank=True, help_text="Why Foundry made it wait, if it did.")
    wait_ms = models.PositiveIntegerField(help_text="From being ready to run until it had a slot.")
    first_text_ms = models.PositiveIntegerField(null=True, help_text="From having a slot until its first text.")
    duration_ms = models.PositiveIntegerField(help_text="How long it held its slot.")
    started_at = models.DateTimeField(null=True)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "usage"
        indexes = [
            models.Index(fields=["pool", "asked_at"], name="usage_by_pool"),
            models.Index(fields=["pool", "asked_at"], condition=models.Q(status="failed"), name="failures_by_pool"),
            models.Index(fields=["request_id"], name="usage_by_request"),
        ]

    def __str__(self) -> str:
        return f"Usage of turn {self.turn_number}"

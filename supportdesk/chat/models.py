from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from supportdesk.chat import limits
from supportdesk.pools.models import Assistant, Pool, PooledSession, between
from tenants.models import Membership, Tenant, TenantOwned


class Conversation(TenantOwned):
    member = models.ForeignKey(Membership, models.CASCADE, related_name="conversations", db_index=False)
    title = models.CharField(max_length=limits.TITLE_CHARACTERS, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    asked_at = models.DateTimeField(default=timezone.now, help_text="When its last question was asked.")
    ready_at = models.DateTimeField(null=True, help_text="Its next turn starts no earlier.")

    write_once = ("member",)

    class Meta:
        indexes = [models.Index(fields=["member", "-asked_at", "-id"], name="conversations_newest_first")]

    def __str__(self) -> str:
        return f"Conversation {self.pk}"  # operators see this, so it is never the title


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    STOPPED = "stopped"
    FAILED = "failed"


class Turn(TenantOwned):
    """One question and its reply. While it runs, it is also the lease on a slot of its session.

    `chat.sql` inserts these rows, so a new column needs a `db_default` or NULL.
    """

    # Each index costs every turn, and one on the tenant would lure SQLite away from `unfinished_turns`.
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="+", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns", db_index=False)
    client_id = models.CharField(max_length=limits.CLIENT_ID_CHARACTERS)
    status = models.CharField(max_length=10, choices=Status, db_default=Status.QUEUED)
    problem = models.CharField(max_length=40, blank=True, db_default="")
    problem_detail = models.CharField(max_length=200, blank=True, db_default="")
    queued_for = models.CharField(max_length=40, blank=True, db_default="")
    masked = models.TextField(blank=True, db_default="")  # the kinds that were taken out of the question, one a line
    stop_requested = models.BooleanField(db_default=False)

    replaces = models.BigIntegerField(null=True, help_text="The turn that this one retries or edits.")
    replaced = models.BooleanField(db_default=False)
    retries = models.PositiveIntegerField(db_default=0)
    in_chain = models.BooleanField(db_default=False, help_text="A later turn may continue from its response.")
    response_ids = models.TextField(blank=True, db_default="")  # one for each try, separated by spaces

    pool = models.ForeignKey(Pool, models.SET_NULL, null=True, related_name="+", db_index=False)
    session = models.ForeignKey(PooledSession, models.SET_NULL, null=True, related_name="+", db_index=False)
    assistant = models.ForeignKey(Assistant, models.PROTECT, null=True, related_name="+", db_index=False)
    server = models.CharField(max_length=32, blank=True, db_default="")
    lease_expires_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    wait_ms = models.PositiveIntegerField(null=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    seq = models.PositiveIntegerField(db_default=0)
    text = models.TextField()
    reply = models.TextField(blank=True, db_default="")

    write_once = ("member", "conversation")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "client_id"], name="client_id_once")]
        indexes = [
            models.Index(fields=["conversation", "id"], name="turns_in_order"),
            models.Index(fields=["tenant", "status"], condition=models.Q(ended_at=None), name="unfinished_turns"),
        ]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Leftover(TenantOwned):
    """Something in Foundry that we have promised to delete. The row stays until that is done."""

    class Kind(models.TextChoices):
        RESPONSE = "response"
        NOTES = "notes"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.RESPONSE)
    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+", db_index=False)
    identity = models.CharField(max_length=64)  # under any other, Foundry's 404 would look like success
    target = models.CharField(max_length=128)  # a response id, or the session that holds the notes
    due_at = models.DateTimeField(db_index=True)
    tries = models.PositiveIntegerField(default=0)
    last_answer = models.CharField(max_length=140, blank=True)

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

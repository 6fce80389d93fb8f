from typing import Any

from django.db import models
from django.utils import timezone

from supportdesk.chat import limits
from supportdesk.pools.models import Assistant, Pool, PooledSession
from tenants.models import UNWATCHED, Membership, Tenant, TenantOwned


class Conversation(TenantOwned):
    class News(models.TextChoices):
        RECEIVED = "received"
        RESOLVED = "resolved"

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="conversations", db_index=False)
    title = models.CharField(max_length=limits.TITLE_CHARACTERS, blank=True)
    ticket = models.CharField(max_length=limits.TICKET_CHARACTERS, blank=True, db_default="", default="")
    archived = models.BooleanField(db_default=False, default=False)
    handed_from = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    handed_to = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    hand_over_note = models.TextField(blank=True, db_default="", default="")
    news = models.CharField(  # what someone else did, until its member has seen it
        max_length=10, choices=News, blank=True, db_default="", default=""
    )
    created_at = models.DateTimeField(default=timezone.now)
    asked_at = models.DateTimeField(default=timezone.now, help_text="When its last question was asked.")
    ready_at = models.DateTimeField(null=True, help_text="Its next turn starts no earlier.")

    write_once = ("member",)

    class Meta:
        indexes = [
            models.Index(fields=["member", "tenant", "-asked_at", "-id"], name="conversations_newest_first"),
            models.Index(fields=["member", "tenant", "ticket"], name="conversations_by_ticket"),
            models.Index(fields=["tenant", "asked_at"], name="conversations_by_age"),  # for retention
            models.Index(fields=["tenant", "id"], name="conversations_in_order"),  # for the export
        ]

    def __str__(self) -> str:
        return f"Conversation {self.pk}"  # operators see this, so it is never the title


class SearchWords(TenantOwned):
    """A conversation's words, folded for search. They go when it does, which a full-text index does not promise."""

    tenant = models.ForeignKey(Tenant, models.DO_NOTHING, **UNWATCHED)  # they go with the conversation
    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="words")
    heading = models.TextField(db_default="")
    body = models.TextField(db_default="")

    class Meta:
        verbose_name_plural = "search words"

    def __str__(self) -> str:
        return f"Words of conversation {self.pk}"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    STOPPED = "stopped"
    FAILED = "failed"


def set_null_if_unfinished(collector: Any, field: Any, turns: "models.QuerySet[Turn]", using: str) -> None:
    """An index has those. The others keep the number of a row that is gone, and numbers are not reused."""
    models.SET_NULL(collector, field, turns.filter(ended_at=None), using)


set_null_if_unfinished.lazy_sub_objs = True  # type: ignore[attr-defined]  # or Django would first look at them all


class Turn(TenantOwned):
    """One question and its reply. While it runs, it is also the lease on a slot of its session.

    `chat.sql` inserts these rows, so a new column needs a `db_default` or NULL.
    """

    # Each index costs every turn.
    tenant = models.ForeignKey(Tenant, models.DO_NOTHING, **UNWATCHED)  # it goes with the conversation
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

    pool = models.ForeignKey(Pool, set_null_if_unfinished, null=True, **UNWATCHED)
    session = models.ForeignKey(PooledSession, models.DO_NOTHING, null=True, **UNWATCHED)  # kept until the purge
    assistant = models.ForeignKey(Assistant, models.PROTECT, null=True, related_name="+", db_index=False)
    server = models.CharField(max_length=32, blank=True, db_default="")
    lease_expires_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    wait_ms = models.PositiveIntegerField(null=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    action = models.CharField(
        max_length=limits.PROMPT_NAME_CHARACTERS, blank=True, db_default=""
    )  # the saved prompt that opens the text
    typed_from = models.PositiveIntegerField(db_default=0)  # where the member's own words begin
    is_rewrite = models.BooleanField(db_default=False)
    no_article = models.BooleanField(db_default=False)
    rating = models.CharField(max_length=4, blank=True, db_default="")
    review_state = models.CharField(max_length=10, blank=True, db_default="")
    sources = models.TextField(blank=True, db_default="")  # JSON: a list of {title, and passage or url}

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

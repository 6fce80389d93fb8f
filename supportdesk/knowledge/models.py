import secrets

from django.db import models
from django.utils import timezone

from tenants.models import UNWATCHED, TenantOwned


def new_revision() -> str:
    return secrets.token_hex(8)


class Library(TenantOwned):
    """All that a turn must know about a tenant's knowledge, in one row."""

    instructions = models.TextField(blank=True)
    has_published = models.BooleanField(default=False)
    revision = models.CharField(max_length=16, default=new_revision)  # tells every server that its index is stale
    stored_index = models.CharField(max_length=16, blank=True)  # the name of its `IndexPart`s

    class Meta:
        verbose_name_plural = "libraries"
        constraints = [models.UniqueConstraint(fields=["tenant"], name="library_once")]

    def __str__(self) -> str:
        return f"Library {self.pk}"


class InstructionsVersion(TenantOwned):
    text = models.TextField(blank=True)
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Instructions {self.pk}"


class Article(TenantOwned):
    title = models.CharField(max_length=200)
    source = models.CharField(max_length=500, blank=True)  # an imported file's path below the folder given
    digest = models.CharField(max_length=64, blank=True)  # of that file, as last imported
    published = models.BooleanField(default=True)
    retired = models.BooleanField(default=False)  # unpublished because its file went missing, until it returns
    updated_at = models.DateTimeField(default=timezone.now)
    label = models.TextField(editable=False)  # title and source without case or accents, to filter the list
    body = models.TextField()  # last, so that SQLite reads the other columns without it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "source"], condition=~models.Q(source=""), name="source_once")
        ]
        indexes = [models.Index(fields=["tenant", "updated_at", "id", "published", "label"], name="article_list")]

    def __str__(self) -> str:
        return self.title

    @property
    def version(self) -> str:
        return self.updated_at.isoformat()


class Passage(TenantOwned):
    """What a citation opens. Its words never change, and it outlives its article's edits and deletion."""

    article = models.ForeignKey(Article, models.DO_NOTHING, **UNWATCHED)
    position = models.PositiveIntegerField()
    live = models.BooleanField(default=True)  # part of the present text of a published article
    title = models.TextField()
    text = models.TextField()

    write_once = ("article", "position", "title", "text")

    class Meta:
        indexes = [
            models.Index(fields=["article", "position"], name="passage_by_place"),
            models.Index(fields=["tenant", "live", "id"], name="passage_live"),
        ]

    def __str__(self) -> str:
        return f"Passage {self.pk}"


class IndexPart(TenantOwned):
    """A slice of a large library's search index, small enough for one short transaction."""

    name = models.CharField(max_length=16)
    created_at = models.DateTimeField(default=timezone.now)
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Index part {self.pk}"

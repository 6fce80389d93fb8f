"""Stores imported files as articles. A file's path below the folder given says which article it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext_noop

from supportdesk.knowledge import articles
from supportdesk.knowledge.models import Article, Passage
from tenants.audit import Action
from tenants.models import AuditEntry
from tenants.scope import locked_tenant, tenant_scope

ARTICLES_AT_ONCE = 50

IMPORTED = Action("article.imported", gettext_noop("imported the article “%(subject)s”"))
RETIRED = Action("article.retired", gettext_noop("retired the article “%(subject)s”, whose file was missing"))


class Result(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REFUSED = "refused"


@dataclass(frozen=True)
class Outcome:
    source: str
    result: Result
    reason: str = ""


@dataclass(frozen=True)
class ReadFile:
    source: str
    digest: str
    text: articles.Draft


def digests(tenant_id: int, sources: Sequence[str]) -> dict[str, str]:
    """Of the files that need no reading unless they changed. Edits made in the console last until then."""
    with tenant_scope(tenant_id):
        imported = Article.objects.exclude(source="").filter(source__in=sources, retired=False)
        return dict(imported.values_list("source", "digest"))


def store_files(tenant_id: int, files: Sequence[ReadFile]) -> list[Outcome]:
    """One transaction, so give it few."""
    outcomes, changes = [], []
    with locked_tenant(tenant_id) as now:
        imported = Article.objects.exclude(source="").filter(source__in=[file.source for file in files])
        known = {article.source: article for article in imported}
        room = articles.MOST_ARTICLES - Article.objects.count()
        for file in files:
            article = known.get(file.source) or Article(tenant_id=tenant_id, source=file.source)
            if not article.pk and (room := room - 1) < 0:
                outcomes.append(Outcome(file.source, Result.REFUSED, articles.library_full().message))
                continue
            article.digest, article.published, article.retired = (
                file.digest,
                article.published or article.retired,
                False,
            )
            outcomes.append(Outcome(file.source, Result.UPDATED if article.pk else Result.ADDED))
            changes.append((article, file.text))
        articles.save_texts(tenant_id, changes, now)
        AuditEntry.objects.bulk_create(
            IMPORTED.entry(tenant_id, row, details={"article": row.pk}) for row, _ in changes
        )
    return outcomes


def missing_sources(tenant_id: int, present: Collection[str]) -> list[str]:
    """The published articles' files that an import did not bring."""
    with tenant_scope(tenant_id):
        sources = Article.objects.filter(published=True).exclude(source="").values_list("source", flat=True)
        return sorted(set(sources) - set(present))


def retire(tenant_id: int, sources: Sequence[str]) -> int:
    """Unpublish these files' articles, until an import brings them again."""
    count = 0
    for start in range(0, len(sources), ARTICLES_AT_ONCE):
        with locked_tenant(tenant_id) as now:
            chosen = Article.objects.exclude(source="").filter(source__in=sources[start : start + ARTICLES_AT_ONCE])
            rows = list(chosen.filter(published=True).only("title"))
            chosen.filter(published=True).update(published=False, retired=True, updated_at=now)
            Passage.objects.filter(article__in=rows).update(live=False)
            AuditEntry.objects.bulk_create(RETIRED.entry(tenant_id, row, details={"article": row.pk}) for row in rows)
            articles.announce_change(tenant_id)
        count += len(rows)
    return count

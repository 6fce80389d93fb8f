"""Search for pages and the API, which run on threads and so can wait for a fresh index."""

from collections.abc import Sequence
from dataclasses import dataclass

from supportdesk.knowledge.index import Hit, worth_sending
from supportdesk.knowledge.models import Library, Passage
from supportdesk.knowledge.query import query_for
from supportdesk.knowledge.shelf import shelf
from tenants.scope import tenant_scope

RESULTS = 10


@dataclass(frozen=True)
class Found:
    article_id: int
    title: str
    source: str
    passage: str
    sent: bool  # a turn that asked this would carry the passage


def find_passages(tenant_id: int, question: str, earlier: Sequence[str] = ()) -> list[Found]:
    """Best first."""
    with tenant_scope(tenant_id):
        hits = _hits(tenant_id, question, earlier)
        sent = worth_sending(hits)
        rows = Passage.objects.filter(pk__in=[hit.passage for hit in hits], live=True)
        columns = rows.values_list("pk", "article_id", "article__title", "article__source", "text")
        found = {row[0]: Found(*row[1:], sent=row[0] in sent) for row in columns}
    return [found[hit.passage] for hit in hits if hit.passage in found]


def find_articles(tenant_id: int, question: str) -> list[Found]:
    """Each article's best passage."""
    best: dict[int, Found] = {}
    for found in find_passages(tenant_id, question):
        best.setdefault(found.article_id, found)
    return list(best.values())[:RESULTS]


def _hits(tenant_id: int, question: str, earlier: Sequence[str]) -> list[Hit]:
    revision = Library.objects.filter(has_published=True).values_list("revision", flat=True).first()
    if not revision:
        return []
    index = shelf.get(tenant_id)
    if not index or (index.revision != revision and not shelf.is_rebuilding(tenant_id)):
        index = shelf.refresh_here(tenant_id)
    return index.search(query_for(question, earlier))

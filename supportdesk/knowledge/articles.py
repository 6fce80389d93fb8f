"""Every change to a tenant's articles."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.knowledge.models import Article, Library, Passage, new_revision
from supportdesk.knowledge.passages import cut
from supportdesk.knowledge.words import fold
from tenants.audit import Action
from tenants.errors import NotFound, Refused
from tenants.scope import locked_tenant, tenant_scope
from tenants.text import storable

TITLE_CHARACTERS = 200
BODY_CHARACTERS = 500_000
MOST_ARTICLES = 50_000

WRITTEN = Action("article.written", gettext_noop("wrote the article “%(subject)s”"))
EDITED = Action("article.edited", gettext_noop("edited the article “%(subject)s”"))
PUBLISHED = Action("article.published", gettext_noop("published the article “%(subject)s”"))
UNPUBLISHED = Action("article.unpublished", gettext_noop("unpublished the article “%(subject)s”"))
DELETED = Action("article.deleted", gettext_noop("deleted the article “%(subject)s”"))


class ChangedMeanwhile(Refused):
    def __init__(self) -> None:
        message = _("Someone changed this article after you opened it. Save again to replace their version.")
        super().__init__("changed_meanwhile", message)


@dataclass(frozen=True)
class Draft:
    title: str
    body: str
    passages: list[tuple[str, str]]


def draft(title: str, body: str) -> Draft:
    """Checks and cuts an article, which is too slow to do inside a transaction."""
    title = " ".join(storable(title).split())
    body = storable(body).replace("\r\n", "\n").replace("\r", "\n").strip()
    if not 0 < len(title) <= TITLE_CHARACTERS:
        raise Refused(
            "invalid", _("An article needs a title of at most %(most)s characters.") % {"most": TITLE_CHARACTERS}
        )
    if not body:
        raise Refused("empty", _("It has no text."))
    if len(body) > BODY_CHARACTERS:
        raise too_long()
    return Draft(title, body, cut(title, body))


def too_long() -> Refused:
    message = _("Its text is longer than the limit of %(most)s characters. Split it into several articles.")
    return Refused("too_long", message % {"most": intcomma(BODY_CHARACTERS)})


def article_numbered(pk: int) -> Article:
    if not (article := Article.objects.filter(pk=pk).first()):
        raise NotFound
    return article


def write_article(tenant_id: int, text: Draft, *, published: bool = True) -> Article:
    with locked_tenant(tenant_id) as now:
        if Article.objects.count() >= MOST_ARTICLES:
            raise library_full()
        article = Article(tenant_id=tenant_id, published=published)
        save_texts(tenant_id, [(article, text)], now)
        WRITTEN.record(tenant_id, article, details={"article": article.pk})
    return article


def library_full() -> Refused:
    return Refused(
        "library_full", _("A tenant can have at most %(most)s articles.") % {"most": intcomma(MOST_ARTICLES)}
    )


def edit_article(tenant_id: int, pk: int, text: Draft, *, published: bool, seen: str = "") -> Article:
    """`seen` is the version that the editor began from."""
    with locked_tenant(tenant_id) as now:
        article = article_numbered(pk)
        if seen and seen != article.version:
            raise ChangedMeanwhile
        actions = [EDITED] if (article.title, article.body) != (text.title, text.body) else []
        if article.published != published:
            actions.append(PUBLISHED if published else UNPUBLISHED)
            article.published, article.retired = published, False
        if actions:
            save_texts(tenant_id, [(article, text)], now)
        for action in actions:
            action.record(tenant_id, article, details={"article": pk})
    return article


def set_published(tenant_id: int, pk: int, published: bool) -> Article:
    while True:
        with tenant_scope(tenant_id):
            article = article_numbered(pk)
        text = draft(article.title, article.body)
        with contextlib.suppress(ChangedMeanwhile):
            return edit_article(tenant_id, pk, text, published=published, seen=article.version)


def delete_article(tenant_id: int, pk: int) -> None:
    with locked_tenant(tenant_id):
        article = article_numbered(pk)
        DELETED.record(tenant_id, article, details={"article": pk})
        Passage.objects.filter(article=pk).update(live=False)
        article.delete()
        announce_change(tenant_id)


def save_texts(tenant_id: int, changes: Sequence[tuple[Article, Draft]], now: datetime) -> None:
    """Save articles with their passages, under the tenant's lock. A passage that reads the same keeps its row."""
    kept: dict[int, dict[tuple[int, str, str], int]] = defaultdict(dict)
    if known := [article.pk for article, _text in changes if article.pk]:
        earlier = Passage.objects.filter(article__in=known)
        for row in earlier:
            kept[row.article_id][row.position, row.title, row.text] = row.pk
        earlier.update(live=False)
    for article, text in changes:
        article.title, article.body, article.updated_at = text.title, text.body, now
        article.label = fold(f"{article.title} {article.source}")[:600]
        if article.pk:
            article.save()
    Article.objects.bulk_create([article for article, _text in changes if not article.pk])
    revived, added = [], []
    for article, text in changes:
        for position, (title, words) in enumerate(text.passages if article.published else ()):
            if same := kept[article.pk].get((position, title, words)):
                revived.append(same)
            else:
                added.append(Passage(tenant_id=tenant_id, article=article, position=position, title=title, text=words))
    Passage.objects.filter(pk__in=revived).update(live=True)
    Passage.objects.bulk_create(added)
    announce_change(tenant_id)


def announce_change(tenant_id: int) -> None:
    state = {"revision": new_revision(), "has_published": Passage.objects.filter(live__in=[True]).exists()}
    if not Library.objects.update(**state):
        Library.objects.create(tenant_id=tenant_id, **state)

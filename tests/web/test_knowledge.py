import io
import json

import pytest
from django.test import Client
from django.urls import reverse

from supportdesk.knowledge.articles import draft, write_article
from supportdesk.knowledge.instructions import set_instructions
from supportdesk.knowledge.models import Article, InstructionsVersion, Library
from supportdesk.web.knowledge.urls import pages
from tenants.models import AuditEntry
from tests.support.cast import rows


def signed_in(member):
    client = Client(headers={"host": "localhost"})
    client.force_login(member.user, "tenants.backends.PasswordBackend")
    return client


def url(name, *more, tenant="acme"):
    return reverse(name, args=[tenant, *more])


@pytest.fixture
def admin(cast):
    return signed_in(cast.admin)


@pytest.fixture
def article(cast):
    return write_article(cast.acme.pk, draft("Devolución", "Cinco días para el <b>reembolso</b>."))


def test_only_the_tenants_own_admins_get_in(cast, article):
    set_instructions(cast.acme.pk, "Be brief.")
    agent, outsider = signed_in(cast.agent), signed_in(cast.outsider)
    for page in pages:
        row = rows(InstructionsVersion).first() if page.name == "instructions-restore" else article
        more = [row.pk] if page.pattern.converters else []
        assert agent.post(url(page.name, *more)).status_code == 403
        assert outsider.post(url(page.name, *more)).status_code == 404
        if more:
            assert outsider.post(url(page.name, *more, tenant="zeta")).status_code == 404


def test_each_change_is_audited(cast, admin):
    admin.post(url("article-new"), {"title": "Pets", "body": "No."})
    pk = rows(Article).get().pk
    admin.post(url("article-edit", pk), {"title": "Pets", "body": "Yes.", "published": "on"})
    assert admin.post(url("article-publish", pk) + "?page=2", {"published": "no"}).url == url("articles") + "?page=2"
    admin.post(url("article-delete", pk))
    assert [(entry.action, entry.actor_id) for entry in rows(AuditEntry, subject="Pets")] == [
        (f"article.{verb}", cast.admin.pk) for verb in ("written", "edited", "published", "unpublished", "deleted")
    ]


def test_a_second_editor_is_warned_and_keeps_their_text(admin, article):
    edit, values = url("article-edit", article.pk), {"title": "Refunds", "seen": article.version}
    admin.post(edit, values | {"body": "First."})
    warned = admin.post(edit, values | {"body": "Second."})
    assert "Someone changed this article" in warned.text
    assert rows(Article).get().body == "First."
    admin.post(edit, warned.context["form"].data.dict())
    assert rows(Article).get().body == "Second."


def test_the_list_filters_without_accents_in_a_fixed_number_of_queries(cast, admin, article, django_assert_num_queries):
    for number in range(60):
        write_article(cast.acme.pk, draft(f"Article {number}", "Text."), published=False)
    for query, count in ({}, 50), ({"page": 2}, 11), ({"q": "DEVOLUCION"}, 1), ({"state": "published"}, 1):
        with django_assert_num_queries(7):
            assert len(admin.get(url("articles"), query).context["articles"]) == count


def test_even_the_first_edit_of_the_instructions_can_be_undone(admin):
    admin.post(url("instructions"), {"text": "Be brief."})
    assert "at most 8,000" in admin.post(url("instructions"), {"text": "x" * 8001}).text
    assert rows(Library).get().instructions == "Be brief."
    (before,) = admin.get(url("instructions")).context["earlier"]
    admin.post(url("instructions-restore", before.pk))
    assert rows(Library).get().instructions == ""


def test_trying_a_question_shows_passages_as_text(admin, article):
    assert "&lt;b&gt;reembolso" in admin.post(url("article-try"), {"question": "devoluciones"}).text
    assert "No article fits" in admin.post(url("article-try"), {"question": "pets\0"}).text


@pytest.mark.parametrize("entries", [{"a": 1}, [["a.md", 9, 0]], [["a.md", -1, 0]]])
def test_a_malformed_batch_is_refused(admin, entries):
    parts = {"list": io.BytesIO(json.dumps(entries).encode()), "contents": io.BytesIO(b"Text")}
    assert admin.post(url("article-import-files"), parts).status_code == 400


def test_the_api_gives_each_of_ones_own_articles_once(cast):
    write_article(cast.acme.pk, draft("Refunds", "A refund takes five days. " * 200))

    def search(member):
        headers = {"X-Tenant": member.tenant.slug}
        return signed_in(member).get("/api/v1/articles/search", {"q": "refund"}, headers=headers).json()["results"]

    assert [(result["title"], sorted(result)) for result in search(cast.agent)] == [
        ("Refunds", ["passage", "source", "title"])
    ]
    assert search(cast.outsider) == []

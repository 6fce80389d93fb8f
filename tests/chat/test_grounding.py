"""What goes to the assistant with a question, and what the member can cite afterwards."""

import pytest

from supportdesk.chat import feedback
from supportdesk.knowledge import articles
from tenants.scope import tenant_scope
from tests.support.cast import change
from tests.support.scripted_foundry import Gate, created, ended, says, text_item

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")

REFUND = "How long does a refund take?"


@pytest.fixture
def refunds(cast):
    articles.write_article(cast.acme.pk, articles.draft("Shipping", "Parcels leave the warehouse on weekdays."))
    articles.write_article(cast.zeta.pk, articles.draft("Refunds", "A refund takes ninety days."))
    return articles.write_article(cast.acme.pk, articles.draft("Refunds", "A refund takes five days."))


@pytest.fixture
def ana(desk, cast):
    return desk.socket(cast.agent)


def test_the_tenants_own_passage_goes_along_and_opens_later_as_it_was(desk, cast, foundry, refunds, ana):
    foundry.script(REFUND, says("Five days [1].", gate := Gate()))
    running = ana.streaming(ana.send(REFUND))
    assert running["sources"] == [{"number": 1, "title": "Refunds", "url": None}]
    gate.set()
    turn = ana.ended(running["client_id"])
    assert ("five days" in foundry.calls[0].briefing, "ninety" in foundry.calls[0].briefing) == (True, False)
    articles.edit_article(cast.acme.pk, refunds.pk, articles.draft("Refunds", "A refund takes a week."), published=True)
    (source,) = desk.api(cast.agent).get(f"/turns/{turn['id']}/sources").json()["results"]
    assert (source["text"], turn["no_article"]) == ("A refund takes five days.", False)
    assert desk.api(cast.admin).get(f"/turns/{turn['id']}/sources").status_code == 404


def test_a_rewrite_reuses_the_last_passages_unless_they_were_withdrawn(cast, foundry, refunds, ana):
    conversation = ana.ask(REFUND)["conversation"]
    ana.ask("The parcels leave our warehouse", conversation, action="shorter")
    assert ("five days" in foundry.calls[-1].briefing, "weekdays" in foundry.calls[-1].briefing) == (True, False)
    assert ana.ask("", conversation, action="draft")["sources"][0]["title"] == "Refunds"
    articles.set_published(cast.acme.pk, refunds.pk, False)
    assert ana.ask("", conversation, action="friendlier")["sources"] == []
    assert "five days" not in foundry.calls[-1].briefing


def test_when_no_article_fits_the_member_and_the_model_are_told_and_it_is_counted(cast, foundry, refunds, ana):
    ana.ask(REFUND)
    turn = ana.ask("Do you sell kayaks?")
    assert (turn["no_article"], turn["sources"]) == (True, [])
    assert "State no policy" in foundry.calls[-1].briefing
    assert ana.ask("/note kayaks")["no_article"] is False
    with tenant_scope(cast.acme.pk):
        assert feedback.quality(30).no_article_percent == 50


def test_a_pool_whose_agent_has_its_own_knowledge_shows_that_agents_citations(cast, foundry, refunds, ana):
    change(cast.pool, own_knowledge=True)
    notes = [
        {"type": "url_citation", "title": "Policy", "url": "https://kb.example/a?b=1&c=2"},
        {"type": "url_citation", "title": "Trap", "url": "javascript:alert(1)"},
        {"type": "file_citation", "filename": "terms.pdf"},
        "nonsense",
    ]
    foundry.script(REFUND, [created(), ended("completed", text_item("Soon.", annotations=notes * 2))])
    turn = ana.ask(REFUND)
    assert ("<passage" in foundry.calls[0].briefing, turn["no_article"]) == (False, False)
    assert "State no policy" not in foundry.calls[0].briefing
    assert [(each["number"], each["title"], each["url"]) for each in turn["sources"]] == [
        (None, "Policy", "https://kb.example/a?b=1&c=2"),
        (None, "Trap", None),
        (None, "terms.pdf", None),
    ]

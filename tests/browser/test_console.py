"""An admin's daily pages: the review list, actions, and how the console is laid out."""

from playwright.sync_api import expect

from supportdesk.chat import prompts
from supportdesk.chat.models import SavedPrompt
from supportdesk.knowledge.models import Article
from tests.support.cast import rows
from tests.support.people import acme
from tests.support.scripted_foundry import says


def test_an_admin_reads_a_reply_as_its_member_did_writes_an_article_and_resolves_it(desk, cast, foundry, visit):
    foundry.script("Do we sell kayaks?", says("**No**, <b>never</b>."))
    socket = desk.socket(cast.agent)
    for question in ("Do we sell kayaks?", "And canoes?"):
        desk.api(cast.agent).put(f"/turns/{socket.ask(question)['id']}/rating", json={"rating": "down"})
    tab = visit(cast.admin).go(acme("reviews"))
    page = tab.page
    page.get_by_role("link", name="Do we sell kayaks?").click()
    expect(page.locator(".prose strong")).to_have_text("No")
    tab.sees("<b>never</b>")

    page.get_by_role("link", name="Write an article").click()
    page.get_by_label("Text").fill("Yes, from May.")
    assert "kayaks" not in page.url
    tab.button("Save").click()
    tab.button("Mark resolved").click()
    tab.sees("Here is the next one.")
    assert rows(Article).get().title == "Do we sell kayaks?"


def test_removing_an_action_asks_first(cast, visit):
    action = prompts.save(cast.acme.pk, None, None, "Escalate", "Say what was tried.", False)
    tab = visit(cast.admin).go(acme("action-edit", action.id))
    tab.button("Remove").click()
    expect(tab.button("Remove the action")).to_be_visible()
    assert rows(SavedPrompt).exists()
    tab.button("Remove the action").click()
    tab.sees("The action is removed.")


def test_long_text_squeezes_neither_a_pages_buttons_nor_the_audit_logs_names(cast, visit):
    tab = visit(cast.admin, viewport={"width": 1200, "height": 800}).go(acme("console"))
    heading, button = (tab.page.locator(each).bounding_box() for each in ("h1", ".page-head .primary"))
    assert button["y"] < heading["y"] + heading["height"]

    log = tab.go(acme("audit")).page
    log.locator("tbody td:nth-child(2)").first.evaluate("cell => cell.append(' and more words'.repeat(40))")
    lines = "cell => { const all = new Range(); all.selectNodeContents(cell); return all.getClientRects().length }"
    assert log.get_by_role("cell", name=cast.admin.email).first.evaluate(lines) == 1

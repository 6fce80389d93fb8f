"""Citations, drafts for the customer, reviews, and words in the page's own language."""

import pytest
from playwright.sync_api import expect

from supportdesk.chat import conversations, engine, feedback, hand_over, tickets
from supportdesk.chat.models import Review, Turn
from supportdesk.knowledge import articles
from tests.support import axe
from tests.support.cast import rows
from tests.support.scripted_foundry import created, delta, ended, failed, says, text_item

MESSY_DRAFT = """Advice that stays here.

```draft
Dear {{first_name}}, **thanks: **we refund R$ 12,29 to [card ••••1111] [1][7].【4:0†source】

1. See [our policy](https://wiki.corp/refunds) and [the steps](/t/acme/steps)
2. Track it at https://shop.example/t?a=1&b=2 [2](https://kb.example/2)
3. Quote ticket [77](https://helpdesk.example/agent/77) or [this case](https://helpdesk.example/agent/77) on XXXX

<Your name>
```"""


@pytest.fixture
def refunds(cast):
    return articles.write_article(cast.acme.pk, articles.draft("Refunds", "A refund takes 5 working days."))


def test_only_real_citations_open_their_passage_as_it_was_and_the_agents_own_are_shown(tab, foundry, cast, refunds):
    text = "Five days [1], not [2] or `a[1]`.\n\n```\nb[1]\n```"
    own = {"type": "url_citation", "title": "Bank holidays", "url": "https://kb.example/h?a=1&b=2"}
    foundry.script("refund days?", [created(), delta(text), ended("completed", text_item(text, annotations=[own]))])
    reply = tab.ask("refund days?")
    expect(reply.get_by_role("button")).to_have_count(1)
    expect(reply).to_contain_text("not [2] or a[1].b[1]")
    articles.edit_article(cast.acme.pk, refunds.pk, articles.draft("Refunds", "Now 9 days."), published=True)
    tab.button("Source 1: Refunds").click()
    chosen = tab.page.locator(".source[aria-current]")
    expect(chosen).to_contain_text("5 working days")
    tab.press("Escape")
    expect(tab.button("Source 1: Refunds")).to_be_focused()
    tab.button("Bank holidays").click()
    expect(chosen.get_by_role("link")).to_have_attribute("href", own["url"])
    axe.assert_accessible(tab.page)
    tab.button("Copy").click()
    assert tab.clipboard() == "Five days, not [2] or a[1].\n\nb[1]"


def test_a_messy_draft_is_copied_clean_and_what_is_left_to_do_is_pointed_out(visit, foundry, cast, refunds):
    tickets.set_url_pattern(cast.acme.pk, "https://helpdesk.example/agent/{ticket}")
    tab = visit(cast.agent, viewport={"width": 360, "height": 720})
    foundry.script("refund days?", says(MESSY_DRAFT[:60], 0.2, MESSY_DRAFT[60:]))
    tab.ask("refund days?")
    tab.button("Copy draft").click()
    assert tab.clipboard() == (
        "Dear {{first_name}}, thanks: we refund R$ 12,29 to [card ••••1111].\n\n1. See our policy and the steps\n"
        "2. Track it at https://shop.example/t?a=1&b=2\n3. Quote ticket 77 or this case on XXXX\n\n<Your name>"
    )
    rich = tab.rich_clipboard()
    assert rich.count("<li>") == 3
    assert rich.count("href") == 1
    assert not [mark for mark in ("Advice", "*", "<button", "<mark", "corp", "†") if mark in rich]
    tab.sees(
        "Still to fill in: {{first_name}}, [card ••••1111], XXXX, and <Your name>. 4 internal links were left out."
    )
    assert tab.page.evaluate("thread.scrollWidth") == 360
    axe.assert_accessible(tab.page)


def test_a_member_hears_that_a_review_was_resolved_even_if_they_were_offline(tab, line, refunds):
    for question in ("zeppelins?", "walruses?"):
        tab.ask(question)
        tab.button("Send to admins for review").click()
        tab.sees("With your admins for review")
        tab.start_conversation()
    first, second = rows(Review)
    engine.tell_of(feedback.set_resolved(first, resolved=True))
    expect(tab.conversations.filter(has_text="zeppelins")).to_contain_text("Resolved")
    line.cut()
    feedback.set_resolved(second, resolved=True)
    line.mend()
    expect(tab.page).to_have_title("(2) Acme · Supportdesk")
    tab.button("Open").click()
    tab.sees("An admin has resolved this.")


def test_news_is_marked_through_reloads_until_it_is_opened_in_any_browser(tab, visit, cast):
    tab.ask("zeppelins?")
    turn = rows(Turn).get()
    feedback.report_missing_article(cast.agent, turn.pk)
    tab.page.goto("about:blank")
    conversations.change(cast.agent, turn.conversation_id, archived=True)
    feedback.set_resolved(rows(Review).get(), resolved=True)
    hand_over.hand_over(cast.colleague, conversations.start(cast.colleague, "theirs").pk, cast.agent.pk, "")
    marks = tab.go("/t/acme/").conversations.locator(".badge")
    expect(marks).to_have_text(["For you", "Resolved"])
    expect(tab.page).to_have_title("(2) Acme · Supportdesk")
    visit(cast.agent).open("theirs")
    expect(marks).to_have_text(["", "Resolved"])
    tab.page.reload()
    expect(marks).to_have_text(["", "Resolved"])
    expect(tab.page).to_have_title("(1) Acme · Supportdesk")


def test_problems_are_worded_by_their_codes_and_the_palette_switches_language(visit, cast, foundry, settings):
    def blank_the_message(frame, page):
        if frame["type"] == "turn" and frame["turn"]["error"]:
            frame["turn"]["error"]["message"] = ""
        return [frame]

    settings.LANGUAGES = [("en", "English"), ("es", "Spanish")]
    tab = visit(cast.agent)
    tab.tamper(to_page=blank_the_message)
    foundry.script("go", [created(), delta("so"), failed("server_error")])
    tab.send("go")
    expect(tab.turns).to_contain_text("The assistant ran into an error")
    address = tab.page.url
    tab.box.fill("half a thought")
    tab.command("espanol")
    expect(tab.page.locator("html")).to_have_attribute("lang", "es")
    expect(tab.page).to_have_url(address)
    expect(tab.page.locator("#question")).to_have_value("half a thought")


def test_enter_and_escape_that_belong_to_a_composition_do_nothing_else_in_any_field(tab):
    page = tab.page
    keyboard = page.context.new_cdp_session(page)

    def compose():
        """Chromium's own composition, and then the keys that Safari sends after one has ended."""
        keyboard.send("Input.imeSetComposition", {"text": "へんきん", "selectionStart": 4, "selectionEnd": 4})
        keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
        keyboard.send("Input.insertText", {"text": "返金"})
        for key in ("Enter", "Escape"):
            press = {"type": "keyDown", "key": key, "windowsVirtualKeyCode": 229}
            keyboard.send("Input.dispatchKeyEvent", press | ({"text": "\r"} if key == "Enter" else {}))

    tab.ask("返金")
    changes = []
    page.on("request", lambda request: request.method == "GET" or changes.append(request.url))
    for command in ("search conv", "rename", "add a ticket", "hand over", "thumbs down"):
        tab.command(command)
        compose()
        assert page.locator("dialog[open] :focus").input_value().strip() == "返金", command
        tab.press("Escape")
    assert changes == []


def test_the_accessibility_check_finds_a_fault(tab):
    tab.page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [line.split()[:2] for line in axe.violations(tab.page)] == [
        ["light:", "button-name"],
        ["dark:", "button-name"],
    ]

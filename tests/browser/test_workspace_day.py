"""An agent's day, with no mouse. Each screen on the way must pass axe-core in both themes."""

import re

import pytest
from playwright.sync_api import expect

from supportdesk.chat import tickets
from supportdesk.chat.models import Conversation, Review
from supportdesk.knowledge import articles
from tenants.models import Membership
from tests.support import axe
from tests.support.cast import PASSWORD, rows
from tests.support.scripted_foundry import Gate, says

POLICY = "A refund reaches the original card **5 working days** after the return arrives."
TICKET = "Hi, when will my refund for order 1042 arrive?\nI paid with card 4111 1111 1111 1111.\nJo"
DRAFT = """Jo is inside the refund window [1], so no approval is needed.

```draft
Hi [Name],

Your refund of **$84.50** for order 1042 takes 5 working days [1].

- Follow it on [your orders page](https://shop.example/orders?a=1&b=2)
- Reply here if it is late
```"""


@pytest.fixture
def acme(cast, foundry):
    articles.write_article(cast.acme.pk, articles.draft("Refunds", POLICY))
    articles.write_article(cast.acme.pk, articles.draft("Opening hours", "The shop opens at nine on weekdays."))
    tickets.set_url_pattern(cast.acme.pk, "https://helpdesk.example/agent/tickets/{ticket}")
    answers = {
        "Summarise": "- Jo wants to know when the refund for order 1042 arrives [1]\n- Nothing is promised yet",
        "Draft a reply": DRAFT,
        "Rewrite": "```draft\nHi Jo, your $84.50 arrives in 5 working days.\n```",
        "Write an internal": "**Issue:** late refund",
    }
    foundry.default = lambda call: says(
        next((text for start, text in answers.items() if call.question.startswith(start)), f"Re: {call.question}")
    )


def answered(tab, text):
    expect(tab.turns.last).to_contain_text(text)
    expect(tab.turns.last).to_have_attribute("data-status", "completed")


def sign_in_by_keyboard(tab, member, path):
    tab.go(path).page.get_by_label("Email").focus()
    tab.type(member.email)
    tab.press("Tab")
    tab.type(f"{PASSWORD}\n")
    expect(tab.box).to_be_focused()
    return tab


def test_an_agents_day_needs_no_mouse(acme, visit, browsers, desk, cast, foundry):
    # A ticket arrives, with a card number in it.
    tab = sign_in_by_keyboard(browsers.open(desk.url), cast.agent, "/t/acme/ticket/48213")
    page = tab.page
    expect(page.locator("#ticket a")).to_have_attribute("href", "https://helpdesk.example/agent/tickets/48213")
    axe.assert_accessible(page)
    tab.paste(TICKET)
    tab.press("Shift+Enter", "/")
    expect(page.get_by_role("option", name="Summarise")).to_be_visible()
    axe.assert_accessible(page)
    tab.press("1")
    answered(tab, "Nothing is promised yet")
    expect(tab.turns).to_contain_text("Masked before it was stored or sent")
    expect(tab.questions).to_have_text(TICKET.replace("4111 1111 1111 1111", "[card ••••1111]"))

    # The source, then a draft that is filled in, copied and shortened.
    tab.press("Escape", "s")
    expect(page.locator(".source[aria-current]")).to_contain_text("5 working days after the return arrives")
    tab.press("2")
    answered(tab, "no approval is needed")
    axe.assert_accessible(page)
    tab.press("Escape", "c")
    tab.sees("Still to fill in: [Name]")
    tab.tab_to(page.get_by_role("textbox", name="Fill in [Name]"))
    tab.type("Jo")
    tab.press("Escape", "c")
    assert tab.clipboard() == (
        "Hi Jo,\n\nYour refund of $84.50 for order 1042 takes 5 working days.\n\n"
        "- Follow it on your orders page (https://shop.example/orders?a=1&b=2)\n- Reply here if it is late"
    )
    tab.press("3")
    answered(tab, "your $84.50 arrives")

    # A second chat, while the first is still answering.
    foundry.script("And for gift cards?", says("Ten ", slow := Gate(), "days."))
    tab.press("Enter")
    tab.type("And for gift cards?\n")
    tab.press("Escape", "n")
    tab.type("Do we sel zeppelins?\n")
    answered(tab, "Re: Do we sel")
    tab.press("ArrowUp")
    expect(tab.box).to_have_value("Do we sel zeppelins?")
    tab.press("ControlOrMeta+a")
    tab.type("Do we sell zeppelins?\n")
    expect(tab.replies).to_have_text(["Re: Do we sell zeppelins?"])
    tab.sees("No help article covers this. Check")
    slow.set()
    expect(page).to_have_title("(1) Acme · Supportdesk")
    axe.assert_accessible(page)
    tab.press("Escape", "Shift+M")
    tab.sees("With your admins for review")
    tab.press("u")
    answered(tab, "Ten days.")

    # That answer is wrong.
    tab.press("-")
    tab.sees("This shares this question, its reply and your reason with the admins of Acme")
    axe.assert_accessible(page)
    tab.type("It is five")
    tab.press("ControlOrMeta+Enter")
    expect(tab.button("Thumbs down").last).to_have_attribute("aria-pressed", "true")
    assert [review.reason for review in rows(Review)] == ["", "It is five"]
    tab.press("Shift+R")
    answered(tab, "Re: And for gift cards?")

    # The customer returns, and the case is wrapped up and handed over.
    tab.press("r")
    axe.assert_accessible(page)
    tab.type("Jo's refund\n")
    expect(page.locator("#heading")).to_have_text("Jo's refund")
    tab.press("j", "k", "n")
    tab.command("48213")
    expect(page.locator("#heading")).to_have_text("Jo's refund")
    tab.type("/wrap\n")
    answered(tab, "Issue: late refund")
    with page.expect_download() as download:
        tab.command("export")
    assert download.value.suggested_filename == "48213.md"
    assert "Nothing is promised yet" in download.value.path().read_text()
    colleague = visit(cast.colleague)
    colleague.ask("hello")
    tab.press("Escape", "h")
    expect(page.get_by_role("option")).to_have_count(2)
    axe.assert_accessible(page)
    tab.type("colleague\n")
    expect(page.get_by_role("textbox", name="Note")).to_be_focused()
    tab.type("Promised by Friday")
    tab.press("ControlOrMeta+Enter")
    expect(tab.titles).to_have_text(["Do we sell zeppelins?"])
    expect(colleague.conversations.first).to_contain_text("For you")
    colleague.press("Escape", "z")
    colleague.sees("Handed over by agent@acme.example")
    colleague.sees("Promised by Friday")
    answered(colleague, "Issue: late refund")
    axe.assert_accessible(colleague.page)

    tab.press("Escape", "?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Hand over to a colleague")
    axe.assert_accessible(page)
    tab.press("Escape", "ControlOrMeta+k")
    axe.assert_accessible(page)
    tab.type("sign out\n")
    tab.sees("You are signed out")


def test_own_actions_are_added_run_edited_and_removed_and_shift_notes_stay_text(tab, foundry):
    page = tab.page
    tab.command("edit your actions")
    tab.button("New action").click()
    tab.type("Note")
    page.get_by_label("Prompt").fill("Say it in Portuguese")
    axe.assert_accessible(page)
    tab.button("Save").click()
    tab.button("Edit Note").click()
    page.get_by_label("Prompt").fill("Say it in French")
    tab.button("Save").click()
    tab.sees("Say it in French")
    axe.assert_accessible(page)
    tab.button("Close").click()

    tab.box.fill("good day")
    tab.button("Actions").click()
    page.get_by_role("option", name="Note", exact=True).click()
    answered(tab, "Re: Say it in French")
    expect(tab.turns.locator(".asked")).to_have_text(re.compile(r"You asked\s+Note\s+good day"))
    tab.button("Retry").click()
    expect(tab.turns).to_have_count(2)
    answered(tab, "Re: Say it in French")
    tab.box.fill("set aside")
    tab.button("Edit question").click()
    tab.send("good night")
    answered(tab, re.compile(r"French\s*good night"))
    expect(tab.box).to_have_value("set aside")
    assert [call.previous for call in foundry.calls] == [None] * 3
    tab.box.clear()
    for text in ("/note call back", "/notes", "/forget", "50 /2"):
        tab.type(f"{text}\n")
        answered(tab, f"Re: {text}")
    tab.type("/transl")
    tab.press("Tab")
    tab.type("Polish\n")
    answered(tab, "Re: If the text below only names a language")
    expect(tab.questions.last).to_have_text("Polish")

    tab.command("edit your actions")
    tab.button("Remove Note").click()
    axe.assert_accessible(page)
    tab.button("Remove").click()
    tab.sees("You have none yet")


def test_conversations_are_archived_found_and_restored_and_the_palette_switches_theme_and_tenant(tab, cast, foundry):
    page = tab.page
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    foundry.script("first", says("Two pelicans were delivered."))
    tab.box.fill("first")
    tab.command("add a ticket")
    tab.sees("Ticket reference")
    axe.assert_accessible(page)
    tab.type("#AB-7\n")
    expect(tab.titles).to_have_text(["Ticket AB-7"])
    tab.box.press("Enter")
    answered(tab, "pelicans")
    tab.button("Conversation options").click()
    assert page.evaluate("getComputedStyle(menu, '::backdrop').backgroundColor") == "rgba(0, 0, 0, 0)"
    axe.assert_accessible(page)
    tab.button("Archive").click()
    expect(tab.conversations).to_have_count(0)
    tab.button("Undo").click()
    tab.sees("Conversation restored")  # the list hears of it over the socket, before it is open again
    expect(tab.titles).to_have_text(["first"])
    tab.press("Escape", "Shift+A")
    expect(tab.conversations).to_have_count(0)

    page.reload()
    tab.button("Show archived conversations").click()
    expect(tab.titles).to_have_text(["first"])
    tab.press("f")
    tab.type("walrus")
    tab.sees("Nothing found")
    tab.press("ControlOrMeta+a")
    tab.type("pelican")
    expect(page.get_by_role("option")).to_contain_text("Two pelicans were delivered.")
    expect(page.get_by_role("option").locator("mark")).to_have_text("pelicans")
    axe.assert_accessible(page)
    tab.press("ControlOrMeta+a")
    tab.type("delivered\n")
    tab.sees("Archived. A new question brings it back.")
    tab.button("Restore").click()
    tab.sees("Search still finds it")
    assert not rows(Conversation).get().archived

    tab.press("Escape", "?")
    page.get_by_label("Single keys are shortcuts").uncheck()
    tab.press("Escape", "n")
    expect(page.locator("#heading")).to_have_text("first")
    tab.command("theme dark")
    tab.command("switch zeta")
    expect(page).to_have_title("Zeta · Supportdesk")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    tab.command("48213")
    expect(tab.titles).to_have_text(["Ticket 48213"])

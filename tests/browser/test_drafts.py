"""What a member has typed is kept for them, and for nobody else."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from supportdesk.chat import conversations
from supportdesk.chat.models import Turn
from tenants.models import Membership
from tests.support.cast import rows
from tests.support.scripted_foundry import Gate, says

FILL_STORAGE = """() => {
    for (let size = 2 ** 22, n = 0; size >= 1; ) {
        try { localStorage.setItem(`f${n++}`, "x".repeat(size)); } catch { size /= 2; }
    }
}"""


def test_each_conversation_keeps_its_draft_through_switching_and_reloading(tab):
    tab.ask("topic A")
    tab.box.fill("for A")
    tab.start_conversation()
    expect(tab.box).to_have_value("")
    tab.box.fill("for a new one")
    tab.page.reload()
    expect(tab.box).to_have_value("for a new one")
    expect(tab.conversations).to_contain_text("Draft")
    tab.page.go_back()
    expect(tab.box).to_have_value("for A")


def test_a_draft_stays_with_its_tenant(tab, cast):
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    tab.box.fill("about Acme")
    expect(tab.go("/t/zeta/").box).to_be_enabled()
    expect(tab.box).to_have_value("")
    expect(tab.go("/t/acme/").box).to_have_value("about Acme")


def test_signing_out_leaves_nothing_for_the_next_person_in_any_tab_or_behind_back(tab, cast):
    tab.ask("secret question")
    tab.box.fill("secret draft")
    second = tab.another_tab()
    expect(second.box).to_have_value("secret draft")
    tab.button("Sign out").click()
    tab.sees("You are signed out")
    expect(second.page.get_by_label("Password")).to_be_visible()
    assert "secret" not in tab.stored()
    tab.sign_in(cast.colleague)
    for _ in range(3):
        tab.page.go_back()
        assert "secret" not in tab.page.content()
    tab.sees("Conversation not found")
    assert tab.page.locator("#question").input_value() == ""


def test_someone_else_signing_in_wipes_what_an_expired_sign_in_left(tab, line, cast):
    tab.ask("hello")
    line.cut()
    tab.send("secret unsent")
    tab.box.fill("secret draft")
    Session.objects.all().delete()
    line.mend()
    tab.sees("Your sign-in has ended")
    second = tab.another_tab().sign_in(cast.colleague)
    tab.sees(cast.colleague.email)
    second.ask("mine")
    assert "secret" not in tab.stored() + tab.page.content() + tab.box.input_value()
    assert [turn.text for turn in rows(Turn)] == ["hello", "mine"]


def test_a_refused_question_comes_back_as_a_draft_with_the_reason(tab, foundry, monkeypatch):
    monkeypatch.setattr("supportdesk.chat.limits.UNFINISHED_TURNS_PER_MEMBER", 1)
    foundry.script("slow", says("begun", Gate()))
    tab.send("slow")
    expect(tab.replies).to_have_text("begun")
    tab.start_conversation()
    tab.send("one too many")
    expect(tab.page.get_by_role("alert")).to_be_visible()
    expect(tab.box).to_have_value("one too many")
    expect(tab.turns).to_have_count(0)
    expect(tab.titles).to_have_text(["slow"])


def test_text_given_to_an_action_in_a_conversation_that_was_deleted_meanwhile_is_kept(tab, line, cast):
    tab.ask("doomed")
    line.cut()
    tab.box.fill("a long ticket")
    tab.press("Escape", "1")
    tab.start_conversation()
    conversations.delete(cast.agent, rows(Turn).get().conversation_id)
    line.mend()
    tab.sees("That conversation no longer exists")
    expect(tab.box).to_have_value("a long ticket")


def test_a_question_over_the_limit_is_refused_at_once_and_kept(tab):
    text = "word " * 20_000 + "!"
    tab.paste(text)
    tab.sees("The question has 100,001 characters, and the limit is 100,000")
    tab.box.press("Enter")
    tab.page.reload()
    expect(tab.box).to_have_value(text)
    assert not rows(Turn).exists()
    tab.send(text[:-2] + "🙂")  # exactly the limit, as the server counts
    expect(tab.turns).to_have_attribute("data-status", "completed")


@pytest.mark.parametrize(("width", "size"), [(99, "2,000,008"), (7, "160,008")])
def test_a_paste_that_would_freeze_the_page_is_refused_and_the_draft_kept(tab, width, size):
    tab.box.fill("my words")
    tab.paste(("x" * width + "\n") * 20_000)
    tab.sees(f"it would make {size} characters, and the limit is 100,000")
    expect(tab.box).to_have_value("my words")


def test_full_storage_is_reported_and_the_question_still_goes(tab, line):
    tab.page.evaluate(FILL_STORAGE)
    line.cut()
    tab.send("nowhere to keep this")
    tab.send("nor this")
    tab.sees("storage is full")
    assert not tab.page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    line.mend()
    expect(tab.replies).to_have_text(["Re: nowhere to keep this", "Re: nor this"])
    expect(tab.page.get_by_text("storage is full")).to_be_hidden()


@pytest.mark.parametrize("composing", [{"isComposing": True}, {"keyCode": 229}])
def test_enter_that_confirms_a_composition_does_not_send(tab, composing):
    tab.box.fill("返金")
    tab.box.dispatch_event("keydown", {"key": "Enter", **composing})
    expect(tab.box).to_have_value("返金")
    tab.box.dispatch_event("keydown", {"key": "Enter"})
    expect(tab.replies).to_have_text("Re: 返金")

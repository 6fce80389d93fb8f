"""What is masked or deleted leaves the page and the browser, and every tab hears of changes."""

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from supportdesk.chat import conversations, hand_over
from supportdesk.chat.models import Conversation
from tests.support import axe
from tests.support.browser import Tab
from tests.support.cast import rows


def test_a_card_number_is_masked_in_sight_and_a_deleted_conversation_leaves_every_tab(tab, visit, cast):
    tab.send("walrus paid with 4111 1111 1111 1111")
    tab.sees("Masked before it was stored or sent: card number")
    expect(tab.turns).to_have_attribute("data-status", "completed")
    expect(tab.questions).to_have_text("walrus paid with [card ••••1111]")
    assert "4111" not in tab.stored() + tab.page.content()

    elsewhere = visit(cast.agent)
    elsewhere.open("walrus")
    expect(elsewhere.replies).to_contain_text("walrus")
    tab.box.fill("more on the walrus")
    tab.command("Delete conversation")
    tab.sees("Delete this conversation?")
    axe.assert_accessible(tab.page)
    tab.button("Cancel").click()
    assert rows(Conversation).exists()
    tab.button("Conversation options").click()
    tab.button("Delete conversation").click()
    tab.button("Delete").click()
    tab.sees("Conversation deleted")
    elsewhere.sees("Conversation not found")
    assert not rows(Conversation).exists()
    for each in (tab, elsewhere):
        expect(each.conversations).to_have_count(0)
        assert "walrus" not in each.stored() + each.page.content() + each.page.locator("#question").input_value()


def test_an_ended_sign_in_takes_conversations_off_the_page_until_the_same_person_is_back(tab, visit, cast):
    tab.ask("walrus")
    tab.start_conversation()
    tab.ask("pelican")
    tab.command("hand over")
    note = tab.page.get_by_label("Note", exact=True)
    note.fill("half a note")
    Session.objects.all().delete()
    tab.sees("Your sign-in has ended")
    tab.press("Escape", "Escape", "ControlOrMeta+k")
    axe.assert_accessible(tab.page)
    expect(note).to_be_hidden()
    assert [word for word in ("walrus", "pelican") if word in tab.page.content()] == []

    # Someone signs in on a page that tells no other tab, such as the operator's site.
    tab.page.context.add_cookies(visit(cast.colleague).page.context.cookies())
    with tab.page.expect_response(lambda response: response.status == 401):
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(note).to_be_hidden()

    tab.page.context.clear_cookies()
    with tab.page.expect_popup() as opened:
        tab.page.get_by_role("link", name="Sign in again").click()
    Tab(opened.value, tab.url).fill_sign_in(cast.agent).page.close()
    tab.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(tab.replies).to_have_text(["Re: pelican"])
    expect(tab.titles).to_have_text(["pelican", "walrus"])
    expect(note).to_be_focused()
    expect(note).to_have_value("half a note")


def test_changes_that_no_frame_told_of_are_caught_up_with_on_reconnecting(tab, line, cast):
    renamed, archived, deleted = (conversations.start(cast.agent, title) for title in ("old name", "done", "mistake"))
    tab.go(f"/t/acme/c/{deleted.pk}/").box.fill("half a thought")
    tab.open("old name")
    tab.ask("hello")
    line.cut()
    conversations.change(cast.agent, renamed.pk, title="new name")
    conversations.change(cast.agent, archived.pk, archived=True)
    conversations.delete(cast.agent, deleted.pk)
    hand_over.hand_over(cast.colleague, conversations.start(cast.colleague, "theirs").pk, cast.agent.pk, "Yours now")
    tab.box.hover()
    line.mend()
    expect(tab.titles).to_have_text(["theirs", "new name"])
    expect(tab.page.locator("#heading")).to_have_text("new name")
    tab.page.wait_for_function("() => !JSON.stringify(localStorage).includes('half a thought')")

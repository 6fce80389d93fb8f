"""What is masked or deleted leaves the page and the browser, and every tab hears of changes."""

from playwright.sync_api import expect

from supportdesk.chat import conversations, hand_over
from supportdesk.chat.models import Conversation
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

"""Stopping, retrying, waiting, paging and scrolling."""

from django.utils import timezone
from playwright.sync_api import expect

from supportdesk.chat import conversations
from supportdesk.chat.models import Turn
from tests.support.cast import change
from tests.support.scripted_foundry import Gate, created, delta, ended, failed, says, text_item

TO_BOTTOM = "thread.scrollHeight - thread.clientHeight - thread.scrollTop"


def test_a_stopped_reply_keeps_its_text_and_folds_away_when_retried(tab, foundry):
    foundry.script("go", says("begun", Gate()), says("whole"))
    tab.send("go")
    expect(tab.replies).to_have_text("begun")
    tab.button("Stop").click()
    tab.button("Retry").dblclick()
    expect(tab.replies).to_have_text(["whole"])
    tab.page.reload()
    expect(tab.replies).to_have_text(["whole"])
    tab.button("Earlier attempt").click()
    expect(tab.replies).to_have_text(["begun", "whole"])
    expect(tab.turns.first.get_by_role("button", name="Retry")).to_have_count(0)
    assert len(foundry.calls) == 2


def test_a_failure_and_a_notice_are_shown_in_plain_words(tab, foundry):
    cut_short = [created(), delta("half"), ended("incomplete", text_item("half"))]
    foundry.script("go", [created(), delta("so"), failed("server_error")], cut_short)
    tab.send("go")
    expect(tab.turns).to_contain_text("The assistant ran into an error")
    tab.button("Retry").click()
    expect(tab.turns.last).to_contain_text("The assistant stopped before it had finished")


def test_a_waiting_member_sees_their_place_and_can_cancel(tab, visit, cast, foundry):
    change(cast.pool, max_sessions=1, turns_per_session=1)
    foundry.script("hog", says("begun", Gate()))
    colleague = visit(cast.colleague)
    colleague.send("hog")
    expect(colleague.replies).to_have_text("begun")
    tab.send("me next")
    tab.sees("Waiting for a free slot · number 1 in the queue")
    tab.button("Cancel").click()
    expect(tab.turns).to_have_attribute("data-status", "stopped")


def test_the_stream_is_followed_only_at_the_bottom(tab, foundry):
    lines = "line\n\n" * 60
    foundry.script("long", says(lines, "first", one := Gate(), lines, "second", two := Gate(), lines, "third"))
    tab.send("long")
    expect(tab.replies).to_contain_text("first")
    assert tab.page.evaluate(TO_BOTTOM) < 2
    tab.page.evaluate("thread.scrollTop = 100")
    one.set()
    expect(tab.replies).to_contain_text("second")
    assert tab.page.evaluate("thread.scrollTop") == 100
    tab.button("Latest").click()
    two.set()
    expect(tab.replies).to_contain_text("third")
    assert tab.page.evaluate(TO_BOTTOM) < 2


def test_a_long_thread_loads_in_pages_without_losing_the_readers_place(tab, cast):
    conversation = conversations.start(cast.agent, "long")
    common = {"tenant": cast.acme, "member": cast.agent, "conversation": conversation, "status": "completed"}
    Turn._base_manager.bulk_create(
        Turn(client_id=str(n), text=f"q{n}", reply=f"a{n}", ended_at=timezone.now(), **common) for n in range(70)
    )
    tab.go(f"/t/acme/c/{conversation.pk}/")
    for oldest in (40, 10):
        expect(tab.questions).to_have_text([f"q{n}" for n in range(oldest, 70)])
        tab.page.evaluate("thread.scrollTop = 0")
        expect(tab.questions.first).not_to_have_text(f"q{oldest}")
        expect(tab.page.get_by_text(f"q{oldest}", exact=True)).to_be_in_viewport()
    expect(tab.questions).to_have_count(70)
    tab.start_conversation()
    tab.open("long")
    expect(tab.questions.last).to_be_in_viewport()
    expect(tab.questions).to_have_count(30)


def test_the_list_loads_in_pages(tab, cast):
    for number in range(60):
        conversations.start(cast.agent, f"topic {number}")
    tab.page.reload()
    expect(tab.conversations).to_have_count(50)
    tab.page.locator(".sidebar-body").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(tab.titles).to_have_text([f"topic {number}" for number in reversed(range(60))])


def test_the_list_keeps_its_order_while_the_pointer_is_on_it(tab):
    tab.ask("older")
    tab.start_conversation()
    tab.ask("newer")
    tab.open("older")
    tab.ask("again")
    expect(tab.titles).to_have_text(["newer", "older"])
    tab.box.hover()
    expect(tab.titles).to_have_text(["older", "newer"])

"""The workspace stays small, and a long thread makes a reply no dearer."""

import gzip

from django.utils import timezone
from playwright.sync_api import expect

from supportdesk.chat import conversations
from supportdesk.chat.models import Turn
from tests.support.scripted_foundry import Gate, says

REPLY = "A refund takes **5 working days**.\n\n- Check it\n- Say so\n\n```draft\nHi [Name], it is on its way.\n```"
WATCH_EARLIER_TURNS = """() => {
    window.touched = 0;
    const observer = new MutationObserver((changes) => (touched += changes.length));
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    for (const turn of [...document.querySelectorAll(".turn")].slice(0, -1)) observer.observe(turn, everything);
}"""


def open_long_thread(tab, member, length=500):
    conversation = conversations.start(member, "long")
    common = {"tenant": member.tenant, "member": member, "conversation": conversation, "ended_at": timezone.now()}
    Turn._base_manager.bulk_create(
        Turn(client_id=str(n), text=f"question {n}", reply=REPLY, status="completed", **common) for n in range(length)
    )
    tab.go(f"/t/acme/c/{conversation.pk}/")
    tab.page.wait_for_function(
        f"() => (thread.scrollTop = 0, document.querySelectorAll('.turn').length === {length})", timeout=60_000
    )


def test_the_workspace_is_under_150_kb_compressed(tab):
    responses, page = [], tab.page.context.new_page()
    page.on("response", lambda response: responses.append(response))
    page.goto(tab.page.url, wait_until="networkidle")
    assert any(response.url.endswith("/palette.js") for response in responses)
    assert sum(len(gzip.compress(response.body())) for response in responses) < 150_000


def test_streaming_into_500_turns_touches_no_other_turn_and_loses_no_key_nor_the_readers_place(tab, cast, foundry):
    open_long_thread(tab, cast.agent)
    foundry.script("more", says("begun ", gate := Gate(), *["word ", 0.02] * 80, "ended"))
    box, last = tab.page.locator("#question"), tab.turns.last
    box.fill("more")
    tab.press("Enter")
    expect(last).to_contain_text("begun")
    tab.page.evaluate(WATCH_EARLIER_TURNS)
    tab.page.evaluate("thread.scrollTop = 5000")
    gate.set()
    tab.page.keyboard.type(typed := "typed while the reply streams", delay=30)
    expect(last).to_have_attribute("data-status", "completed")
    expect(box).to_have_value(typed)
    assert tab.page.evaluate("[touched, thread.scrollTop]") == [0, 5000]

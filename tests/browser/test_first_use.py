"""From the front door to an answer."""

import re

from playwright.sync_api import expect

from supportdesk.pools.models import PooledSession
from tenants.invitations import invite
from tests.support import axe
from tests.support.cast import add_member, rows


def test_the_demo_goes_from_the_picker_to_a_streamed_answer(installation, browsers):
    tab = browsers.open(installation.serve("demo").url)
    frames = []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    tab.go("/").sees("all made up")
    axe.assert_accessible(tab.page)
    tab.page.get_by_role("button", name="ana@acme.example").click()
    tab.sees("/forget")
    tab.button("How long does a refund take?").click()
    tab.button("Send").click()
    expect(tab.turns).to_have_attribute("data-status", "completed", timeout=60_000)
    expect(tab.replies).to_contain_text("5 working days")
    assert sum('"type":"delta"' in frame for frame in frames) > 1
    expect(tab.page).to_have_url(re.compile(r"/t/acme/c/\d+/$"))
    expect(tab.page).to_have_title("Acme Outdoor · Supportdesk")


def test_two_members_share_a_session_and_see_only_their_own_replies_and_notes(local_foundry, visit, cast):
    ana, ben = visit(cast.agent), visit(cast.colleague)
    ana.ask("/note walrus")
    ben.ask("/note pelican")
    expect(ana.ask("/notes")).to_contain_text("walrus")
    expect(ben.ask("/notes")).to_contain_text("pelican")
    assert rows(PooledSession).count() == 1
    assert "pelican" not in ana.page.content()
    assert "walrus" not in ben.page.content()
    ben.page.goto(ana.page.url)
    ben.sees("Conversation not found")
    assert "walrus" not in ben.page.content()


def test_an_invited_person_sets_a_password_and_asks(desk, cast, browsers):
    link = invite(add_member(cast.acme, "new", claimed=False))
    tab = browsers.open(desk.url).go(link[link.index("/invite/") :])
    tab.page.get_by_label("Choose a password").fill("plum gravel lantern")
    tab.page.get_by_label("Type it again").fill("plum gravel lantern")
    tab.button("Set password and join").click()
    expect(tab.ask("hello")).to_have_text("Re: hello")


def test_a_phone_shows_the_tenant_and_reaches_the_list_without_sideways_scrolling(visit, cast):
    tab = visit(cast.agent, viewport={"width": 360, "height": 640})
    tab.ask("w" * 300)
    expect(tab.page.locator(".topbar-tenant")).to_be_in_viewport(ratio=1)
    assert tab.page.evaluate("[document.body.scrollWidth, thread.scrollWidth]") == [360, 360]
    tab.start_conversation()
    tab.button("Menu").click()
    tab.open("www")
    expect(tab.replies).to_contain_text("Re: www")
    expect(tab.conversations).to_be_hidden()

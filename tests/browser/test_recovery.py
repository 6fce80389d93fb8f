"""Reloads, dead networks, second tabs and ended sign-ins lose nothing and repeat nothing."""

import json

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from supportdesk.chat.models import Conversation, Turn
from tests.support.cast import rows
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


def numbers(first, last):
    return [f"{number} " for number in range(first, last + 1)]


def asked():
    return [turn.text for turn in rows(Turn)]


def test_a_reload_mid_reply_shows_every_word_once(tab, foundry):
    slowly = [step for word in numbers(201, 400) for step in (word, 0.01)]
    foundry.script("count", says(*numbers(1, 200), first := Gate(), *slowly, second := Gate(), *numbers(401, 500)))
    tab.send("count")
    expect(tab.replies).to_have_text("".join(numbers(1, 200)))
    tab.page.reload()
    expect(tab.replies).to_have_text("".join(numbers(1, 200)))
    first.set()
    tab.page.reload()
    expect(tab.replies).to_have_text("".join(numbers(1, 400)))
    second.set()
    expect(tab.replies).to_have_text("".join(numbers(1, 500)))
    assert len(foundry.calls) == 1


def test_what_ended_or_was_asked_while_offline_appears_on_return(tab, line, visit, cast, foundry):
    foundry.script("slow", says("begun ", gate := Gate(), "and ended"))
    tab.ask("earlier")
    tab.start_conversation()
    tab.send("slow")
    expect(tab.replies).to_have_text("begun")
    line.cut()
    tab.sees("Reconnecting")
    gate.set()
    elsewhere = visit(cast.agent)
    elsewhere.ask("brand new")
    elsewhere.open("earlier")
    elsewhere.ask("follow-up")
    line.mend()
    expect(tab.replies).to_have_text("begun and ended")
    expect(tab.titles).to_have_text(["earlier", "brand new", "slow"])
    tab.open("earlier")
    expect(tab.replies).to_have_text(["Re: earlier", "Re: follow-up"])


@pytest.mark.parametrize("was_idle", [False, True])
def test_a_socket_that_died_silently_is_noticed_and_replaced(tab, line, was_idle):
    tab.ask("before")
    if was_idle:
        tab.page.wait_for_timeout(7000)  # past the first ping, after which the next is minutes away
    line.discards_up = line.discards_down = True
    tab.send("into the void")
    tab.sees("Reconnecting", seconds=30)
    line.mend()
    expect(tab.replies).to_have_text(["Re: before", "Re: into the void"], timeout=40_000)
    expect(tab.page.get_by_text("Reconnecting")).to_be_hidden()
    assert asked() == ["before", "into the void"]


def test_starting_to_type_finds_a_dead_socket_before_anything_is_sent(tab, line):
    tab.page.clock.install()
    tab.page.reload()
    tab.ask("before")
    with tab.page.expect_websocket(timeout=60_000):
        tab.page.clock.run_for(5000)  # the first ping, after which the next is minutes away
        tab.page.wait_for_timeout(500)
        line.discards_down = True
        tab.page.clock.run_for(20_000)
        tab.box.press("a")
        tab.page.clock.run_for(6000)
    assert asked() == ["before"]


def test_a_tab_in_the_background_catches_up_when_it_is_shown(tab, line, desk, cast):
    def become(hidden):
        tab.page.evaluate(
            """(value) => {
              Object.defineProperty(document, "hidden", { value, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    tab.ask("before")
    become(hidden=True)
    line.cut()
    desk.socket(cast.agent).ask("meanwhile")
    with tab.page.expect_response(lambda response: "news=true" in response.url, timeout=30_000):
        line.mend()
    expect(tab.titles).to_have_text(["before"])
    become(hidden=False)
    expect(tab.titles).to_have_text(["meanwhile", "before"])


def test_questions_in_a_new_conversation_whose_acknowledgement_was_lost_stay_together_and_in_order(tab, line):
    tab.ask("warm up")
    tab.start_conversation()
    line.discards_down = True
    for text in ("one", "two", "three"):
        tab.send(text)
    tab.box.fill("half a thought")
    eventually(lambda: "one" in asked())
    line.cut()
    line.mend()
    tab.page.reload()
    expect(tab.replies).to_have_text(["Re: one", "Re: two", "Re: three"])
    expect(tab.box).to_have_value("half a thought")
    assert asked() == ["warm up", "one", "two", "three"]
    assert rows(Conversation).count() == 2


def test_a_late_question_lands_in_the_conversation_where_it_was_asked(tab, line):
    tab.ask("topic B")
    tab.start_conversation()
    tab.ask("topic A")
    line.cut()
    tab.send("meant for A")
    tab.open("topic B")
    line.mend()
    expect(tab.conversations.filter(has_text="topic A")).to_contain_text("Ready")
    expect(tab.page).to_have_title("(1) Acme · Supportdesk")
    expect(tab.questions).to_have_text(["topic B"])
    tab.open("topic A")
    expect(tab.replies).to_have_text(["Re: topic A", "Re: meant for A"])


def test_two_tabs_send_a_waiting_question_once(tab, line):
    tab.ask("first")
    second = tab.another_tab()
    expect(second.replies).to_have_text(["Re: first"])
    line.cut()
    tab.send("from one")
    expect(second.questions).to_have_text(["first", "from one"])
    second.send("from two")
    line.mend()
    for each in (tab, second):
        expect(each.replies).to_have_text(["Re: first", "Re: from one", "Re: from two"])
    assert asked() == ["first", "from one", "from two"]


def test_an_expired_sign_in_hides_and_keeps_the_draft_and_the_unsent_question(tab, line, cast):
    tab.ask("morning")
    line.cut()
    tab.send("after lunch")
    tab.box.fill("still typing")
    Session.objects.all().delete()
    line.mend()
    tab.sees("Your sign-in has ended")
    assert "lunch" not in tab.page.inner_text("body")
    expect(tab.page.locator("#question")).to_be_hidden()
    tab.page.get_by_role("link", name="Sign in again").click()
    tab.fill_sign_in(cast.agent)
    expect(tab.replies).to_have_text(["Re: morning", "Re: after lunch"])
    expect(tab.box).to_have_value("still typing")


def test_lost_repeated_and_stale_frames_leave_the_reply_right(tab, foundry):
    states = []

    def garble(frame, page):
        if frame["type"] == "turn":
            states.append(frame)
            return states[::-1]
        return [] if frame.get("text") == "b " else [frame, frame]

    tab.tamper(to_page=garble)
    foundry.script("spell", says("a ", 0.3, "b ", 0.3, "c ", gate := Gate(), "d"))
    tab.send("spell")
    expect(tab.replies).to_have_text("a b c")
    gate.set()
    expect(tab.turns).to_have_attribute("data-status", "completed")
    expect(tab.replies).to_have_text("a b c d")


def test_a_busy_desk_gets_the_same_question_again_and_the_next_does_not_overtake_it(tab):
    sent = []

    def refuse_the_first(frame, page):
        if frame["type"] == "send":
            sent.append(frame["client_id"])
            if len(sent) == 1:
                page.send(json.dumps({"type": "error", "client_id": sent[0], "code": "unavailable", "message": ""}))
                return []
        return [frame]

    tab.tamper(to_desk=refuse_the_first)
    tab.send("one")
    tab.send("two")
    expect(tab.replies).to_have_text(["Re: one", "Re: two"])
    assert sent[0] == sent[1] != sent[2]


def test_stop_pressed_while_offline_takes_effect_on_return(tab, line, foundry):
    foundry.script("endless", says("begun", Gate()))
    tab.send("endless")
    expect(tab.replies).to_have_text("begun")
    line.cut()
    tab.button("Stop").click()
    line.mend()
    expect(tab.turns).to_have_attribute("data-status", "stopped")


def test_a_tab_too_many_says_so_and_connects_when_another_closes(tab, monkeypatch):
    monkeypatch.setattr("supportdesk.realtime.consumer.SOCKETS_PER_MEMBER", 1)
    tab.ask("first")
    second = tab.another_tab()
    second.sees("Too many tabs")
    tab.page.close()
    expect(second.ask("second")).to_have_text("Re: second")

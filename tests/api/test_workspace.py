"""Tickets, search, actions, hand-over, ratings and export."""

import pytest
from django.test import Client
from django.urls import reverse

from supportdesk.chat.models import Conversation, Review, SavedPrompt, SearchWords
from tests.support.cast import change, rows
from tests.support.scripted_foundry import Gate, Refusal, says
from tests.support.services import eventually

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")


@pytest.fixture
def ana(desk, cast):
    return desk.socket(cast.agent)


@pytest.fixture
def api(desk, cast):
    return desk.api(cast.agent)


def browser_of(member):
    browser = Client()
    browser.force_login(member.user, "tenants.backends.PasswordBackend")
    return browser


def page(name, *args):
    return reverse(name, args=["acme", *args])


def found(api, **query):
    return [each["id"] for each in api.get("/conversations", params=query).json()["results"]]


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def test_a_deep_link_opens_each_members_own_conversation_for_a_ticket(cast, api):
    admin = browser_of(cast.admin)
    for bad in ("javascript:{ticket}", "https://desk.example/tickets", "https://{ticket}.example/"):
        assert admin.post(page("helpdesk"), {"pattern": bad}).status_code == 200
    assert admin.post(page("helpdesk"), {"pattern": "https://desk.example/t/{ticket}?x=1"}).status_code == 302
    first, again = (browser_of(cast.agent).get(page("ticket", ref)).url for ref in ("A/1 &2", "#A/1 &2/"))
    assert first == again != browser_of(cast.colleague).get(page("ticket", "A/1 &2")).url
    (listed,) = api.get("/conversations").json()["results"]
    assert (listed["ticket"], listed["ticket_url"]) == ("A/1 &2", "https://desk.example/t/A%2F1%20%262?x=1")
    assert admin.get(page("ticket", "x" * 101)).status_code == 404


def test_search_finds_ones_own_words_in_any_form_and_forgets_deleted_ones(desk, cast, foundry, ana, api):
    foundry.script("second", says("La devolución de MUÑOZ was refunded by FlexPay™Plus. 返品の手続き"))
    one, other = ana.ask("first")["conversation"], ana.ask("100% other")["conversation"]
    ana.ask("second", one)
    desk.socket(cast.colleague).ask("refund")
    api.patch(f"/conversations/{one}", json={"ticket": "ZD-48213", "archived": True})
    for query in ("refunds", "munoz devoluciones", "48213", "zd-482 refu", "手続", "flexpay plus"):
        assert found(api, q=query) == [one], query
    assert (found(api, q="%"), found(api, q="_"), found(api, q="refund other")) == ([other], [], [])
    assert (found(api), found(api, archived=True)) == ([other], [one])
    api.delete(f"/conversations/{one}")
    assert not rows(SearchWords, body__contains="munoz").exists()


def test_search_shows_where_it_found_a_word_that_the_title_lacks(desk, cast, foundry, ana, api):
    def snippets(query, client=api):
        results = client.get("/conversations", params={"q": query}).json()["results"]
        return [each["snippet"] and "{before}<{word}>{after}".format(**each["snippet"]) for each in results]

    foundry.script("Tent", says("Prefunded."))
    foundry.script("More", says("# Policy\n\n- It was **refunded** [1] to MUÑOZ"))
    conversation = ana.ask("Tent")["conversation"]
    ana.ask("More", conversation)
    foundry.default = lambda call: says("Done")
    ana.ask("Cafe\u0301s, Straße, ВОЗВРАТ, 返品の手続き, 환불은", conversation, action="summarise")
    ana.ask(f"{'far ' * 500}short {'away ' * 500}", conversation)
    assert snippets("tent refunds") == ["More Policy It was <refunded> to MUÑOZ"]
    assert snippets("short") == [f"…{'far ' * 5}<short>{' away' * 24}…"]  # not in the action's own prompt
    spellings = {
        "munoz": "MUÑOZ",
        "café": "Cafe",
        "straße": "Straße",
        "возврат": "ВОЗВРАТ",
        "手続": "手続",
        "환불": "환불",
    }
    for query, word in spellings.items():
        assert f"<{word}" in snippets(query)[0], query
    odd = f"{'e' * 150} ½ ﷺ (a|b]\\"
    ana.ask(odd, conversation)
    assert [f"<{word[:60]}>" in snippets(word)[0] for word in odd.split()[:3]] == [True] * 3
    assert snippets(odd) != [None]
    assert snippets("tents") == snippets("") == [None]
    api.post(f"/conversations/{conversation}/hand-over", json={"to": cast.colleague.pk, "note": "Promised a call"})
    assert snippets("promise", desk.api(cast.colleague)) == ["<Promised> a call"]


def test_a_hand_over_and_a_resolved_review_are_news_until_their_member_has_seen_them(desk, cast, ana, api):
    def news(client):
        return [each["news"] for each in client.get("/conversations", params={"news": True}).json()["results"]]

    turn, colleague, admin = ana.ask("Do we sell kayaks?"), desk.api(cast.colleague), browser_of(cast.admin)
    api.post(f"/turns/{turn['id']}/review")
    api.post(f"/conversations/{turn['conversation']}/hand-over", json={"to": cast.colleague.pk})
    assert (news(api), news(colleague)) == ([], ["received"])
    for button, expected in (("resolve", ["resolved"]), ("reopen", []), ("resolve", ["resolved"])):
        admin.post(page("review", rows(Review).get().pk), {button: ""})
        assert news(api) == expected
    api.post(f"/turns/{ana.ask('And paddles?', turn['conversation'])['id']}/review")
    for button in ("resolve", "reopen"):
        admin.post(page("review", rows(Review).last().pk), {button: ""})
    assert news(api) == ["resolved"]  # the first still is
    path = f"/conversations/{turn['conversation']}"
    assert api.patch(path, json={"title": "Kayaks"}).json()["news"] == "resolved"
    assert api.patch(path, json={"seen": True}).json()["news"] is None
    assert (news(api), news(colleague)) == ([], ["received"])


def test_other_tabs_hear_of_a_new_name_and_a_new_question_unarchives(ana, api):
    conversation = ana.ask("hello")["conversation"]
    changed = api.patch(f"/conversations/{conversation}", json={"title": " Lost\nparcel ", "archived": True}).json()
    assert changed["title"] == "Lost parcel"
    assert eventually(lambda: ana.frames_of("conversation"))[0]["conversation"] == changed
    ana.ask("more", conversation)
    assert found(api) == found(api, q="parcels") == [conversation]


def test_an_automatic_title_follows_edits_of_the_only_question(ana, api):
    def edit(turn, text):
        return ana.ask(text, turn["conversation"], replaces=turn["id"])

    only, renamed = ana.ask("", action="summarise"), ana.ask("first")
    api.patch(f"/conversations/{renamed['conversation']}", json={"title": "Chosen"})
    edit(renamed, "second")
    edit(edit(only, "Tnet"), "Tent")
    edit(ana.ask("Tent", only["conversation"]), "a follow-up")
    assert [each.title for each in rows(Conversation).order_by("pk")] == ["Tent", "Chosen"]


def test_an_action_sends_its_prompt_shows_its_name_and_survives_a_retry(foundry, ana):
    foundry.default = lambda call: Refusal(500, "server_error") if len(foundry.calls) == 1 else says("Short.")
    turn = ana.ask("Card 4111 1111 1111 1111 failed", action="summarise")
    shown = {"name": "Summarise", "text": "Card [card ••••1111] failed"}
    assert (turn["action"], rows(Conversation).get().title) == (shown, shown["text"])
    assert foundry.calls[0].question.startswith("Summarise the text below")
    assert foundry.calls[0].question.endswith(f"\n\n{shown['text']}")
    assert ana.ask(turn["text"], turn["conversation"], replaces=turn["id"])["action"] == shown
    assert ana.refusal(ana.send("x", action="nothing"))["code"] == "unknown_action"
    assert ana.refusal(ana.send("x", 999_999, action="summarise"))["code"] == "not_found"


def test_admins_shape_the_tenants_actions_and_members_only_their_own(desk, cast, foundry, ana, api):
    def names(member):
        return [each["name"] for each in desk.api(member).get("/actions").json()["results"]]

    admin, usual = browser_of(cast.admin), names(cast.agent)
    own = api.post("/actions", json={"name": "Haiku", "text": "As a haiku."}).json()
    admin.post(page("action-edit", "shorter"), {"name": "Terse", "text": "Be terse."})
    admin.post(page("action-edit", "translate"), {"name": "Translate", "text": "x", "hidden": "on"})
    admin.post(page("action-new"), {"name": "Escalate", "text": "Escalate it."})
    shared = ["Summarise", "Draft a reply", "Terse", "Friendlier", "Wrap-up note", "Escalate"]
    assert (names(cast.agent), names(cast.colleague), names(cast.outsider)) == ([*shared, "Haiku"], shared, usual)
    assert "Haiku" not in admin.get(page("actions")).text
    assert admin.get(page("action-edit", own["id"])).status_code == 404
    ana.ask("", action=own["id"])
    assert foundry.calls[-1].question == "As a haiku."
    edit = {"name": "Mine", "text": "now"}
    assert refusal(api.put("/actions/shorter", json=edit)) == (404, "unknown_action")
    assert desk.api(cast.colleague).put(f"/actions/{own['id']}", json=edit).status_code == 404
    assert api.post("/actions", json={"name": "", "text": "x"}).status_code == 400
    assert api.delete(f"/actions/{own['id']}").status_code == 204
    admin.post(page("action-remove", "shorter"))
    assert names(cast.agent) == [name.replace("Terse", "Shorter") for name in shared]


def test_a_colleague_carries_on_from_the_transcript_without_the_shift_notes(desk, cast, foundry, ana, api):
    conversation = ana.ask("/note my own business")["conversation"]
    ana.ask("The tent leaks", conversation)
    bob = desk.socket(cast.colleague)
    assert [each["email"] for each in api.get("/colleagues?q=COLL").json()["results"]] == [cast.colleague.email]
    details = {"to": cast.colleague.pk, "note": "Promised a call; card 4111111111111111"}
    mine = api.post(f"/conversations/{conversation}/hand-over", json=details).json()
    assert (mine["archived"], mine["handed_to"]) == (True, cast.colleague.email)
    assert api.post(f"/conversations/{conversation}/hand-over", json=details).status_code == 409

    theirs = eventually(lambda: bob.frames_of("conversation"))[0]["conversation"]
    assert theirs["handed_over"] == {"from": cast.agent.email, "note": "Promised a call; card [card ••••1111]"}
    assert "own business" not in desk.api(cast.colleague).get(f"/conversations/{theirs['id']}").text
    assert found(desk.api(cast.colleague), q="leaking promised") == [theirs["id"]]
    bob.ask("What next?", theirs["id"])
    call = foundry.calls[-1]
    assert (call.identity, call.previous) == (cast.colleague.identity, None)
    assert call.items == [("user", "The tent leaks"), ("assistant", "Re: The tent leaks"), ("user", "What next?")]
    assert api.get(f"/conversations/{theirs['id']}").status_code == 404


def test_a_hand_over_needs_a_finished_reply_and_an_active_colleague_in_the_tenant(cast, foundry, ana, api):
    foundry.script("slow", says("…", gate := Gate()))
    turn = ana.streaming(ana.send("slow"))
    path = f"/conversations/{turn['conversation']}/hand-over"
    assert api.post(path, json={"to": cast.admin.pk}).status_code == 409
    gate.set()
    ana.ended(turn["client_id"])
    change(cast.colleague, active=False)
    for nobody in (cast.outsider, cast.colleague, cast.agent):
        assert refusal(api.post(path, json={"to": nobody.pk})) == (404, "unknown_colleague")
    assert rows(Conversation).count() == 1


def test_a_thumbs_down_shares_one_turn_without_its_author_until_it_is_taken_back(cast, ana, api):
    good = ana.ask("a private question")
    bad = ana.ask("a shared question", good["conversation"])
    for turn, rating in ((good, "down"), (good, "up"), (good, "up"), (bad, "down")):
        api.put(f"/turns/{turn['id']}/rating", json={"rating": rating, "reason": "<b>outdated</b>"})
    admin, review = browser_of(cast.admin), rows(Review).get()
    listed, shown = admin.get(page("reviews")), admin.get(page("review", review.pk)).text
    assert (listed.context["quality"].up, listed.context["quality"].down) == (1, 1)
    assert "Re: a shared question" in shown
    assert [word for word in ("private question", cast.agent.email, "<b>outdated") if word in listed.text + shown] == []
    assert browser_of(cast.outsider).get(reverse("review", args=["zeta", review.pk])).status_code == 404

    admin.post(page("review", review.pk), {"resolve": ""})
    assert ana.when(bad["client_id"], lambda turn: turn["review"] == "resolved")
    assert api.put(f"/turns/{bad['id']}/rating", json={"rating": None}).json()["review"] is None
    assert admin.get(page("review", review.pk)).status_code == 404


def test_reporting_a_missing_article_shares_the_question_and_not_the_reply(cast, foundry, ana, api):
    foundry.script("Do we sell kayaks?", says("kumquat"))
    turn = ana.ask("Do we sell kayaks?")
    assert api.post(f"/turns/{turn['id']}/review").json()["review"] == "open"
    shown = browser_of(cast.admin).get(page("review", rows(Review).get().pk)).text
    assert ("Do we sell kayaks?" in shown, "kumquat" in shown) == (True, False)
    api.delete(f"/conversations/{turn['conversation']}")
    assert not rows(Review).exists()


def test_an_export_keeps_a_question_as_text(foundry, ana, api):
    question = 'Why "```" and <b>?\r\nX: y'
    foundry.script(question, says("**Because.**"))
    exported = api.get(f"/conversations/{ana.ask(question)['conversation']}/export")
    assert exported.headers["content-disposition"] == 'attachment; filename="why-and-b-x-y.md"'
    assert f"````text\n{question}\n````\n\n## Reply\n\n**Because.**\n" in exported.text


def test_a_built_in_action_that_was_saved_unchanged_stays_in_each_members_language(cast, api):
    usual = api.get("/actions").json()["results"][0]
    browser_of(cast.admin).post(page("action-edit", usual["id"]), {"name": usual["name"], "text": usual["text"]})
    assert rows(SavedPrompt).count() == 1
    assert api.get("/actions").json()["results"][0] == usual
    assert api.get("/actions", headers={"Accept-Language": "es"}).json()["results"][0]["text"] != usual["text"]

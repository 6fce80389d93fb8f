import pytest
from django.test import Client
from django.utils import timezone

from supportdesk.chat.models import Conversation, Turn
from tests.support.clients import api_client
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


def pages(api, path, key):
    page = api.get(path).json()
    yield page[key]
    while page["before"]:
        page = api.get(path, params={"before": page["before"]}).json()
        yield page[key]


def test_a_program_asks_and_follows_the_reply_by_polling(desk, cast, foundry):
    foundry.script("Where is order 7?", says("On its ", gate := Gate(), "way"))
    api = desk.api(cast.agent)
    made = api.post("/conversations")
    path = f"/conversations/{made.json()['id']}"
    asked = api.post(f"{path}/turns", json={"client_id": "1", "text": "Where is order 7?"})
    assert (made.status_code, asked.status_code) == (201, 202)
    eventually(lambda: api.get(f"/turns/{asked.json()['id']}").json()["reply"] == "On its ")
    gate.set()
    thread = eventually(lambda: (found := api.get(path).json())["turns"][0]["status"] == "completed" and found)
    assert (thread["title"], thread["turns"][0]["reply"]) == ("Where is order 7?", "On its way")
    assert [each["id"] for each in api.get("/conversations?q=ORDER").json()["results"]] == [thread["id"]]
    assert api.get("/conversations?q=refund").json()["results"] == []


@pytest.mark.parametrize("who", ["colleague", "admin", "outsider"])
def test_what_is_anothers_looks_the_same_as_what_is_missing(desk, cast, who):
    turn = desk.socket(cast.agent).ask("private")
    api = desk.api(getattr(cast, who))
    for conversation, turn_id in ((turn["conversation"], turn["id"]), (999_999, 999_999), (10**30, 10**30)):
        answers = [
            api.get(f"/conversations/{conversation}"),
            api.post(f"/conversations/{conversation}/turns", json={"client_id": "1", "text": "x"}),
            api.get(f"/turns/{turn_id}"),
            api.post(f"/turns/{turn_id}/stop"),
        ]
        assert [code_of(answer) for answer in answers] == [(404, "not_found")] * 4
    assert api.get("/conversations").json()["results"] == []


def test_a_bad_token_gets_401(desk):
    with api_client(desk.url, "wrong") as api:
        assert code_of(api.get("/conversations")) == code_of(api.post("/conversations")) == (401, "unauthorized")


def test_a_page_needs_its_csrf_token_and_acts_only_as_the_member_it_was_opened_for(cast):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(cast.agent.user, "tenants.backends.PasswordBackend")
    browser.cookies["csrftoken"] = token = "t" * 32
    page = {"X-Tenant": "acme", "X-Member": str(cast.agent.pk), "X-CSRFToken": token}

    def status(**changes):
        return browser.post("/api/v1/conversations", "", "application/json", headers=page | changes).status_code

    assert status() == 201
    assert status(**{"X-CSRFToken": "u" * 32}) == 403
    assert status(**{"X-Tenant": "zeta"}) == status(**{"X-Member": str(cast.colleague.pk)}) == 401


def test_bad_requests_are_named(desk, cast):
    api = desk.api(cast.agent)
    turns = f"/conversations/{api.post('/conversations').json()['id']}/turns"
    assert code_of(api.post(turns, content="{")) == (400, "invalid")
    assert "client_id" in api.post(turns, json={"text": "x"}).json()["error"]["message"]
    assert code_of(api.post(turns, json={"client_id": "1", "text": "x" * 100_001})) == (413, "too_long")
    assert code_of(api.get("/conversations?before=x")) == (400, "invalid")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused_by_the_server(desk, cast, chunked):
    body = b"x" * (2 * 2**20 + 1)
    api = desk.api(cast.agent)
    assert code_of(api.post("/conversations", content=iter([body]) if chunked else body)) == (413, "too_large")
    assert api.get("/conversations").status_code == 200


def test_pages_cover_every_conversation_and_turn_once_even_when_times_tie(desk, cast):
    owner, now = {"tenant": cast.acme, "member": cast.agent}, timezone.now()
    made = Conversation.objects.bulk_create(Conversation(**owner, asked_at=now) for _ in range(120))
    done = {"conversation": made[0], "status": "completed", "ended_at": now}
    Turn.objects.bulk_create(Turn(**owner, **done, client_id=str(number), text=str(number)) for number in range(70))
    api = desk.api(cast.agent)
    listed = list(pages(api, "/conversations", "results"))
    assert [len(page) for page in listed] == [50, 50, 20]
    assert [each["id"] for page in listed for each in page] == [each.pk for each in reversed(made)]
    thread = list(pages(api, f"/conversations/{made[0].pk}", "turns"))
    assert [turn["text"] for page in reversed(thread) for turn in page] == [str(number) for number in range(70)]

"""Who may use each page, API call, probe and socket frame. Most rows are in tests/support/routes.py."""

import itertools
import typing

import httpx2
import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from websockets.exceptions import InvalidStatus

from supportdesk import asgi
from supportdesk.pools.models import Grant
from supportdesk.realtime.frames import Frame
from tenants.access import issue_token
from tenants.models import User
from tests.support.cast import rows
from tests.support.clients import SocketClient
from tests.support.identity_provider import IdentityProvider
from tests.support.people import admin_url, signed_in
from tests.support.routes import (
    CALLS,
    OPERATORS,
    PAGES,
    PEOPLE,
    PRIVATE,
    SIGN_IN,
    THROUGH,
    address,
    call,
    furnish,
    operations,
    routes,
    stored,
    tenant_pages,
)
from tests.support.services import eventually

# The field that names one of the agent's things, that thing, and the kind of frame that answers its owner.
FRAMES = {
    "ping": (None, None, "pong"),
    "sync": ("turn", "turn", "turn"),
    "stop": ("turn", "turn", None),
    "send": ("conversation", "conversation", "turn"),
}
PROBES = {"/healthz": 200, "/metrics": 401}  # for everyone: only its own token opens the metrics
# Ours come first at these addresses, and have rows among the pages.
SHADOWED = {"admin:login", "admin:logout", "admin:password_change"}


@pytest.fixture
def acme(desk, cast, no_follow_up_pause, settings, monkeypatch, tmp_path):
    with IdentityProvider(tmp_path) as microsoft:
        microsoft.serve(settings, monkeypatch)
        yield furnish(desk, cast.agent, cast.pool)
        eventually(lambda: not rows(Grant, examining_since__isnull=False).exists(), 60)


@pytest.fixture
def zeta(desk, cast, acme):
    return furnish(desk, cast.outsider, cast.zeta_pool)


@pytest.fixture
def browser(cast):
    members = {name: signed_in(getattr(cast, name).user) for name in PEOPLE[2:]}
    return {"anonymous": Client(), "operator": signed_in(User.objects.create_superuser("operator")), **members}


def outcome(response):
    if response.status_code == 302 and response.url.startswith((reverse("sign-in"), reverse("operator-sign-in"))):
        return SIGN_IN
    return THROUGH if response.status_code < 400 else response.status_code


def text_of(response):
    return b"".join(response).decode()


def visit(client, path, method):
    """A post carries what the import's calls need. Every other page ignores it, and shows its form's complaints."""
    if method == "GET":
        return client.get(path)
    return client.post(path, {name: SimpleUploadedFile(name, b"[]") for name in ("list", "contents")})


def test_every_route_call_probe_and_frame_has_a_row():
    of_the_admin_site = {route.name for route in routes() if route.name.startswith("admin:")}  # they share one row
    assert {route.name for route in routes()} - of_the_admin_site == {*PAGES, *CALLS}
    assert set(operations()) == set(CALLS)
    assert set(asgi.probes) == set(PROBES)
    kinds = [frame.model_fields["type"].annotation for frame in typing.get_args(Frame)]
    assert {typing.get_args(kind)[0] for kind in kinds} == set(FRAMES)


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_each_page_admits_whom_its_row_says_and_a_refusal_changes_nothing(acme, browser):
    wrong, reached, before = [], set(), stored()
    visits = [(method, name, person) for method in ("GET", "POST") for name in PAGES for person in PEOPLE]
    for allowed in (False, True):
        for method, name, person in visits:
            if ((expected := PAGES[name].who[person]) == THROUGH) != allowed:
                continue
            response = visit(browser[person], address(name, acme), method)
            if response.status_code == 405:
                continue
            reached.add((name, person))
            if outcome(response) != expected:
                wrong.append(f"{method} {name}: {person} {outcome(response)}, not {expected}")
            if person != "agent" and PRIVATE in text_of(response):
                wrong.append(f"{method} {name}: {person} reads the agent's words")
            if name in tenant_pages() and "no-store" not in response["Cache-Control"]:
                wrong.append(f"{method} {name}: a shared browser may keep it")
        assert allowed or stored() == before
    assert wrong == []
    assert reached == {(name, person) for _, name, person in visits}


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_under_ones_own_slug_another_tenants_things_are_neither_found_nor_shown(acme, zeta, browser):
    outsider, before, wrong = browser["outsider"], stored(), []
    names = sorted(tenant_pages() - {"conversation", "ticket"})  # those two take any number
    for name in names:
        for thing in PAGES[name].things:
            path = address(name, zeta, "zeta", **{thing: getattr(acme, thing)})
            if (found := {visit(outsider, path, method).status_code for method in ("GET", "POST")}) - {405} != {404}:
                wrong.append(f"{name} with Acme's {thing}: {found}")
        if (
            "acme"
            in text_of(outsider.get(address(name, zeta, "zeta"))).replace("https://acme.example/tickets/{", "").lower()
        ):
            wrong.append(f"{name} speaks of Acme")
    member = {"email": "new@zeta.example", "role": "agent", "team": acme.team}
    for name in ("member", "member-new"):
        assert "team" in outsider.post(address(name, zeta, "zeta"), member).context["form"].errors
    assert (
        "default" in outsider.post(address("pool-routes", zeta, "zeta"), {"default": acme.pool}).context["form"].errors
    )
    assert (wrong, stored()) == ([], before)


@pytest.mark.parametrize("by", ["token", "cookie"])
def test_each_call_admits_whom_its_row_says_and_a_refusal_changes_nothing(cast, acme, browser, by):
    def credentials(person):
        member = getattr(cast, person, None)
        if by == "cookie":
            return {"X-Tenant": member.tenant.slug if member else "acme"}
        return {"Authorization": f"Bearer {issue_token(member) if member else 'sdesk_unknown'}"}

    headers = {person: credentials(person) for person in PEOPLE}
    wrong, before = [], stored()
    for allowed in (False, True):
        for person in PEOPLE:  # the agent is last, so that nothing has been handed to the others
            client = browser[person] if by == "cookie" else Client()
            for name, (who, thing, body) in CALLS.items():
                if (who[person] == THROUGH) != allowed:
                    continue
                to = {"to": (cast.admin if person == "colleague" else cast.colleague).pk} if "hand" in name else {}
                response = call(client, name, vars(acme).get(thing), body and body | to, headers[person])
                if outcome(response) != who[person] or (person != "agent" and PRIVATE in response.text):
                    wrong.append(f"{name}: {person} {outcome(response)} {response.text[:80]}")
                if "no-store" not in response.get("Cache-Control", ""):
                    wrong.append(f"{name}: a shared browser may keep it")
        assert allowed or stored() == before
    assert wrong == []


def test_a_cookie_opens_no_call_of_another_tenant_and_changes_nothing_without_the_csrf_token(cast, acme, browser):
    another_site = Client(enforce_csrf_checks=True)
    another_site.cookies, before = browser["agent"].cookies, stored()
    for name, (_, thing, body) in CALLS.items():
        request = (name, vars(acme).get(thing), body)
        assert call(browser["outsider"], *request, {"X-Tenant": "acme"}).status_code == 401
        if operations()[name][0] != "GET":
            assert call(another_site, *request, {"X-Tenant": "acme"}).status_code == 403
    to_another_tenant = ("api:hand_conversation_over", acme.conversation, {"to": cast.outsider.pk})
    assert call(browser["agent"], *to_another_tenant, {"X-Tenant": "acme"}).status_code == 404
    assert stored() == before


def admin_site_addresses():
    """{route: address}, with a real row wherever the route takes one and the table has one."""
    found = {name: reverse(name) for name in ("admin:index", "admin:password_change_done", "admin:jsi18n")}
    found["admin:app_list"] = reverse("admin:app_list", args=["chat"])
    found["admin:autocomplete"] = reverse("admin:autocomplete") + "?app_label=chat&model_name=turn&field_name=member"
    found["admin:view_on_site"] = reverse("admin:view_on_site", args=[1, 1])
    found["admin:admin/(?P<url>.*)$"] = "/admin/nothing/"
    for model in admin.site._registry:
        app, name, row = model._meta.app_label, model._meta.model_name, rows(model).first()
        pk = row.pk if row else 1
        found[f"admin:admin/{app}/{name}/<path:object_id>/"] = f"/admin/{app}/{name}/{pk}/"
        for kind in ("changelist", "add", "change", "delete", "history"):
            arguments = [] if kind in ("changelist", "add") else [pk]
            found[f"admin:{app}_{name}_{kind}"] = admin_url(model, kind, *arguments)
    return found


def test_the_admin_site_admits_operators_alone_and_shows_them_nobodys_words(acme, browser):
    addresses, before = admin_site_addresses(), stored()
    assert {route.name for route in routes() if route.name.startswith("admin:")} == {*addresses, *SHADOWED}
    # They take turns, for speed. A table has six routes, so each of the five tries every table.
    refused = itertools.cycle(person for person in PEOPLE if OPERATORS[person] != THROUGH)
    for name, path in addresses.items():
        response = browser["operator"].get(path)
        assert outcome(response) in ([THROUGH] if name.endswith("changelist") else [THROUGH, 403, 404]), name
        assert PRIVATE not in response.text, name
        person = next(refused)
        assert outcome(browser[person].post(path, {"post": "yes"})) == OPERATORS[person], (name, person)
    assert stored() == before


def cookie_of(client):
    return "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())


def test_no_persons_credential_opens_the_metrics(desk, cast, browser, settings):
    settings.METRICS_TOKEN = "made-up"
    with httpx2.Client(base_url=desk.url, trust_env=False) as http:
        for person in PEOPLE:
            token = issue_token(getattr(cast, person)) if hasattr(cast, person) else "none"
            headers = {"Cookie": f"{cookie_of(browser[person])}; a=b", "Authorization": f"Bearer {token}"}
            assert {path: http.get(path, headers=headers).status_code for path in PROBES} == PROBES
        figures = http.get("/metrics", headers={"Authorization": "Bearer made-up"})
    assert (figures.status_code, cast.agent.email in figures.text) == (200, False)


@pytest.mark.parametrize("by", ["token", "cookie"])
def test_each_frame_reaches_only_the_senders_own_turns(desk, cast, acme, browser, by):
    def connect(person, slug):
        token = issue_token(getattr(cast, person)) if hasattr(cast, person) else "sdesk_unknown"
        page = {"Cookie": cookie_of(browser[person]), "Origin": desk.url}
        desk.callback((socket := SocketClient(desk.url, slug, token, page if by == "cookie" else None)).close)
        return socket

    def answer(socket, kind):
        """The first frame that comes before the pong which follows."""
        field, thing, _ = FRAMES[kind]
        seen, pongs = len(socket.frames), len(socket.frames_of("pong")) + (kind == "ping")
        socket.frame(type=kind, client_id="one", text=PRIVATE[::-1], **({field: vars(acme)[thing]} if field else {}))
        socket.frame(type="ping")
        eventually(lambda: len(socket.frames_of("pong")) > pongs)
        return socket.frames[seen].get("code", socket.frames[seen]["type"])

    for person in ("anonymous", "operator", "outsider"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(person, "acme")
    others = [connect("outsider", "zeta"), connect("colleague", "acme"), connect("admin", "acme")]
    agent, before = connect("agent", "acme"), stored()
    for socket in others:
        expected = {kind: "not_found" if field else reply for kind, (field, _, reply) in FRAMES.items()}
        assert {kind: answer(socket, kind) for kind in FRAMES} == expected
    assert stored() == before
    heard = [len(socket.frames) for socket in others]
    assert {kind: answer(agent, kind) for kind in FRAMES} == {kind: row[2] or "pong" for kind, row in FRAMES.items()}
    assert agent.ended("one")["status"] == "completed"
    assert [len(socket.frames) for socket in others] == heard

import time
from urllib.parse import urlsplit

import pytest
from django.test import Client

from tenants.entra.configuration import distrust_directory, trust_directory
from tenants.entra.models import EntraAccount, TrustedDirectory
from tenants.invitations import invite
from tenants.models import AuditEntry, Invitation, Membership, User
from tests.support.cast import PASSWORD, add_member, change, rows
from tests.support.identity_provider import CLIENT_ID, DIRECTORY, OTHER_DIRECTORY, person
from tests.support.services import free_port

ANA = person("ana@acme.example")


@pytest.fixture
def ana(cast):
    return add_member(cast.acme, "ana", claimed=False)


def landed(response):
    return response.request["PATH_INFO"] if response.status_code == 200 else response.status_code


def link(microsoft, client, member, claims):
    client.force_login(member.user)
    return microsoft.complete(client, client.post("/account/microsoft/link/", {"current": PASSWORD}), claims)


def test_a_name_claims_its_membership_in_any_case_and_then_only_the_ids_count(microsoft, ana):
    invite(ana)
    assert landed(microsoft.sign_in(Client(), ANA | {"preferred_username": "Ana@ACME.example"})) == "/t/acme/"
    assert not rows(Invitation)
    renamed = microsoft.sign_in(Client(), ANA | {"preferred_username": "ana.ruiz@acme.example"})
    assert renamed.wsgi_request.member == ana
    successor = microsoft.sign_in(Client(), ANA | {"oid": person("someone new")["oid"]})
    assert landed(successor) == 403
    assert rows(EntraAccount).get().sign_in_name == "ana.ruiz@acme.example"


@pytest.mark.parametrize(
    "claims",
    [
        person("stranger@acme.example"),
        person("stranger@acme.example", email="ana@acme.example"),
        person("ana@acme.example", OTHER_DIRECTORY),
        person("agent@acme.example"),
    ],
    ids=["trust alone", "the email claim", "another tenant's directory", "a claimed membership"],
)
def test_these_get_nothing_and_leave_no_account(client, cast, microsoft, ana, claims):
    trust_directory(cast.zeta.pk, OTHER_DIRECTORY)
    users = User.objects.count()
    assert landed(microsoft.sign_in(client, claims)) == 403
    assert client.get("/t/acme/").status_code == 302
    assert (User.objects.count(), rows(EntraAccount).count()) == (users, 0)


@pytest.mark.parametrize(
    "fault",
    [
        lambda url: {"aud": "another-application"},
        lambda url: {"aud": [CLIENT_ID, "another-application"]},
        lambda url: {"iss": f"{url}/{OTHER_DIRECTORY}/v2.0"},
        lambda url: {"iss": f"https://elsewhere.example/{DIRECTORY}/v2.0"},
        lambda url: {"exp": int(time.time()) - 600},
        lambda url: {"exp": None},
        lambda url: {"nbf": int(time.time()) + 600},
        lambda url: {"nonce": "of another sign-in"},
        lambda url: {"oid": None},
    ],
)
def test_a_token_that_is_not_for_this_desk_and_this_moment_is_refused(client, microsoft, ana, fault):
    assert "not meant for this desk" in microsoft.sign_in(client, ANA | fault(microsoft.url)).text
    assert not rows(EntraAccount)


def test_an_answer_works_only_in_the_browser_that_asked(microsoft, ana):
    other = Client()
    other.get("/entra/start/")
    assert "another browser" in microsoft.complete(other, Client().get("/entra/start/"), ANA).text


def test_two_tabs_can_sign_in_at_once_and_return_only_to_our_own_pages(client, microsoft, ana):
    first, second = (client.get("/entra/start/", {"next": to}) for to in ("/t/acme/c/7/", "//elsewhere.example/"))
    assert landed(microsoft.complete(client, first, ANA)) == "/t/acme/c/7/"
    assert landed(microsoft.complete(client, second, ANA)) == "/t/acme/"


def test_trouble_at_microsoft_is_explained(client, microsoft, ana, settings):
    state = microsoft.authorize(client.get("/entra/start/").url, ANA)["state"]
    assert "cancelled" in client.post("/entra/callback/", {"state": state, "error": "access_denied"}, follow=True).text
    settings.ENTRA_CLIENT_SECRET = "expired"
    assert "AADSTS7000215" in microsoft.sign_in(client, ANA).text
    settings.ENTRA_AUTHORITY = f"https://localhost:{free_port()}/organizations"
    assert client.get("/entra/start/").status_code == 503


def test_a_desk_without_entra_offers_none(client, cast, settings):
    settings.ENTRA_CLIENT_ID = ""
    assert "Microsoft" not in client.get("/sign-in/").text
    assert client.get("/entra/start/").status_code == 404


def test_an_invitation_is_claimed_under_any_name_from_a_directory_that_its_tenant_trusts(client, cast, microsoft, ana):
    trust_directory(cast.zeta.pk, OTHER_DIRECTORY)
    path = urlsplit(invite(ana)).path
    foreign = microsoft.complete(client, client.post(path, {"microsoft": ""}), person("a@b.example", OTHER_DIRECTORY))
    assert "not trusted here" in foreign.text
    joined = microsoft.complete(client, client.post(path, {"microsoft": ""}), person("u1234@corp.example"))
    assert joined.wsgi_request.member == ana


def test_linking_needs_the_password_and_then_microsoft_opens_the_same_account(client, cast, microsoft):
    claims = person("agent@acme.example")
    assert "link Microsoft from your account page" in microsoft.sign_in(Client(), claims).text
    client.force_login(cast.agent.user)
    assert "not your current password" in client.post("/account/microsoft/link/", {"current": "guess"}).text
    assert "Linked to agent@acme.example" in link(microsoft, client, cast.agent, claims).text
    elsewhere = Client()
    assert microsoft.sign_in(elsewhere, claims).wsgi_request.member == cast.agent
    assert "linked already" in link(microsoft, Client(), cast.colleague, claims).text

    client.post("/account/microsoft/unlink/", {"current": PASSWORD})
    assert (client.get("/t/acme/").status_code, elsewhere.get("/t/acme/").status_code) == (200, 403)


def test_a_directory_opens_only_the_tenants_that_trust_it(client, cast, microsoft):
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    link(microsoft, client, cast.agent, ANA)
    assert client.get("/t/zeta/").status_code == 200  # this session has shown the password too

    microsoft.sign_in(alone := Client(), ANA)
    assert "needs your password" in alone.get("/t/zeta/").text
    assert alone.get("/api/v1/conversations", headers={"X-Tenant": "zeta"}).status_code == 401
    assert not rows(AuditEntry, tenant=cast.zeta, action="session.signed_in_entra")
    alone.post("/sign-in/", {"username": cast.agent.email, "password": PASSWORD})
    assert [alone.get(f"/t/{slug}/").status_code for slug in ("acme", "zeta")] == [200, 200]


def test_a_microsoft_session_cannot_set_a_password_or_join_where_it_is_not_trusted(client, cast, microsoft, ana):
    microsoft.sign_in(client, ANA)
    user = rows(EntraAccount).get().user
    client.post("/account/password/", dict.fromkeys(["current", "password", "again"], "plum gravel lantern"))
    path = urlsplit(invite(add_member(cast.zeta, "ana", claimed=False))).path
    assert "does not accept" in client.post(path, {"account": user.pk}).text
    assert not rows(User, pk=user.pk).get().has_usable_password()


def test_distrusting_a_directory_stops_its_sessions(client, microsoft, ana):
    microsoft.sign_in(client, ANA)
    distrust_directory(rows(TrustedDirectory).get())
    assert client.get("/t/acme/").status_code == 403


@pytest.mark.parametrize("state", [{"is_staff": True}, {"is_active": False}])
def test_no_directory_vouches_for_an_operator_or_a_disabled_account(client, microsoft, ana, state):
    microsoft.sign_in(client, ANA)
    change(rows(EntraAccount).get().user, **state)
    assert [client.get(path).status_code for path in ("/admin/", "/t/acme/")] == [302, 302]
    assert landed(microsoft.sign_in(client, ANA)) == 403


def test_a_sign_out_at_microsoft_ends_that_session_alone_even_after_a_password_change(client, cast, microsoft):
    link(microsoft, client, cast.agent, ANA | {"sid": "desk"})
    client.post("/account/password/", {"current": PASSWORD, "password": "plum gravel", "again": "plum gravel"})
    microsoft.sign_in(laptop := Client(), ANA | {"sid": "laptop"})
    assert client.get("/t/acme/").status_code == 200
    Client().get("/entra/sign-out/", {"sid": "desk"})
    assert (client.get("/t/acme/").status_code, laptop.get("/t/acme/").status_code) == (302, 200)
    assert rows(AuditEntry, action="session.signed_out").get().member == cast.agent


def test_a_password_does_not_prolong_a_microsoft_session(client, cast, microsoft):
    link(microsoft, Client(), cast.agent, ANA)
    microsoft.sign_in(client, ANA)
    ends = client.session.get_expiry_date()
    client.post("/sign-in/", {"username": cast.agent.email, "password": PASSWORD})
    assert client.session.get_expiry_date() == ends

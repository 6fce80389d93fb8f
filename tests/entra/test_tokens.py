"""Entra tells the desk of a leaver only at a sign-in, so tokens must not outlive the last one for long."""

from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from tenants import access
from tenants.entra import accounts
from tenants.entra.configuration import distrust_directory, save_mapping, trust_directory
from tenants.entra.models import EntraAccount, Mapping, Requirement, TrustedDirectory
from tenants.invitations import invite
from tenants.models import Membership
from tests.support.cast import PASSWORD, add_member, rows
from tests.support.identity_provider import DIRECTORY, person
from tests.support.services import eventually

GROUP = "cccccccc-0000-4000-8000-000000000001"


@pytest.fixture
def days_pass(monkeypatch):
    """For the rule about tokens alone."""

    def days_pass(days):
        monkeypatch.setattr(access, "timezone", SimpleNamespace(now=lambda: timezone.now() + timedelta(days=days)))

    return days_pass


def link(microsoft, member):
    client = Client()
    client.force_login(member.user)
    microsoft.complete(client, client.post("/account/microsoft/link/", {"current": PASSWORD}), person(member.email))
    return client


@pytest.fixture(params=["mapped", "required", "no password"])
def ana(request, cast, microsoft):
    """Has just signed in with Microsoft, which is her only way in."""
    client = Client()
    if request.param == "mapped":
        save_mapping(Mapping(tenant=cast.acme, directory=rows(TrustedDirectory).get(), value=GROUP))
    member = add_member(cast.acme, "ana", claimed=request.param != "no password")
    if member.user:
        link(microsoft, member)
    if request.param == "required":
        Requirement.objects.create(tenant=cast.acme)
    microsoft.sign_in(client, person(member.email, groups=[GROUP]))
    return SimpleNamespace(member=member, client=client, token=access.issue_token(member))


def status(token):
    return Client().get("/api/v1/conversations", headers={"Authorization": f"Bearer {token}"}).status_code


def test_tokens_pause_a_week_after_the_last_microsoft_sign_in(ana, days_pass, django_assert_num_queries):
    assert "pause 7 days after you last signed in" in ana.client.get("/t/acme/tokens/").text
    days_pass(6.9)
    with django_assert_num_queries(1):
        assert access.member_for_token(ana.token) == ana.member
    days_pass(7.1)
    refused = Client().get("/api/v1/conversations", headers={"Authorization": f"Bearer {ana.token}"})
    assert (refused.status_code, "sign in with Microsoft" in refused.text) == (401, True)


def test_a_token_works_in_a_tenant_that_was_joined_without_signing_in_again(ana, cast):
    trust_directory(cast.zeta.pk, DIRECTORY)
    Requirement.objects.create(tenant=cast.zeta)
    newcomer, account = add_member(cast.zeta, "ana", claimed=False), ana.client.session["_auth_user_id"]
    assert ana.client.post(urlsplit(invite(newcomer)).path, {"account": account}).status_code == 302
    assert status(access.issue_token(newcomer)) == 200


def test_requiring_entra_pauses_a_token_and_closes_its_socket_until_its_member_signs_in(desk, cast, microsoft):
    token, socket = access.issue_token(cast.agent), desk.socket(cast.agent)
    link(microsoft, cast.colleague)
    Requirement.objects.create(tenant=cast.acme)
    assert eventually(lambda: socket.close_code, 5) == 4401
    assert status(token) == 401
    link(microsoft, cast.agent)
    assert status(token) == 200


def test_tokens_of_those_who_do_not_depend_on_entra_never_pause(cast, microsoft, days_pass):
    assert "pause" not in link(microsoft, cast.agent).get("/t/acme/tokens/").text
    Requirement.objects.create(tenant=cast.zeta)
    members = [cast.agent, cast.colleague, add_member(cast.zeta, "integration", claimed=False)]
    days_pass(400)
    assert [access.member_for_token(access.issue_token(member)) for member in members] == members


@pytest.mark.parametrize("ana", ["no password"], indirect=True)
def test_neither_distrust_nor_unlinking_leaves_a_token_working(ana):
    distrust_directory(rows(TrustedDirectory).get())
    assert status(ana.token) == 401
    accounts.unlink(EntraAccount.objects.get(), by_themselves=False)
    assert rows(Membership, pk=ana.member.pk).get().active
    assert status(ana.token) == 401

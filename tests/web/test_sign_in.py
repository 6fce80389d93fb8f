import pytest
from django.test import Client

from tenants.models import Membership
from tests.support.cast import PASSWORD, add_member, change


def sign_in(client, email, password=PASSWORD, **fields):
    return client.post("/sign-in/", {"username": email, "password": password, **fields}, follow=True)


def test_a_member_of_one_tenant_lands_in_it_however_they_capitalise_their_email(client, cast):
    assert sign_in(client, " Agent@ACME.example ").request["PATH_INFO"] == "/t/acme/"


def test_an_email_longer_than_a_user_name_can_sign_in(client, cast):
    assert sign_in(client, add_member(cast.acme, "a" * 200).email).request["PATH_INFO"] == "/t/acme/"


@pytest.mark.parametrize(("wanted", "reached"), [("/t/acme/c/7/", "/t/acme/c/7/"), ("//elsewhere.example/", "/")])
def test_signing_in_returns_only_to_our_own_pages(client, cast, wanted, reached):
    assert sign_in(client, cast.agent.email, next=wanted).redirect_chain[0][0] == reached


@pytest.mark.parametrize("email", ["agent@acme.example", "nobody@acme.example"])
def test_a_wrong_password_and_an_unknown_email_get_the_same_words(client, cast, email):
    assert "That email and password do not match" in sign_in(client, email, "wrong").text


def test_ten_wrong_passwords_pause_that_account_and_no_other(client, cast):
    for _ in range(10):
        sign_in(client, cast.agent.email, "wrong")
    locked = sign_in(client, cast.agent.email)
    assert locked.status_code == 429
    assert "Wait 15 minutes" in locked.text
    assert sign_in(client, cast.colleague.email).request["PATH_INFO"] == "/t/acme/"


def test_a_form_without_its_token_is_explained(cast):
    response = sign_in(Client(enforce_csrf_checks=True), cast.agent.email)
    assert response.status_code == 403
    assert "That form has expired" in response.text


def test_only_a_post_signs_out_or_wipes_drafts(client, cast):
    sign_in(client, cast.agent.email)
    assert client.get("/sign-out/").status_code == 405
    assert client.get("/signed-out/").url == "/"
    assert "data-signed-out" in client.post("/sign-out/", follow=True).text
    assert client.get("/t/acme/").status_code == 302


def test_a_member_of_several_tenants_chooses(client, cast):
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    page = sign_in(client, cast.agent.email).text
    assert 'href="/t/acme/"' in page
    assert 'href="/t/zeta/"' in page
    assert "Switch organisation" in client.get("/t/acme/").text


def test_a_member_of_none_is_told_what_to_do(client, cast):
    change(cast.agent, active=False)
    assert "Ask your admin for an invitation link" in sign_in(client, cast.agent.email).text

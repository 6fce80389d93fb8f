from urllib.parse import urlsplit

import pytest

from tenants.invitations import invite
from tests.support.cast import add_member, rows

GOOD = "plum gravel lantern"


@pytest.fixture
def invited(cast):
    return add_member(cast.acme, "new", claimed=False)


@pytest.fixture
def link(invited):
    return urlsplit(invite(invited)).path


def account_of(member):
    return rows(type(member), pk=member.pk).get().user


def test_a_password_claims_the_membership_once_and_signs_in(client, invited, link):
    response = client.post(link, {"password": GOOD, "again": GOOD}, follow=True)
    assert response.request["PATH_INFO"] == "/t/acme/"
    assert account_of(invited).check_password(GOOD)
    again = client.get(link)
    assert again.status_code == 404
    assert "expired or was already used" in again.text


@pytest.mark.parametrize(
    ("password", "again", "reason"),
    [("short", "short", "too short"), ("password123", "password123", "too common"), (GOOD, "other", "differ")],
)
def test_a_poor_password_is_refused_with_its_reason_and_the_link_survives(
    client, invited, link, password, again, reason
):
    assert reason in client.post(link, {"password": password, "again": again}).text
    assert account_of(invited) is None


def test_a_signed_in_account_joins_only_after_confirming_that_account(client, cast, invited, link):
    client.force_login(cast.outsider.user)
    assert "You are signed in as <strong>admin@zeta.example" in client.get(link).text
    client.post(link, {"account": cast.agent.user.pk})
    client.post(link, {"password": GOOD, "again": GOOD})
    assert account_of(invited) is None
    assert client.post(link, {"account": cast.outsider.user.pk}).url == "/t/acme/"
    assert account_of(invited) == cast.outsider.user


def test_an_account_cannot_join_its_own_tenant_twice(client, cast, invited, link):
    client.force_login(cast.agent.user)
    assert "already a member" in client.post(link, {"account": cast.agent.user.pk}).text
    assert account_of(invited) is None

import pytest
from django.utils import timezone

from tenants import access
from tenants.backends import user_with_password
from tenants.errors import NotFound, Refused
from tenants.invitations import claim, claim_with_password, invite
from tenants.models import ApiToken, Invitation, Membership
from tests.support.cast import PASSWORD, add_member, change, rows


def secret_for(member):
    return invite(member).rstrip("/").rpartition("/")[2]


@pytest.fixture
def newcomer(cast):
    return add_member(cast.acme, "new", claimed=False)


def test_a_link_works_once_and_gives_a_password_sign_in(newcomer):
    secret = secret_for(newcomer)
    member = claim_with_password(secret, "a long new password")
    assert user_with_password(" New@Acme.example", "a long new password") == member.user
    with pytest.raises(NotFound):
        claim_with_password(secret, "someone else's password")
    with pytest.raises(Refused, match="already joined"):
        invite(newcomer)


@pytest.mark.parametrize(
    "spoil",
    [
        secret_for,
        lambda member: rows(Invitation).update(expires_at=timezone.now()),
        lambda member: change(member, active=False),
        lambda member: change(member.tenant, suspended=True),
    ],
)
def test_a_link_dies_when_replaced_expired_or_withdrawn(newcomer, spoil):
    secret = secret_for(newcomer)
    spoil(newcomer)
    with pytest.raises(NotFound):
        claim_with_password(secret, PASSWORD)


def test_a_matching_email_joins_no_account_without_its_password(cast):
    namesake = Membership.objects.create(tenant=cast.zeta, email=cast.agent.email)
    taken = claim_with_password(secret_for(namesake), "the other admin's choice")
    assert taken.user != cast.agent.user
    assert list(access.memberships_of(taken.user)) == [namesake]
    assert user_with_password(cast.agent.email, PASSWORD) == cast.agent.user


def test_one_person_joins_a_second_tenant_with_the_password_they_have(cast):
    second = Membership.objects.create(tenant=cast.zeta, email=cast.agent.email)
    assert claim_with_password(secret_for(second), PASSWORD).user == cast.agent.user


def test_an_account_cannot_be_two_members_of_one_tenant(cast, newcomer):
    with pytest.raises(Refused, match="already a member"):
        claim(secret_for(newcomer), cast.agent.user)


def test_secrets_are_stored_only_as_hashes(cast, newcomer):
    secret, token = secret_for(newcomer), access.issue_token(cast.agent)
    stored = str([*rows(Invitation).values(), *rows(ApiToken).values()])
    assert (secret in stored, token in stored) == (False, False)
    assert access.member_for_token(token) == cast.agent
    assert access.member_for_token(rows(ApiToken).get().digest) is None

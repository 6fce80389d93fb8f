"""An admin holds the links that the console makes, so no such link may lead to someone else's words."""

import pytest
from django.test import Client

from tenants.invitations import invite
from tenants.models import User
from tenants.tokens import create_token
from tests.support.cast import PASSWORD, add_member
from tests.support.people import acme, logged, secret_in, signed_in


@pytest.fixture
def admin(cast):
    return signed_in(cast.admin.user)


@pytest.fixture
def newcomer(cast):
    return add_member(cast.acme, "newcomer", claimed=False)


def opens(link):
    return Client().get(f"/invite/{secret_in(link)}/").status_code == 200


def test_a_link_from_the_console_ends_when_the_member_is_given_a_token(admin, newcomer):
    link = admin.post(acme("member-invite", newcomer.pk)).text
    assert opens(link)
    create_token(newcomer, "Command line")
    assert not opens(link)
    assert [entry.action for entry in logged("invitation")] == ["invitation.created", "invitation.withdrawn"]


def test_the_console_makes_no_link_for_a_member_who_holds_a_token(admin, newcomer):
    create_token(newcomer, "Command line")
    assert "cannot be invited" in admin.post(acme("member-invite", newcomer.pk), follow=True).text
    assert "/invite/" not in admin.post(acme("members-invite")).text.replace(acme("members-invite"), "")


def test_the_operators_link_and_a_token_go_together(admin, newcomer):
    admin.post(acme("member-invite", newcomer.pk))
    link = invite(newcomer)
    create_token(newcomer, "Command line")
    assert opens(link)


def test_nothing_is_handed_to_someone_who_has_no_way_in_yet(desk, cast, newcomer):
    api = desk.api(cast.agent)
    path = f"/conversations/{api.post('/conversations').json()['id']}/hand-over"
    assert api.get("/colleagues?q=newcomer").json()["results"] == []
    assert api.post(path, json={"to": newcomer.pk}).status_code == 404
    create_token(newcomer, "Command line")
    assert api.post(path, json={"to": newcomer.pk}).status_code == 200


def test_the_admin_site_changes_a_password_only_through_the_throttled_and_audited_page(db):
    operator = User.objects.create_superuser("operator", password=PASSWORD)
    change = {"old_password": PASSWORD, "new_password1": "a new set of words", "new_password2": "a new set of words"}
    assert signed_in(operator).post("/admin/password_change/", change).url == "/account/password/"
    operator.refresh_from_db()
    assert operator.check_password(PASSWORD)

import re
from datetime import timedelta
from io import StringIO
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client, RequestFactory
from django.utils import timezone

from tenants import passwords, sessions, throttle
from tenants.access import issue_token, member_for_token
from tenants.entra.models import EntraAccount
from tenants.invitations import invite
from tenants.models import AuditEntry, Membership, User
from tests.support.cast import PASSWORD, add_member, change, rows
from tests.support.services import eventually

NEW = {"password": "plum gravel lantern", "again": "plum gravel lantern"}


def attempt(email, password=PASSWORD, forwarded="", client=None):
    form = {"username": email, "password": password}
    return (client or Client()).post("/sign-in/", form, headers={"X-Forwarded-For": forwarded}).status_code


@pytest.fixture
def mailed_links(settings, mailoutbox):
    settings.EMAIL_ENABLED = True

    def ask(email):
        mailoutbox.clear()
        assert "a message is on its way" in Client().post("/reset/", {"email": email}).text
        return re.findall(r"/reset/\S+", eventually(lambda: mailoutbox)[0].body)

    return ask


def test_changing_needs_the_old_password_and_ends_the_other_sessions(client, cast):
    other = Client()
    for browser in (client, other):
        browser.force_login(cast.agent.user)
    assert "not your current password" in client.post("/account/password/", NEW | {"current": "guess"}).text
    assert "is changed" in client.post("/account/password/", NEW | {"current": PASSWORD}, follow=True).text
    assert (client.get("/t/acme/").status_code, other.get("/t/acme/").status_code) == (200, 302)
    assert (attempt(cast.agent.email), attempt(cast.agent.email, NEW["password"])) == (200, 302)


def test_guesses_at_the_current_password_are_throttled_and_not_stored(client, cast):
    client.force_login(cast.agent.user)
    for _ in range(10):
        client.post("/account/password/", NEW | {"current": "guess"})
    assert "Too many wrong passwords" in client.post("/account/password/", NEW | {"current": PASSWORD}).text
    attempt("agent@acme.example", "guess", client=client)
    assert not re.search("guess|plum|agent@", str(list(AccessAttempt.objects.values())))


def test_a_mailed_link_works_once_and_ends_sessions_and_tokens(client, cast, mailed_links):
    (old := Client()).force_login(cast.agent.user)
    token = issue_token(cast.agent)
    [link] = mailed_links("Agent@ACME.example")
    assert "too short" in client.post(link, {"password": "short", "again": "short"}).text
    assert client.post(link, NEW, follow=True).request["PATH_INFO"] == "/t/acme/"
    assert Client().get(link).status_code == 404
    assert (old.get("/t/acme/").status_code, member_for_token(token)) == (302, None)
    assert rows(AuditEntry, action="password.reset").get().member == cast.agent


def test_an_old_or_altered_link_is_refused(client, cast, mailed_links, monkeypatch):
    [link] = mailed_links(cast.agent.email)
    assert client.get(link.replace("/reset/", "/reset/x")).status_code == 404
    monkeypatch.setitem(passwords.LIFETIMES, passwords.BY_EMAIL, timedelta(0))
    assert client.get(link).status_code == 404


def test_an_address_that_one_tenants_admin_typed_does_not_open_another_tenant(client, cast, mailed_links):
    [earlier] = mailed_links(cast.agent.email)
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    assert mailed_links(cast.agent.email) == []
    assert client.post(earlier, NEW).status_code == 404


@pytest.mark.parametrize(
    "protect",
    [
        lambda user: change(user, is_staff=True),
        lambda user: change(user, password="!none"),
        lambda user: EntraAccount.objects.create(user=user, directory_id=uuid4(), object_id=uuid4()),
    ],
)
def test_email_never_resets_an_operator_or_a_microsoft_account(cast, mailed_links, mailoutbox, protect):
    protect(cast.agent.user)
    assert mailed_links(cast.agent.email) == []
    assert "cannot be reset by email" in mailoutbox[0].body


def test_accounts_that_share_an_address_get_a_link_each(client, cast, mailed_links):
    namesake = Membership.objects.create(tenant=cast.zeta, email=cast.agent.email)
    Client().post(urlsplit(invite(namesake)).path, NEW)
    landed = [client.post(link, NEW, follow=True).request["PATH_INFO"] for link in mailed_links(cast.agent.email)]
    assert landed == ["/t/acme/", "/t/zeta/"]


@pytest.mark.parametrize(("email", "mails"), [("agent@acme.example", 5), ("nobody@acme.example", 0)])
def test_reset_requests_are_limited_from_anywhere_and_lock_nobody_out(cast, settings, mailoutbox, email, mails):
    settings.EMAIL_ENABLED = True
    statuses = [Client(REMOTE_ADDR=f"192.0.2.{n}").post("/reset/", {"email": email}).status_code for n in range(6)]
    assert statuses == [200] * 5 + [429]
    assert eventually(lambda: len(mailoutbox) == mails)
    assert attempt(cast.agent.email) == 302


def test_without_email_the_operator_makes_the_link(client, cast):
    assert "Ask its operator" in client.post("/reset/", {"email": cast.agent.email}).text
    call_command("reset-link", "acme", "Agent@acme.example", stdout=(printed := StringIO()))
    assert client.post(urlsplit(printed.getvalue().strip()).path, NEW).url == "/"
    assert rows(AuditEntry, action="password.link_issued").get().via == "command"
    with pytest.raises(CommandError, match="has not joined"):
        call_command("reset-link", "acme", add_member(cast.acme, "new", claimed=False).email)


def test_behind_a_proxy_guesses_count_against_the_address_that_the_proxy_saw(cast, settings):
    settings.PROXIES = 1
    for number in range(10):
        attempt(cast.agent.email, "wrong", f"10.0.0.{number}, 192.0.2.1")
    assert attempt(cast.agent.email, forwarded="192.0.2.1") == 429
    assert attempt(cast.agent.email, forwarded="192.0.2.2") == 302


def test_a_name_and_an_address_each_have_a_wider_limit_of_their_own(cast, settings, monkeypatch):
    settings.PROXIES = 1
    monkeypatch.setitem(throttle.FROM_ANYWHERE, throttle.PASSWORD, 3)
    monkeypatch.setattr(throttle, "FOR_ANY_NAME", 3)
    for number in range(3):
        attempt(cast.agent.email, "wrong", f"192.0.2.{number}")
        attempt(f"{number}@acme.example", "wrong", "198.51.100.1")
    assert attempt(cast.agent.email, forwarded="192.0.2.9") == 429
    assert attempt(cast.colleague.email, forwarded="198.51.100.1") == 429
    assert attempt(cast.colleague.email, forwarded="192.0.2.9") == 302


def test_a_namesake_account_neither_clears_the_count_nor_gives_a_free_guess(cast):
    namesake = Membership.objects.create(tenant=cast.zeta, email=cast.agent.email)
    Client().post(urlsplit(invite(namesake)).path, NEW)
    for _ in range(8):
        attempt(cast.agent.email, "wrong")
    assert attempt(cast.agent.email, NEW["password"]) == 302
    assert attempt(cast.agent.email, "wrong") == 429


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "", "127.0.0.1"),
        (1, "unknown", "127.0.0.1"),
        (1, "192.0.2.1:51234", "192.0.2.1"),
        (1, "[2001:db8::7]:443", "2001:db8::"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (2, "10.0.0.1, 192.0.2.1, 198.51.100.1", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
    ],
)
def test_the_clients_address_is_read_as_proxies_write_it(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert throttle.client_address(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})) == address


def test_sign_ins_and_sign_outs_reach_the_log_of_each_of_the_persons_tenants(client, cast):
    second = Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    attempt(cast.agent.email, client=client)
    attempt(cast.colleague.email, client=client)
    client.post("/sign-out/")
    entries = rows(AuditEntry, action__startswith="session.").values_list("action", "actor")
    both, colleague = [cast.agent.pk, second.pk], [cast.colleague.pk]
    steps = [("in", both), ("out", both), ("in", colleague), ("out", colleague)]
    assert list(entries) == [(f"session.signed_{way}", pk) for way, members in steps for pk in members]


def test_the_operators_site_shares_the_way_in_and_out(client, cast):
    User.objects.create_superuser("operator", password=PASSWORD)
    form = {"username": "operator", "password": PASSWORD, "next": "/admin/"}
    assert client.post(client.get("/admin/").url, form, follow=True).request["PATH_INFO"] == "/admin/"
    assert "data-signed-out" in client.post("/admin/logout/", follow=True).text


def test_a_session_lasts_twelve_hours_and_is_then_cleared_away(client, cast):
    attempt(cast.agent.email, "wrong")
    attempt(cast.agent.email, client=client)
    sessions.clear_expired()
    assert Session.objects.get().expire_date - timezone.now() == pytest.approx(timedelta(hours=12), rel=0.01)
    Session.objects.update(expire_date=timezone.now())
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    sessions.clear_expired()
    assert (Session.objects.count(), AccessAttempt.objects.count()) == (0, 0)


def test_the_deployment_check_is_clean_once_the_public_address_is_https(installation):
    check = ["check", "--deploy", "--fail-level", "WARNING"]
    assert "no issues" in installation.run(*check, SUPPORTDESK_PUBLIC_URL="https://desk.example.com").stdout
    assert installation.run(*check, check=False).returncode == 1

import pytest
from playwright.sync_api import expect

from tenants.entra.configuration import trust_directory
from tenants.models import Membership
from tests.support.cast import PASSWORD, add_member
from tests.support.identity_provider import DIRECTORY, IdentityProvider, person


@pytest.fixture
def microsoft(cast, desk, settings, monkeypatch, tmp_path):
    settings.PUBLIC_URL = desk.url
    trust_directory(cast.acme.pk, DIRECTORY)
    with IdentityProvider(tmp_path) as provider:
        yield provider.serve(settings, monkeypatch)


def sign_in(tab, microsoft, member):
    microsoft.at_the_keyboard = person(member.email, login_hint="opaque")
    tab.go("/").page.get_by_role("link", name="Sign in with Microsoft").click()
    tab.button("Approve").click()
    expect(tab.box).to_be_enabled()


@pytest.mark.parametrize("microsoft_returns", [True, False])
def test_signing_out_ends_both_sessions_and_leaves_nothing_for_the_next_person(
    browsers, desk, cast, microsoft, microsoft_returns
):
    night, day = (add_member(cast.acme, name, claimed=False) for name in ("night", "day"))
    microsoft.returns_after_sign_out = microsoft_returns
    tab = browsers.open(desk.url, ignore_https_errors=True)
    sign_in(tab, microsoft, night)
    tab.ask("kumquat question")
    tab.box.fill("kumquat draft")
    tab.page.wait_for_timeout(500)
    assert "kumquat draft" in tab.stored()

    tab.button("Sign out").click()
    tab.sees("were removed from this browser" if microsoft_returns else "Close this window")
    assert [each["logout_hint"] for each in microsoft.sign_outs] == ["opaque"]
    assert "kumquat" not in tab.go("/sign-in/").stored()

    sign_in(tab, microsoft, day)
    for _ in range(4):
        tab.page.go_back()
        assert "kumquat" not in tab.page.content()


def test_an_admin_links_and_requires_microsoft_and_an_open_page_keeps_its_draft(visit, cast, microsoft):
    agent, admin = visit(cast.agent, ignore_https_errors=True), visit(cast.admin, ignore_https_errors=True)
    agent.box.fill("half a thought")

    def link(tab, member, label):
        microsoft.at_the_keyboard = person(member.email)
        tab.page.get_by_role("link", name=label).click()
        tab.page.get_by_label("Current password").fill(PASSWORD)
        tab.button("Continue to Microsoft").click()
        tab.button("Approve").click()

    link(admin.go("/t/acme/admin/sign-in/"), cast.admin, "Sign in with Microsoft")
    admin.button("Require Microsoft sign-in").click()
    admin.button("Require it").click()
    admin.sees("Microsoft only")

    agent.sees("Your sign-in has ended")
    agent.page.get_by_role("link", name="Sign in again").click()
    link(agent, cast.agent, "Link your Microsoft account")
    expect(agent.box).to_have_value("half a thought")


def test_two_tabs_show_two_tenants(visit, cast):
    first = visit(cast.agent)
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    second = first.another_tab()
    second.page.get_by_role("link", name="Switch organisation").click()
    second.page.get_by_role("link", name="Zeta").click()
    second.ask("about zeta")
    first.ask("about acme")
    for tab, tenant in ((first, "acme"), (second, "zeta")):
        expect(tab.page.locator(".topbar-tenant")).to_have_text(tenant.title())
        expect(tab.titles).to_have_text([f"about {tenant}"])
    first.page.get_by_role("link", name="Your account").click()
    first.page.get_by_role("link", name="Zeta", exact=True).click()
    expect(first.titles).to_have_text(["about zeta"])

from playwright.sync_api import expect

from tenants import access
from tenants.invitations import invited_member
from tenants.models import AuditEntry, Membership, Team, Tenant, User
from tests.support.people import acme, admin_url, new_operator, secret_in


def test_an_admin_imports_searches_invites_and_deactivates(cast, visit):
    tab = visit(cast.admin).go(acme("members-import"))
    page = tab.page
    content = "Correo;Equipo\r\n" + "".join(f"person{n}@x.example;Muñoz\r\n" for n in range(60))
    page.get_by_label("CSV file").set_input_files(
        {"name": "personal.csv", "mimeType": "text/csv", "buffer": content.encode("cp1252")}
    )
    tab.button("Preview").click()
    tab.button("Import").click()
    tab.sees("60 members have no invitation")
    page.get_by_label("Search").press_sequentially("person42")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="person42@x.example").click()
    tab.button("Make a link").click()
    tab.button("Copy").click()
    assert invited_member(secret_in(tab.clipboard())).team.name == "Muñoz"

    tab.go(acme("member", cast.agent.pk)).button("Deactivate").click()
    page.get_by_role("dialog").get_by_role("button", name="Deactivate").click()
    page.get_by_role("link", name="History").click()
    tab.sees("Deactivated agent@acme.example")


def test_a_member_makes_copies_and_revokes_a_token(cast, visit):
    tab = visit(cast.agent).go(acme("tokens"))
    tab.page.get_by_label("What is it for?").fill("Helpdesk")
    tab.button("Create token").click()
    tab.button("Copy").click()
    assert access.member_for_token(tab.clipboard()) == cast.agent
    tab.button("Revoke").click()
    tab.button("Revoke token").click()
    tab.sees("No tokens yet")


def test_the_operators_site_works_under_the_content_security_policy(cast, desk, browsers):
    tab = browsers.open(desk.url)
    page = tab.page
    page.context.add_cookies(
        [{"name": "sessionid", "value": new_operator().cookies["sessionid"].value, "url": desk.url}]
    )
    tab.go("/admin/").go(admin_url(Tenant, "add"))
    page.get_by_label("Name:").press_sequentially("Initech")
    page.get_by_label("First admin:").fill("boss@initech.example")
    tab.button("Save").click()
    tab.button("Copy").click()
    assert invited_member(secret_in(tab.clipboard())).tenant.slug == "initech"

    tab.go(admin_url(Tenant, "changelist"))
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option("suspend")
    tab.button("Go").click()
    tab.button("Yes, go ahead").click()
    tab.sees("Suspended: Acme, Initech, Zeta.")
    for model in (Membership, Team, User, AuditEntry):
        tab.go(admin_url(model, "changelist"))
    for row in (cast.acme, cast.agent, cast.assistant, cast.pool, cast.agent.user):
        tab.go(admin_url(type(row), "change", row.pk))
    expect(page.locator(".selector")).to_have_count(2)  # which the site's own scripts build

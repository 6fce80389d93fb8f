from playwright.sync_api import expect


def test_the_sessions_follow_the_members_per_session_until_they_are_typed_by_hand(visit, desk, cast):
    page = visit(cast.admin).go("/t/acme/admin/pools/new/").page
    sessions, each = page.get_by_label("Sessions, at most"), page.get_by_label("Members per session")
    page.get_by_label("How many people").fill("400")
    expect(sessions).to_have_value("7")
    page.get_by_text("Advanced", exact=True).click()
    each.fill("40")
    expect(sessions).to_have_value("13")
    sessions.fill("9")
    each.fill("20")
    expect(sessions).to_have_value("9")

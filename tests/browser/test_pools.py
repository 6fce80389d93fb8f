"""A tenant's admin sets up a pool, tests it and watches it."""

from playwright.sync_api import expect

from supportdesk.operations.demo import busy_shift
from supportdesk.pools.models import Pool, Usage
from tenants.models import Membership
from tests.support.cast import change, rows
from tests.support.scripted_foundry import Gate, says


def test_an_admin_sets_up_a_pool_from_a_head_count_tests_it_and_drains_a_session(visit, desk, cast):
    rows(Pool, tenant=cast.acme).delete()
    tab = visit(cast.admin).go("/t/acme/admin/pools/")
    page = tab.page
    page.get_by_role("link", name="Set up a pool").click()
    page.get_by_label("How many people").fill("400")
    expect(page.get_by_label("Sessions, at most")).to_have_value("7")
    expect(page.get_by_text("Take the sessions in turn")).to_be_hidden()
    tab.button("Create the pool").click()
    tab.button("Test the assistant").click()
    tab.sees("Working and isolated")

    page.get_by_text("Last tested").click()
    desk.socket(cast.agent).ask("hello")
    tab.sees("Session 1")
    expect(page.get_by_text("The agent answers")).to_be_visible()  # the update did not fold it away
    page.get_by_role("link", name="Drain").click()
    tab.sees("This moves 1 member")
    tab.button("Drain").click()
    tab.sees("(1 leaving)")


def test_the_busy_shift_shows_sharing_and_queueing_and_then_ends(visit, cast, foundry, settings, monkeypatch):
    for name, value in {"MEMBERS": 5, "TURNS_EACH": 2, "THINKING_SECONDS": 0}.items():
        monkeypatch.setattr(busy_shift, name, value)
    gate = Gate()
    foundry.default = lambda call: says(gate, "done")
    change(cast.acme, is_demo=True)
    change(cast.pool, turns_per_session=2)
    tab = visit(cast.admin)
    settings.DEMO = True
    tab.go(f"/t/acme/admin/pools/{cast.pool.pk}/").button("Simulate a busy shift").click()
    tab.sees("2 of 2")
    expect(tab.page.locator(".queue tbody tr")).to_have_count(3)
    tab.button("Simulate a busy shift").click()
    tab.sees("already running")
    gate.set()
    expect(tab.page.get_by_text("Made-up members are asking")).to_be_hidden()
    assert [usage.status for usage in rows(Usage)] == ["completed"] * 10
    assert (len({call.identity for call in foundry.calls}), list(foundry.peak.values())) == (5, [2])
    assert rows(Membership, tenant=cast.acme, active=True).count() == 3

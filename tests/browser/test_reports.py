from django.core.cache import cache
from django.urls import reverse
from playwright.sync_api import expect

from supportdesk.operations.demo.history import seed_history
from tests.support.cast import change
from tests.support.services import eventually


def test_an_admin_reads_the_charts_and_applies_the_planners_advice(cast, visit):
    cache.clear()
    change(cast.acme, is_demo=True)
    change(cast.assistant, idle_timeout=7200)  # or so few members would too often find their session asleep
    change(cast.pool, users_per_session=1)
    seed_history(cast.acme, members=4)
    tab = visit(cast.admin).go(reverse("pool-report", args=["acme", cast.pool.pk]))
    tab.sees("made up for the demo")
    expect(tab.page.locator(".plot canvas")).to_have_count(6)
    tab.button("Table").first.click()
    turns = tab.page.locator(".chart tbody td:visible.number").all_inner_texts()
    shown = tab.page.locator(".figures dd").first.inner_text()
    assert f"{sum(int(cell.replace(',', '')) for cell in turns):,}" == shown

    tab.page.get_by_role("link", name="Planner").click()
    tab.sees("Replaying this pool's recent turns")
    tab.page.get_by_role("button", name="Apply this setting").click()
    eventually(lambda: cast.pool.refresh_from_db() or cast.pool.users_per_session == 4)

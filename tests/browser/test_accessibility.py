"""axe-core in both themes, and no sideways scroll at 360 px, on every page of the permission table."""

import httpx2
import pytest
from django.core.cache import cache
from playwright.sync_api import expect

from supportdesk.operations.demo.history import seed_history
from tests.support.axe import violations
from tests.support.cast import change
from tests.support.identity_provider import IdentityProvider
from tests.support.routes import PAGES, address, furnish, tenant_pages

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
# What each page's scripts draw last.
DRAWN = {
    "workspace": "#conversations a",
    "conversation": ".reply",
    "pool-report": ".plot canvas",
    "pool-planner": "main table",
}
# A table may scroll sideways by itself, if a keyboard can reach it. The page may not.
WHEN_NARROW = """async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const runOnly = ["scrollable-region-focusable", "button-name", "link-name"];
    const { violations } = await axe.run(document, { preload: false, runOnly });
    const frames = [...document.querySelectorAll("html, main, .page-scroll")];
    return [
        ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `narrow: ${id} at ${node.target}`)),
        ...frames.filter((each) => each.scrollWidth > each.clientWidth).map((each) => `${each.scrollWidth} px wide`),
    ];
}"""


@pytest.fixture
def acme(desk, cast, no_follow_up_pause, settings, monkeypatch, tmp_path):
    settings.EMAIL_ENABLED = True
    with IdentityProvider(tmp_path) as microsoft:
        microsoft.serve(settings, monkeypatch)
        yield furnish(desk, cast.admin, cast.pool)


def faults(tab, name):
    if name in DRAWN:
        expect(tab.page.locator(DRAWN[name]).first).to_be_visible(timeout=60_000)
    found = violations(tab.page)
    tab.page.set_viewport_size(NARROW)
    found += tab.page.evaluate(WHEN_NARROW)
    tab.page.set_viewport_size(WIDE)
    return [f"{name}: {line}" for line in found]


def whole_pages(tab, names, things):
    """Not redirects, files, the fragments that scripts fetch, or what only takes a post."""
    cookies = {cookie["name"]: cookie["value"] for cookie in tab.page.context.cookies()}
    with httpx2.Client(base_url=tab.url, cookies=cookies, trust_env=False, timeout=60) as http:
        paths = {name: address(name, things) for name in names}
        return {name: path for name, path in paths.items() if "<html" in http.get(path).text[:200]}


def faults_of(tab, pages):
    return [line for name, path in pages.items() for line in faults(tab.go(path), name)]


@pytest.mark.timeout(400)
def test_every_page_of_a_tenant_is_accessible_and_fits_a_phone(cast, acme, visit):
    cache.clear()
    change(cast.acme, is_demo=True)
    seed_history(cast.acme, members=4)
    tab = visit(cast.admin, viewport=WIDE)
    pages = whole_pages(tab, sorted(tenant_pages()), acme)
    assert DRAWN.keys() < pages.keys()
    found = faults_of(tab, pages)

    # What only a form's answer shows.
    tab.go(pages["member"]).button("Make a link").click()
    tab.page.wait_for_url("**/invite/")
    found += faults(tab, "invitation link")
    members = {"name": "members.csv", "mimeType": "text/csv", "buffer": b"email,role\nnew@acme.example,admin"}
    tab.go(pages["members-import"]).page.get_by_label("CSV file").set_input_files(members)
    with tab.page.expect_navigation():
        tab.page.locator("form[enctype] button").click()
    found += faults(tab, "import preview")
    assert not found, "\n".join(found)


def test_every_page_outside_a_tenant_is_accessible_and_fits_a_phone(desk, cast, acme, visit, browsers):
    stranger, member = browsers.open(desk.url, viewport=WIDE), visit(cast.admin, viewport=WIDE)
    names = PAGES.keys() - tenant_pages()
    public = whole_pages(stranger, names, acme)
    own = whole_pages(member, names - public.keys(), acme)
    assert {"sign-in", "invitation", "account"} < {*public, *own}
    found = faults_of(stranger, public) + faults_of(member, own)
    assert not found, "\n".join(found)

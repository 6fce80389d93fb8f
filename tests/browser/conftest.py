import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import FLAGS, Browsers
from tests.support.browser_line import Line

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def chromium():
    """Playwright keeps an event loop running in this thread, so it must end before any async test elsewhere."""
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Django mistakes that loop for async code of ours
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def browsers(chromium):
    with Browsers(chromium) as opened:
        yield opened
    assert opened.errors == []


@pytest.fixture
def line(background, desk):
    with background.enter(Line(desk.url)) as running:
        yield running


@pytest.fixture
def visit(desk, line, no_follow_up_pause, browsers):
    """Signs a member in, in a browser of their own."""
    return lambda member, url=desk.url, **options: browsers.open(url, **options).sign_in(member)


@pytest.fixture
def tab(visit, cast, line):
    """The agent's workspace, reached over `line`."""
    return visit(cast.agent, line.url)

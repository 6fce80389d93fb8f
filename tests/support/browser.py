"""A member at a real browser. Any page error or CSP violation fails the test."""

import contextlib
import json

from playwright.sync_api import expect

from tests.support.cast import PASSWORD
from tests.support.services import eventually

FLAGS = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`CSP: ${event.violatedDirective} ${event.blockedURI}`);
})"""


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.box = page.get_by_role("textbox", name="Question")
        self.questions = page.locator(".question:visible")
        self.replies = page.locator(".reply:visible")
        self.turns = page.locator(".turn")
        self.conversations = page.locator("#conversations a")
        self.titles = self.conversations.locator("[data-part=title]")

    def go(self, path):
        self.page.goto(self.url + path)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def sees(self, text, seconds=None):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible(
            timeout=seconds and seconds * 1000
        )

    def fill_sign_in(self, member):
        self.page.get_by_label("Email").fill(member.email)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.button("Sign in").click()
        expect(self.box).to_be_enabled()
        return self

    def sign_in(self, member):
        return self.go("/sign-in/").fill_sign_in(member)

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def ask(self, text):
        """Send, and wait for the whole reply."""
        self.send(text)
        turn = self.turns.filter(has=self.page.locator(".question", has_text=text[:40])).last
        expect(turn).to_have_attribute("data-status", "completed")
        return turn.locator(".reply")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        """Into whatever has the focus."""
        self.page.keyboard.type(text)

    def tab_to(self, locator):
        for _ in range(40):
            self.press("Tab")
            if locator.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab never reached {locator}")

    def command(self, words):
        expect(self.page.locator("#question")).to_be_enabled()  # the page's scripts have run
        self.press("ControlOrMeta+k")
        self.type(words)
        self.press("Enter")

    def start_conversation(self):
        self.page.get_by_role("link", name="New conversation").click()

    def open(self, title):
        self.conversations.filter(has_text=title).click()

    def another_tab(self):
        tab = Tab(self.page.context.new_page(), self.url)
        tab.page.goto(self.page.url)
        return tab

    def tamper(self, to_page=lambda frame, page: [frame], to_desk=lambda frame, page: [frame]):
        """Each function returns the frames to pass on in place of the one that it is given."""

        def route(page):
            routed.append(page)
            desk = page.connect_to_server()
            desk.on_message(lambda text: [page.send(json.dumps(frame)) for frame in to_page(json.loads(text), page)])
            page.on_message(lambda text: [desk.send(json.dumps(frame)) for frame in to_desk(json.loads(text), page)])

        routed = []
        self.page.route_web_socket("**/ws/acme/*", route)
        self.page.reload()
        eventually(lambda: routed or self.page.wait_for_timeout(50))  # or the test would tamper with nothing

    def stored(self):
        return self.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def rich_clipboard(self):
        return self.page.evaluate(
            "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"
        )

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.box.press("ControlOrMeta+v")


class Browsers(contextlib.ExitStack):
    """Each `open` is another person's browser, with its own cookies and storage."""

    def __init__(self, chromium):
        super().__init__()
        self.chromium, self.errors = chromium, []

    def open(self, url, **options):
        context = self.chromium.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        self.callback(context.close)
        context.set_default_timeout(20_000)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("weberror", lambda failure: self.errors.append(failure.error.stack or str(failure.error)))
        return Tab(context.new_page(), url)

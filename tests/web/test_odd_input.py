"""NUL, huge numbers and the like in every address, form field and API field. None may cause a server error."""

import re
from html.parser import HTMLParser
from urllib.parse import urlencode

import pytest
from django.contrib import admin
from django.test import Client

from tests.support.people import admin_url, new_operator, signed_in
from tests.support.routes import CALLS, PAGES, address, call, furnish

HUGE = "9" * 19
ODD = ["a\0b", HUGE, "0001-01-01", "http://[{ticket}"]
USUAL = {"email": "new@acme.example", "number": "9", "date": "2026-01-01"}
QUERIED = ["page", "q", "next", "before", "period", "review", "sid", "strategy", "max_sessions"]
pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")


@pytest.fixture
def acme(desk, cast, no_follow_up_pause):
    return furnish(desk, cast.admin, cast.pool)


def tolerant(client):
    client.raise_request_exception = False
    return client


class Forms(HTMLParser):
    """{(method, action): the values that the form would send as it stands}, over all the pages that it reads."""

    def __init__(self):
        super().__init__()
        self.found, self.values, self.path, self.choosing = {}, {}, "", ""

    def read(self, path, response):
        self.path = path
        self.feed(b"".join(response).decode())

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        if tag == "form":
            self.values = self.found.setdefault((given.get("method", "get"), given.get("action", self.path)), {})
        elif tag == "select":
            self.choosing = given.get("name")
        elif tag == "option" and ("selected" in given or self.choosing not in self.values):
            self.values[self.choosing] = given["value"]
        elif tag in ("input", "textarea") and given.get("name") not in (None, "csrfmiddlewaretoken"):
            usual = USUAL.get(given.get("type"), "text") if "required" in given else ""
            self.values.setdefault(given["name"], given.get("value", usual))


def test_no_page_fails(cast, acme):
    client, forms, attempts = tolerant(signed_in(cast.admin.user)), Forms(), []
    for name, row in PAGES.items():
        path = address(name, acme)
        for thing in row.things:
            odd = "a\0b" if thing in ("ticket", "invitation", "reset") else HUGE
            attempts.append(("post", address(name, acme, **{thing: odd}), {}))
        if (shown := client.get(path)).status_code == 200:
            forms.read(path, shown)
            attempts += [("get", path, dict.fromkeys(QUERIED, odd)) for odd in ODD[:2]]
    for (method, action), values in forms.found.items():
        if method != "dialog":
            attempts += [(method, action, values | {field: odd}) for field in values for odd in ODD]
    assert len(forms.found) > 30
    failed = [(path, data) for method, path, data in attempts if getattr(client, method)(path, data).status_code >= 500]
    assert not failed, "\n".join(map(str, failed))


def test_no_call_fails(cast, acme):
    client, failed = tolerant(signed_in(cast.admin.user)), []
    for name, (_, thing, body) in CALLS.items():
        valid = (body or {}) | {"to": cast.agent.pk}
        attempts = [(HUGE, valid, ""), ("a\0b", valid, "")]
        for odd in ("a\0b", "\ud800", 10**19, HUGE, "²"):
            query = urlencode({"q": odd}, errors="surrogatepass")
            attempts += [(vars(acme).get(thing), valid | {field: odd}, "") for field in body or ()]
            attempts += [(vars(acme).get(thing), None, each) for each in (query, "before" + query[1:]) if not body]
        for thing_id, sent, query in attempts:
            if call(client, name, thing_id, sent, {"X-Tenant": "acme"}, query).status_code >= 500:
                failed.append((name, thing_id, sent, query))
    assert not failed, "\n".join(map(str, failed))
    assert call(Client(), "api:list_actions", None, None, {"Authorization": "Bearer a\0b"}).status_code == 401


def test_no_page_of_the_admin_site_fails(acme):
    client, failed = tolerant(new_operator()), []
    for model, page in admin.site._registry.items():
        listing, filters = admin_url(model, "changelist"), [each for each in page.list_filter if isinstance(each, str)]
        offered = set(re.findall(r'href="\?(\w+)=', client.get(listing).text)) if filters else set()
        for odd in ("a\0b", HUGE):
            paths = [f"{listing}?{urlencode({name: odd})}" for name in {"q", "p", *offered}]
            paths.append(admin_url(model, "change", odd))
            failed += [path for path in paths if client.get(path).status_code >= 500]
    assert not failed, "\n".join(map(str, failed))

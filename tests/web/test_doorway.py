import gzip
import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.template import engines
from django.template.response import TemplateResponse
from django.urls import path

from supportdesk import urls
from supportdesk.web.doorway import admin_page
from tenants.errors import NotFound
from tenants.models import Membership
from tests.support.cast import change

PAGE = """{% extends "layouts/console.html" %}
{% block content %}{% for each in members %}[{{ each }}]{% endfor %}{% endblock %}"""


@admin_page
def members(request):
    return TemplateResponse(request, engines["django"].from_string(PAGE), {"members": lambda: Membership.objects.all()})


@admin_page
def failing(request, kind):
    raise NotFound if kind == "missing" else RuntimeError("private words")


@pytest.fixture
def console(settings):
    class Urls:
        urlpatterns = [path("t/<tenant>/test/", members), path("t/<tenant>/fail/<kind>/", failing), *urls.urlpatterns]
        handler403, handler404, handler500 = urls.handler403, urls.handler404, urls.handler500

    settings.ROOT_URLCONF = Urls


def test_a_stranger_is_sent_to_sign_in_whether_or_not_the_tenant_exists(client, cast):
    for address in ("/t/acme/c/7/", "/t/nowhere/"):
        assert client.get(address).url == f"/sign-in/?next={address}"


def test_the_workspace_names_its_tenant_and_is_never_stored(client, cast):
    client.force_login(cast.agent.user)
    response = client.get("/t/acme/")
    assert "<title>Acme · Supportdesk</title>" in response.text
    assert "no-store" in response["Cache-Control"]
    assert "script-src 'self'" in response["Content-Security-Policy"]
    assert cast.agent.identity not in response.text


def test_another_tenant_looks_the_same_as_none(client, cast):
    client.force_login(cast.outsider.user)
    theirs, missing = client.get("/t/acme/"), client.get("/t/nowhere/")
    assert (theirs.status_code, theirs.text) == (404, missing.text)
    assert "Page not found" in theirs.text


@pytest.mark.parametrize(
    "lose_access", [lambda c: change(c.agent, active=False), lambda c: change(c.acme, suspended=True)]
)
def test_a_member_who_lost_access_gets_404(client, cast, lose_access):
    client.force_login(cast.agent.user)
    lose_access(cast)
    assert client.get("/t/acme/").status_code == 404


@pytest.mark.parametrize(("who", "status"), [("admin", 200), ("agent", 403), ("outsider", 404)])
def test_only_the_tenants_own_admin_opens_an_admin_page(client, cast, console, who, status):
    client.force_login(getattr(cast, who).user)
    assert client.get("/t/acme/test/").status_code == status


def test_a_template_that_queries_late_is_still_in_the_tenants_scope(client, cast, console):
    client.force_login(cast.outsider.user)
    assert re.findall(r"\[(\S+@\S+?)\]", client.get("/t/zeta/test/").text) == ["admin@zeta.example"]


@pytest.mark.parametrize(("kind", "status", "words"), [("missing", 404, "not found"), ("bug", 500, "went wrong")])
def test_a_failing_view_gets_a_plain_page(client, cast, console, kind, status, words):
    client.force_login(cast.admin.user)
    client.raise_request_exception = False
    response = client.get(f"/t/acme/fail/{kind}/")
    assert response.status_code == status
    assert words in response.text
    assert "private words" not in response.text


def test_a_tenants_name_stays_text(client, cast):
    change(cast.acme, name='</script><b>"')
    client.force_login(cast.agent.user)
    assert "<b>" not in client.get("/t/acme/").text


def test_the_workspaces_scripts_and_styles_compress_to_under_150_kb(client, cast):
    client.force_login(cast.agent.user)
    names = set(re.findall(r'"/static/([^"]+\.(?:js|css))"', client.get("/t/acme/").text))
    assert "js/workspace/outbox.js" in names
    files = [client.get("/catalog.js").content, *(Path(finders.find(name)).read_bytes() for name in names)]
    assert sum(len(gzip.compress(content)) for content in files) < 150_000

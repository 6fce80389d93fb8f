import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from supportdesk.chat.models import Turn
from supportdesk.pools.models import Assistant, Checkup, Grant, Pool, TeamRoute, Usage
from tenants.invitations import invite
from tenants.models import ApiToken, AuditEntry, Team, Tenant, User
from tests.support.cast import add_member, change, rows

OURS = [model for model in apps.get_models() if model.__module__.startswith(("supportdesk.", "tenants."))]


def page(model, kind, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{kind}", args=args)


@pytest.fixture
def operator(cast):
    browser = Client()
    browser.force_login(User.objects.create_superuser("operator"), "tenants.backends.PasswordBackend")
    return browser


def test_every_model_has_a_page_and_none_shows_text_identities_or_secrets(desk, cast, foundry, operator):
    desk.socket(cast.agent).ask("kumquat", client_id="persimmon")
    invite(add_member(cast.acme, "new", claimed=False))
    hidden = ["kumquat", "persimmon", cast.agent.identity, foundry.calls[0].response_id, rows(ApiToken).get().digest]
    for model in OURS:
        for url in [page(model, "changelist"), *(page(model, "change", row.pk) for row in rows(model))]:
            response = operator.get(url)
            assert response.status_code == 200, url
            assert [word for word in hidden if word in response.text] == [], url
        assert admin.site.is_registered(model)  # last, since some are registered as the URLs load


@pytest.mark.parametrize("query", ["text__contains=k", "reply__gt=", "conversation__title__startswith=k"])
def test_hidden_text_cannot_be_guessed_through_a_filter(operator, query):
    assert operator.get(f"{page(Turn, 'changelist')}?{query}").status_code == 400


def test_the_admin_site_is_for_operators_only(cast):
    browser = Client()
    browser.force_login(cast.admin.user, "tenants.backends.PasswordBackend")
    assert browser.get(page(Turn, "changelist")).status_code == 302


def test_forms_explain_what_the_rules_forbid(cast, operator):
    pool = {"tenant": cast.acme.pk, "name": "new", "grant": cast.pool.grant_id, "strategy": "least-loaded"}
    pool |= {"max_sessions": 1, "users_per_session": 1, "turns_per_session": 1}
    assert "another tenant" in operator.post(page(Pool, "add"), pool | {"grant": cast.zeta_pool.grant_id}).text
    assert "stateless" in operator.post(page(Pool, "add"), pool | {"strategy": "elastic"}).text
    assert operator.post(page(Pool, "add"), pool).status_code == 302
    _, second = (Team.objects.create(tenant=cast.acme, name=name) for name in ("One", "Two"))
    assert "already exists" in operator.post(page(Team, "change", second.pk), {"name": "One"}).text


def choices(response, field):
    listed = re.search(rf'<select name="{field}".*?</select>', response.text, re.DOTALL)[0]
    return re.findall(r'<option value="\d+"( selected)?>(.*?)</option>', listed)


def test_a_list_of_choices_says_whose_each_is_or_holds_only_the_tenants_own(cast, operator):
    change(cast.zeta, name="<Zeta>")
    name = cast.assistant.name
    offered = {label for _, label in choices(operator.get(page(Pool, "add")), "grant")}
    assert offered == {f"{cast.acme}: {name}", f"&lt;Zeta&gt;: {name}"}
    assert choices(operator.get(page(Pool, "change", cast.pool.pk)), "grant") == [(" selected", name)]


def test_forms_take_no_more_queries_or_templates_with_more_tenants(cast, operator):
    urls = [page(Assistant, "change", cast.assistant.pk), page(Pool, "add"), page(TeamRoute, "add")]

    def work(url):
        with CaptureQueriesContext(connection) as queries:
            return len(operator.get(url).templates), len(queries)

    _, before = ([work(url) for url in urls] for _ in range(2))  # the first round fills caches
    for number in range(5):
        Grant.objects.create(tenant=Tenant.objects.create(slug=f"t{number}"), assistant=cast.assistant)
    assert [work(url) for url in urls] == before
    link = re.search(r'href="([^"]+)">7 tenants<', operator.get(urls[0]).text)[1]
    assert operator.get(link).context["cl"].result_count == 7


def test_long_tables_offer_no_sorting_or_counting_of_every_row(operator):
    listing = operator.get(page(Turn, "changelist"), {"_facets": "True"}).context["cl"]
    assert (listing.add_facets, list(listing.sortable_by)) == (False, [])


def test_a_tenants_page_leads_to_why_doctor_failed_and_to_a_new_grant(cast, operator):
    checks = [{"name": "isolation", "result": "failed", "answer": "403 <b>", "advice": "isolation"}]
    values = {"passed": False, "checks": checks, "made_at": cast.acme.created_at}
    Checkup.objects.create(tenant=cast.acme, grant=cast.pool.grant, **values)
    links = re.findall(r'<a href="([^"]+)"[^>]*>([^<]+)', operator.get(page(Tenant, "change", cast.acme.pk)).text)
    following = {text: url for url, text in links}
    findings = operator.get(following["did not pass doctor"]).text
    assert all(words in findings for words in ("cannot continue", "403 &lt;b&gt;", "takes no turns"))
    assert (" selected", str(cast.acme)) in choices(operator.get(following["Grant the tenant an assistant"]), "tenant")


def test_an_operator_is_offered_only_what_their_rights_allow(cast, operator):
    assert operator.get("/admin/").context["everyday"][0]["name"] == "Tenants"
    change(cast.admin.user, is_staff=True)
    cast.admin.user.user_permissions.add(Permission.objects.get(codename="change_assistant"))
    operator.force_login(cast.admin.user, "tenants.backends.PasswordBackend")
    assert [each["name"] for each in operator.get("/admin/").context["everyday"]] == ["Assistants"]

    url, third = page(Assistant, "change", cast.assistant.pk), Tenant.objects.create(slug="third")
    form = operator.get(url)
    assert "grant_to" not in form.text
    assert operator.post(url, form.context["adminform"].form.initial | {"grant_to": third.pk}).status_code == 302
    assert not rows(Grant, tenant=third)


def test_only_a_blocked_assistant_is_said_to_have_failed_the_isolation_test(cast, operator):
    url = page(Assistant, "change", cast.assistant.pk)
    assert "isolation test" not in operator.get(url).text
    change(cast.assistant, blocked=True)
    assert "isolation test" in operator.get(url).text


def found(operator, model, words):
    return list(operator.get(page(model, "changelist"), {"q": words}).context["cl"].result_list)


@pytest.mark.parametrize("few", [1, 100])
def test_the_audit_log_is_searched_alike_for_common_and_rare_actions(cast, operator, monkeypatch, few):
    monkeypatch.setattr("tenants.admin.FEW_ENTRIES", few)
    first, _, last = (
        AuditEntry.objects.create(tenant=tenant, action=action, via="command")
        for tenant, action in [(cast.zeta, "team.created"), (cast.zeta, "team.deleted"), (cast.acme, "team.created")]
    )
    assert found(operator, AuditEntry, " Team.created ") == [last, first]


def test_a_turns_usage_is_found_by_its_request_id(cast, operator):
    figures = {"tenant": cast.acme, "asked_at": cast.acme.created_at, "wait_ms": 0, "duration_ms": 0}
    made = [Usage.objects.create(turn_number=n, request_id=f"abc{n}", **figures) for n in range(2)]
    assert [found(operator, Usage, words) for words in ("ABC0", "abc", "")] == [made[:1], [], made[::-1]]


def test_turns_are_filtered_by_status_among_the_latest(desk, cast, operator, monkeypatch):
    monkeypatch.setattr("supportdesk.chat.admin.LATEST_TURNS", 1)
    for member in (cast.agent, cast.admin):
        desk.socket(member).ask("hello")

    def askers(**query):
        return [turn.member for turn in operator.get(page(Turn, "changelist"), query).context["cl"].result_list]

    assert askers() == [cast.admin, cast.agent]
    assert [askers(status__exact=each) for each in ("completed", "failed", "running")] == [[cast.admin], [], []]


def test_an_operator_who_is_no_member_lands_on_the_admin_site(operator):
    assert operator.get("/")["Location"] == "/admin/"
    assert "invit" not in Client().get("/admin/login/").text

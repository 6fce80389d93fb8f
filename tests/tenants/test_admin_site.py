import pytest
from django.apps import apps
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from supportdesk.chat.models import Turn
from supportdesk.pools.models import Pool
from tenants.invitations import invite
from tenants.models import ApiToken, Team, User
from tests.support.cast import add_member, rows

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
        assert admin.site.is_registered(model)
        for url in [page(model, "changelist"), *(page(model, "change", row.pk) for row in rows(model))]:
            response = operator.get(url)
            assert response.status_code == 200, url
            assert [word for word in hidden if word in response.text] == [], url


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

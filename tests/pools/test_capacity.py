import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse

from supportdesk.pools import capacity
from supportdesk.pools.configuration import grant_assistant, save_pool
from supportdesk.pools.models import Assistant, Checkup, Grant, Pool, PooledSession, Project, SessionCap
from tenants.models import AuditEntry, Tenant, User
from tests.support.cast import change, rows
from tests.support.services import eventually


def set_quota(cast, sessions):
    capacity.save_project(Project(endpoint=cast.assistant.project_endpoint + "/", session_quota=sessions))


def test_a_tenants_pools_together_stay_within_its_cap(cast):
    capacity.set_cap(cast.acme.pk, 12)
    with pytest.raises(ValidationError, match="add up to 13 sessions, and its cap is 12"):
        save_pool(Pool(tenant=cast.acme, name="vip", grant=cast.pool.grant, max_sessions=3))
    save_pool(Pool(tenant=cast.acme, name="vip", grant=cast.pool.grant, max_sessions=2))
    assert capacity.room_for(cast.pool) == 10
    with pytest.raises(ValidationError, match="its cap is 11"):
        capacity.set_cap(cast.acme.pk, 11)


def test_caps_and_uncapped_pools_together_stay_within_the_quota(cast):
    set_quota(cast, 30)
    capacity.set_cap(cast.acme.pk, 20)
    with pytest.raises(ValidationError, match=r"quota .* by 1\."):
        capacity.set_cap(cast.zeta.pk, 11)
    cast.zeta_pool.max_sessions = 12
    with pytest.raises(ValidationError, match=r"quota .* by 2\.") as refusal:
        save_pool(cast.zeta_pool)
    assert "acme" not in str(refusal.value).lower()
    capacity.set_cap((third := Tenant.objects.create(slug="third")).pk, 5)
    with pytest.raises(ValidationError, match=r"quota .* by 5\."):
        grant_assistant(third.pk, cast.assistant)


def test_a_real_project_has_foundrys_usual_quota_until_told_otherwise(cast):
    change(cast.assistant, project_endpoint="https://account.example/api/projects/one")
    with pytest.raises(ValidationError, match="project one by 10"):
        capacity.set_cap(cast.acme.pk, 1000)
    set_quota(cast, 2000)
    capacity.set_cap(cast.acme.pk, 1000)


def test_a_pool_that_is_over_a_limit_can_still_be_made_smaller(cast):
    SessionCap.objects.create(tenant=cast.acme, sessions=2)
    cast.pool.max_sessions = 5
    save_pool(cast.pool)
    assert rows(Pool).first().max_sessions == 5


@pytest.fixture
def operator(cast):
    browser = Client()
    browser.force_login(User.objects.create_superuser("operator"), "tenants.backends.PasswordBackend")

    def post(page, values, *args):
        return browser.post(reverse(f"admin:pools_{page}", args=args), values, follow=True).text

    return post


def test_the_operators_site_sets_and_lifts_caps_through_the_same_rules(cast, operator):
    assert "its cap is 9" in operator("sessioncap_add", {"tenant": cast.acme.pk, "sessions": 9})
    operator("sessioncap_add", {"tenant": cast.acme.pk, "sessions": 15})
    operator("sessioncap_change", {"sessions": 16}, rows(SessionCap).get().pk)
    operator("sessioncap_delete", {"post": "yes"}, rows(SessionCap).get().pk)
    assert [(entry.action, entry.subject, entry.operator) for entry in rows(AuditEntry)] == [
        ("pools.cap_set", "15", "operator"),
        ("pools.cap_set", "16", "operator"),
        ("pools.cap_lifted", "", "operator"),
    ]


def test_the_operator_makes_an_assistant_with_prices_and_grants_on_one_page(cast, operator):
    values = {"name": "new", "project_endpoint": cast.assistant.project_endpoint, "agent_name": "new"}
    values |= {"idle_timeout": 900, "currency": "EUR", "session_hour_price": "0.1"}
    values |= {"input_token_price": "2", "output_token_price": "8"}
    third = Tenant.objects.create(slug="third")
    set_quota(cast, 20)
    capacity.set_cap(third.pk, 1)
    refused = operator("assistant_add", values | {"grant_to": third.pk})
    assert ("Nothing was changed" in refused, "successfully" in refused, Assistant.objects.count()) == (True, False, 1)

    operator("assistant_add", values | {"grant_to": cast.acme.pk})
    grant = rows(Grant).get(assistant__name="new", assistant__output_token_price=8)
    Checkup.objects.create(tenant=cast.acme, grant=grant, passed=True, checks=[], made_at=cast.acme.created_at)
    operator("grant_delete", {"post": "yes"}, grant.pk)
    assert [entry.action for entry in rows(AuditEntry, subject="new")] == ["pools.granted", "pools.revoked"]


def test_the_operator_drains_sessions_and_runs_doctor(desk, cast, operator, no_follow_up_pause):
    desk.socket(cast.agent).ask("hello")
    chosen = {"action": "drain_at_next_shift", "_selected_action": rows(PooledSession).get().pk}
    assert "Members to move: 1" in operator("pooledsession_changelist", chosen)
    assert rows(PooledSession).get().state == "draining"
    operator("assistant_changelist", {"action": "run_doctor", "_selected_action": cast.assistant.pk})
    eventually(lambda: not rows(Grant, examining_since__isnull=False))
    assert [checkup.passed for checkup in rows(Checkup)] == [True, True]

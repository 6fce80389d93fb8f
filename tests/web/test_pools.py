"""The pool console, as a tenant's admin uses it."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from supportdesk.pools import capacity
from supportdesk.pools.models import Assistant, Checkup, Grant, Placement, Pool, PooledSession, TeamRoute, Usage
from supportdesk.web.pools.urls import urlpatterns
from tenants.models import AuditEntry, Team
from tests.support.cast import add_member, change, rows
from tests.support.scripted_foundry import Gate, Refusal, says
from tests.support.services import eventually


def signed_in(member):
    browser = Client()
    browser.force_login(member.user, "tenants.backends.PasswordBackend")
    return browser


def url(name, *rows):
    return reverse(name, args=["acme", *(row.pk for row in rows)])


@pytest.fixture
def admin(cast):
    return signed_in(cast.admin)


def seat(pool, *members, **fields):
    number = rows(PooledSession, pool=pool).count()
    session = PooledSession.objects.create(
        tenant=pool.tenant, pool=pool, assistant=pool.grant.assistant, number=number, **fields
    )
    for member in members:
        Placement.objects.create(tenant=pool.tenant, member=member, session=session)
    return session


def settings_of(pool, **changes):
    values = {"name": pool.name, "grant": pool.grant_id, "strategy": pool.strategy, "max_sessions": pool.max_sessions}
    return values | {"users_per_session": 80, "turns_per_session": 8} | changes


def confirm(browser, page, **answers):
    """Submit a confirmation as a browser would."""
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
    return browser.post(page.request["PATH_INFO"], hidden | answers, follow=True)


def test_only_the_tenants_own_admins_reach_any_page_and_never_anothers_rows(cast, admin):
    ours, theirs = seat(cast.pool), seat(cast.zeta_pool)
    agent, outsider = signed_in(cast.agent), signed_in(cast.outsider)
    for pattern in urlpatterns:
        depth = len(pattern.pattern.converters) - 1
        own = url(pattern.name, *[cast.pool, ours][:depth])
        assert [each.post(own).status_code for each in (Client(), agent, outsider)] == [302, 403, 404], own
        for foreign in ([cast.zeta_pool, theirs], [cast.pool, theirs])[:depth]:
            assert admin.post(url(pattern.name, *foreign[:depth])).status_code == 404, pattern.name
    assert not rows(AuditEntry, action__startswith="pools.")


def test_a_first_pool_needs_only_a_head_count_and_becomes_the_default(cast, admin):
    rows(Pool, tenant=cast.acme).delete()
    assert "Set up a pool" in admin.get(url("console")).text
    assert admin.get(url("pool-new")).context["form"].initial["head_count"] == 3
    page = admin.post(url("pool-new"), settings_of(cast.pool, max_sessions="", head_count=500), follow=True)
    pool = rows(Pool, tenant=cast.acme).get()
    assert pool.is_default
    assert 500 <= pool.max_sessions * pool.users_per_session <= 1000
    assert "Not tested yet" in page.text
    assert rows(AuditEntry).get(action="pools.created").actor == cast.admin


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"name": "general"}, "Another pool has this name"),
        ({"max_sessions": ""}, "Give a head count"),
        ({"max_sessions": 11}, "its cap is 20"),
        ({"max_sessions": "1e99"}, "whole number"),
        ({"strategy": "elastic"}, "needs a stateless assistant"),
        ({"name": "a\0"}, "Null characters"),
    ],
)
def test_a_bad_pool_is_explained_and_not_made(cast, admin, typed, message):
    capacity.set_cap(cast.acme.pk, 20)
    assert message in admin.post(url("pool-new"), settings_of(cast.pool, name="vip") | typed).text
    assert rows(Pool, tenant=cast.acme).count() == 1


def test_another_tenants_assistant_cannot_be_chosen(cast, admin):
    page = admin.post(url("pool-edit", cast.pool), settings_of(cast.pool, grant=cast.zeta_pool.grant_id))
    assert "valid choice" in page.text


def test_a_shrink_says_how_many_it_moves_and_waits_for_the_answer(cast, admin):
    seat(cast.pool, cast.agent, cast.admin)
    seat(cast.pool, cast.colleague)
    page = admin.post(url("pool-edit", cast.pool), settings_of(cast.pool, max_sessions=1))
    assert "This moves 1 member " in page.text
    assert (rows(Pool).first().max_sessions, rows(PooledSession, state="open").count()) == (10, 2)
    assert "1 member moves at their next shift" in confirm(admin, page, when="next_shift").text
    assert rows(Placement).get(leaving=True).member == cast.colleague
    details = rows(AuditEntry).get(action="pools.changed").details
    assert details == {"max_sessions": [10, 1], "members_moved": 1, "when": "next_shift"}


def test_an_answer_does_not_cover_members_who_arrived_after_the_question(cast, admin):
    session = seat(cast.pool, cast.agent)
    page = admin.get(url("pool-rotate", cast.pool))
    Placement.objects.create(tenant=cast.acme, member=cast.colleague, session=session)
    page = confirm(admin, page, when="now")
    assert ("This moves 2 members" in page.text, rows(PooledSession).get().state) == (True, "open")
    confirm(admin, page, when="now", delete="on")
    assert rows(PooledSession).get(state="retired").delete_confirmed


def test_the_planners_click_applies_at_once_unless_someone_must_be_asked(cast, admin):
    seat(cast.pool, cast.agent, cast.colleague)
    target = url("pool-apply", cast.pool)
    assert admin.post(target, {"max_sessions": 4}).status_code == 302
    page = admin.post(target, {"users_per_session": 1})
    assert "stays there until you decide" in confirm(admin, page, when="unasked").text
    assert "This moves 1 member " in admin.get(url("pool-rebalance", cast.pool)).text
    change(cast.assistant, stateless=True)
    assert "2 members were moved" in admin.post(target, {"strategy": "elastic"}, follow=True).text
    assert 'value="7"' in admin.get(url("pool-edit", cast.pool), {"max_sessions": 7}).text
    cast.pool.refresh_from_db()
    assert (cast.pool.strategy, cast.pool.max_sessions, cast.pool.users_per_session) == ("elastic", 4, 1)


def test_a_new_assistant_cannot_wait_for_the_next_shift(cast, admin):
    seat(cast.pool, cast.agent)
    other = Assistant.objects.create(name="other", project_endpoint=cast.assistant.project_endpoint, agent_name="b")
    grant = Grant.objects.create(tenant=cast.acme, assistant=other)
    page = admin.post(url("pool-edit", cast.pool), settings_of(cast.pool, grant=grant.pk))
    assert "next shift" not in page.text
    confirm(admin, page)
    assert rows(PooledSession).get().retired_because == "assistant_changed"


def test_routes_and_the_default_say_how_many_they_move(cast, admin):
    vip = Pool.objects.create(tenant=cast.acme, name="vip", grant=cast.pool.grant)
    change(cast.agent, team=(gold := Team.objects.create(tenant=cast.acme, name="Gold")))
    seat(cast.pool, cast.agent, cast.colleague, cast.admin)
    assert "Gold" in admin.get(url("pool-routes")).text
    assert "valid choice" in admin.post(url("pool-routes"), {"default": cast.zeta_pool.pk}).text
    page = admin.post(url("pool-routes"), {"default": vip.pk, f"team-{gold.pk}": cast.pool.pk})
    assert ("This moves 2 members" in page.text, rows(TeamRoute).count()) == (True, 0)
    confirm(admin, page)
    assert (rows(TeamRoute).get().pool, rows(Pool).get(tenant=cast.acme, is_default=True)) == (cast.pool, vip)


def test_only_an_unused_pool_can_be_deleted(cast, admin):
    seat(cast.pool)
    spare = Pool.objects.create(tenant=cast.acme, name="spare", grant=cast.pool.grant)
    for pool in (cast.pool, spare):
        admin.post(url("pool-delete", pool))
    assert list(rows(Pool, tenant=cast.acme)) == [cast.pool]


def test_the_live_view_shows_slots_queue_and_failures_but_no_text(desk, cast, foundry, admin):
    change(cast.pool, max_sessions=1, users_per_session=1, turns_per_session=1)
    foundry.script("persimmon", Refusal(500, "server_error"))
    foundry.script("kumquat", says("medlar", gate := Gate()))
    ana, bob = desk.socket(cast.agent), desk.socket(cast.colleague)
    ana.ask("persimmon")
    ana.streaming(ana.send("kumquat"))
    bob.when(waiting := bob.send("quince"))
    seat(cast.pool, state="retired", retired_because="never_ready", retired_at=timezone.now())
    page = admin.get(url("pool", cast.pool)).text
    gate.set()
    bob.ended(waiting)
    expected = ["Awake", "1 of 1", cast.colleague.email, "Waiting for a free slot", "500 server_error", "req-7"]
    assert [words for words in [*expected, "over its size", "was replaced"] if words not in page] == []
    hidden = ["persimmon", "kumquat", "medlar", "quince", cast.agent.identity, foundry.calls[1].response_id]
    assert [words for words in hidden if words in page] == []


def test_doctor_runs_once_in_the_background_and_its_result_stays_on_the_page(cast, foundry, admin, no_follow_up_pause):
    gate, foundry.fences_chains = Gate(), False
    foundry.default = lambda call: says(gate, "ready")
    for _ in range(2):
        assert "Testing…" in admin.post(url("pool-doctor", cast.pool), follow=True).text
    assert "paused" in admin.post(url("pool-pause", cast.pool), follow=True).text  # so it holds no lock
    gate.set()
    eventually(lambda: "Testing…" not in admin.get(url("pool-live", cast.pool)).text)
    page = admin.get(url("pool", cast.pool)).text
    assert ("takes no questions until it passes" in page, "x-ms-user-identity" in page) == (True, True)
    assert len(foundry.calls) == 4
    assert rows(AuditEntry, action="doctor.blocked").count() == 2


def test_the_busy_shift_is_only_for_a_demo_tenant_in_the_demo(cast, admin, settings):
    for settings.DEMO, is_demo in ((True, False), (False, True)):
        change(cast.acme, is_demo=is_demo)
        assert "busy shift" not in admin.get(url("pool", cast.pool)).text
        assert admin.post(url("pool-busy-shift", cast.pool)).status_code == 404


def test_a_pool_that_the_list_calls_over_its_size_says_so_on_its_own_page(cast, admin):
    change(cast.pool, max_sessions=1, users_per_session=2)
    assert "Over its size" in admin.get(url("console")).text
    assert "Give it more sessions" in admin.get(url("pool", cast.pool)).text


def test_a_failure_from_yesterday_shows_its_day(cast, admin):
    asked = timezone.now() - timedelta(hours=23)
    failure = {"status": "failed", "asked_at": asked, "wait_ms": 0, "duration_ms": 0}
    Usage.objects.create(tenant=cast.acme, pool=cast.pool, turn_number=1, **failure)
    assert f"{asked.day} {asked:%b, %H:%M:%S}" in admin.get(url("pool-live", cast.pool)).text


def test_a_new_pool_asks_for_a_test_only_if_its_assistant_has_had_none(cast, admin):
    def create(name):
        return admin.post(url("pool-new"), settings_of(cast.pool, name=name), follow=True).text

    assert "Test its assistant before" in create("first")
    Checkup.objects.create(tenant=cast.acme, grant=cast.pool.grant, passed=True, checks=[], made_at=timezone.now())
    assert "Test its assistant before" not in create("second")


def test_no_page_needs_more_queries_for_more_rows(cast, admin):
    def grow(n):
        pool = Pool.objects.create(tenant=cast.acme, name=f"pool {n}", grant=cast.pool.grant)
        team = Team.objects.create(tenant=cast.acme, name=f"team {n}")
        TeamRoute.objects.create(tenant=cast.acme, team=team, pool=pool)
        seat(cast.pool, state="retired", retired_at=timezone.now())
        failure = {"status": "failed", "asked_at": timezone.now(), "wait_ms": 0, "duration_ms": 0}
        Usage.objects.create(tenant=cast.acme, pool=cast.pool, turn_number=n, **failure)
        return seat(cast.pool, add_member(cast.acme, f"m{n}", claimed=False), used_at=timezone.now())

    def queries(page):
        with CaptureQueriesContext(connection) as made:
            assert admin.get(page).status_code == 200
        return len(made)

    pages = [url("console"), url("pool-routes"), url("pool-session", cast.pool, grow(0))]
    pages += [url(name, cast.pool) for name in ("pool", "pool-live", "pool-edit", "pool-rotate", "pool-retired")]
    before = [queries(page) for page in pages]
    for n in range(1, 5):
        grow(n)
    assert [queries(page) for page in pages] == before
    assert max(before) <= 16

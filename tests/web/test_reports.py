import csv
import io
import itertools
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from supportdesk.pools.models import Usage
from supportdesk.pools.reports.rollup import roll_up
from supportdesk.web.reports import planning
from tests.support.cast import change

numbers = itertools.count(10**6)


def browser(member):
    client = Client()
    client.force_login(member.user, "tenants.backends.PasswordBackend")
    return client


def yesterday():
    return timezone.now().replace(hour=9, minute=0, second=0, microsecond=0) - timedelta(days=1)


def add_turns(cast, count=1, apart=0, **fields):
    values = {"status": "completed", "wait_ms": 0, "duration_ms": 60_000, "member": cast.agent} | fields
    times = [yesterday() + timedelta(seconds=apart * at) for at in range(count)]
    Usage.objects.bulk_create(
        Usage(tenant=cast.acme, pool=cast.pool, turn_number=next(numbers), asked_at=at, started_at=at, **values)
        for at in times
    )


@pytest.fixture
def get(cast):
    cache.clear()
    admin = browser(cast.admin)
    return lambda name, **query: admin.get(
        reverse(name, args=["acme", *[cast.pool.pk] * name.startswith("pool")]), query
    )


@pytest.mark.parametrize("name", ["pool-report", "pool-planner", "pool-planner-result"])
def test_only_the_pools_own_admins_may_look(cast, name):
    url = reverse(name, args=["acme", cast.pool.pk])
    assert [browser(each).get(url).status_code for each in (cast.admin, cast.agent, cast.outsider)] == [200, 403, 404]
    assert browser(cast.outsider).get(reverse(name, args=["zeta", cast.pool.pk])).status_code == 404


def test_a_real_turn_is_in_the_report_as_soon_as_it_ends(desk, cast, get):
    assert "No turns in this period" in get("pool-report").text
    desk.socket(cast.agent).ask("Hello")
    assert get("pool-report", period="day").context["total"].counts["completed"] == 1


def test_a_throttled_model_is_told_from_a_full_pool(cast, get):
    add_turns(cast, 3, retried_for="model_throttled")
    add_turns(cast, retried_for="model_throttled", problem="model_throttled", status="failed")
    add_turns(cast, 2, queued_for="pool_full", wait_ms=1500)
    add_turns(cast, 5, queued_for="pool_full", wait_ms=200)
    delays = get("pool-report").context["delays"]
    assert [each[:2] for each in delays] == [(4, "The model was throttled"), (2, "The pool was full")]


def test_the_number_of_queries_does_not_grow_with_the_history(cast, get):
    counts = []
    for turns, period in (1, "week"), (300, "month"):
        add_turns(cast, turns, apart=-3600)
        roll_up()
        with CaptureQueriesContext(connection) as queries:
            get("pool-report", period=period)
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 12


def test_the_page_and_the_export_price_the_same_turns_alike(cast, get):
    change(cast.assistant, idle_timeout=1740, session_hour_price=2, input_token_price=3, output_token_price=10)
    change(cast.pool, name="=Muñoz")
    for member in cast.agent, cast.colleague:
        add_turns(cast, member=member, input_tokens=500_000, output_tokens=100_000)
    cost = get("pool-report").context["cost"]
    assert (cost["total"], cost["unpooled_total"], cost["saved"]) == ("6.00 USD", "7.00 USD", "1.00 USD")
    file = get("usage-export", first=yesterday().date(), last=yesterday().date() + timedelta(days=9))
    day, today = csv.DictReader(io.StringIO(file.content.decode("utf-8-sig")))
    assert (day["pool"], day["turns"], day["session_hours"], day["note"]) == ("'=Muñoz", "2", "0.5000", "")
    assert (day["total_cost"], day["session_per_member_total_cost"]) == ("6.0000", "7.0000")
    assert (today["turns"], today["note"]) == ("0", "day not over")


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2024-02-02", "2024-02-01", "comes before"),
        ("2020-01-01", "2024-01-01", "at most 366"),
        ("9999-12-31", "9999-12-31", "not begun"),
        ("01/02/2024", "2024-03-01", "valid date"),
    ],
)
def test_an_export_of_impossible_days_says_why(get, first, last, words):
    response = get("usage-export", first=first, last=last)
    assert (response.status_code, words in response.text) == (400, True)


def test_another_tenants_pool_cannot_be_exported(cast, get):
    assert get("usage-export", first="2024-01-01", last="2024-01-01", pool=cast.zeta_pool.pk).status_code == 400


def test_the_planner_says_when_history_is_too_short(cast, get):
    add_turns(cast, 3)
    assert "this pool has had 3" in get("pool-planner-result").text


def test_the_planner_holds_no_connection_replays_once_and_admits_when_nothing_is_quick_enough(cast, get, monkeypatch):
    held = []

    def here(work, *args, **kwargs):
        held.append(connection.connection)
        return work(*args, **kwargs)

    monkeypatch.setattr(planning, "in_child_process", here)
    add_turns(cast, 200, apart=-1500)  # each wakes the session
    for _ in range(2):
        page = get("pool-planner-result").text
        assert ("No setting keeps" in page, "Apply" in page) == (True, False)
    assert held == [None]

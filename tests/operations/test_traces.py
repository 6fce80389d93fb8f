"""What erasing and purging leave behind, when every feature has been used."""

import io
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from supportdesk.knowledge import shelf
from supportdesk.knowledge.models import IndexPart
from supportdesk.operations.export import tenant_tables
from tenants.models import Membership, User
from tests.support.cast import PASSWORD, rows
from tests.support.identity_provider import IdentityProvider, person
from tests.support.people import act, admin_url, new_operator, signed_in
from tests.support.routes import PRIVATE, address, furnish, stored

HINT = "opaque-but-theirs"


@pytest.fixture
def acme(desk, cast, no_follow_up_pause, settings, monkeypatch, tmp_path):
    """The agent has also linked Microsoft, been changed in the admin site, had a hand-over and been locked out."""
    things, agent = furnish(desk, cast.agent, cast.pool), cast.agent
    with IdentityProvider(tmp_path) as microsoft:
        browser = signed_in(agent.user)
        microsoft.serve(settings, monkeypatch)
        leaving = browser.post(reverse("entra-link"), {"current": PASSWORD})
        assert microsoft.complete(browser, leaving, person(agent.email, login_hint=HINT)).status_code == 200
    operator = new_operator()
    moved = operator.post(
        admin_url(Membership, "change", agent.pk), {"role": "agent", "team": things.team, "active": 1}
    )
    assert moved.status_code == 302
    act(operator, "reset_links", agent.user)
    for giver, taker in ((cast.colleague, agent), (agent, cast.colleague)):
        api = desk.api(giver)
        path = f"/conversations/{api.post('/conversations').json()['id']}/hand-over"
        api.post(path, json={"to": taker.pk, "note": PRIVATE if taker == agent else "Yours"}).raise_for_status()
    guesser, guess = Client(), {"username": agent.email, "password": PRIVATE}
    assert [guesser.post(reverse("sign-in"), guess).status_code for _ in range(10)][-1] == 429
    return things


def tables_with(*words):
    tables = stored() | {"sessions": [session.get_decoded() for session in Session.objects.all()]}
    return {(table, word) for table, content in tables.items() for word in words if word in str(content).lower()}


def test_an_erased_member_leaves_no_name_or_word_and_the_count_of_guesses_stays(cast, acme, caplog):
    traces = (cast.agent.email, cast.agent.user.username, person(cast.agent.email)["oid"], HINT, PRIVATE)
    assert {word for _, word in tables_with(*traces)} == set(traces)
    signed_in(cast.admin.user).post(address("erase-member", acme), {"email": cast.agent.email})
    assert tables_with(*traces) == set()
    assert [word for word in traces if word in caplog.text] == []
    assert AccessAttempt.objects.get().failures_since_start == 10  # or erasing a namesake would buy more guesses


def test_a_purged_tenant_leaves_nothing_and_its_neighbour_loses_nothing(desk, cast, acme, monkeypatch):
    for module in ("operations.janitor", "chat.deletion"):
        monkeypatch.setattr(f"supportdesk.{module}.SETTLING", timedelta(0))
    furnish(desk, cast.outsider, cast.zeta_pool)
    monkeypatch.setattr(shelf, "RECENT_PASSAGES", 0)
    shelf.store_index(cast.acme.pk)
    assert rows(IndexPart, tenant=cast.acme).exists()
    assert shelf.shelf.get(cast.acme.pk)

    def counts(tenant):
        tables = (model for model in tenant_tables() if model._meta.app_label != "reports")
        return {model: rows(model, tenant=tenant.pk).count() for model in tables}

    neighbours = counts(cast.zeta)
    call_command("purge-tenant", "acme", confirm="acme", stdout=io.StringIO())
    assert (set(counts(cast.acme).values()), counts(cast.zeta)) == ({0}, neighbours)
    assert tables_with("acme", HINT) == set()
    assert shelf.shelf.get(cast.acme.pk) is None
    assert {str(user) for user in User.objects.all()} == {cast.outsider.email, "operator"}

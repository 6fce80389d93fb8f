"""The database itself keeps tenants apart."""

import re

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction
from django_scopes import ScopeError

from supportdesk.chat import sql
from supportdesk.chat.models import Conversation
from supportdesk.pools.models import Pool, PooledSession
from tenants.models import Membership, Team, TenantOwned
from tenants.scope import tenant_scope
from tests.support.cast import change, rows

OWNED = [model for model in apps.get_models() if issubclass(model, TenantOwned)]


def test_every_table_belongs_to_a_tenant_unless_it_is_known_not_to():
    ours = [model for model in apps.get_models() if model.__module__.startswith(("supportdesk.", "tenants."))]
    accounts, operators = {"User", "EntraAccount", "EntraSession"}, {"Tenant", "Installation", "Assistant", "Project"}
    assert {model.__name__ for model in ours if model not in OWNED} == accounts | operators


@pytest.mark.parametrize("model", OWNED)
def test_a_query_with_no_scope_raises(model):
    with pytest.raises(ScopeError):
        list(model.objects.all())


def test_a_scope_shows_one_tenant_and_cannot_be_empty(cast):
    with tenant_scope(cast.zeta.pk):
        assert list(Membership.objects.all()) == [cast.outsider]
    with pytest.raises(TypeError):
        tenant_scope(None)


def test_a_row_cannot_point_into_another_tenant_however_it_is_written(cast):
    theirs = Team.objects.create(tenant=cast.zeta, name="Theirs")
    attempts = [
        lambda: Membership.objects.create(tenant=cast.acme, email="new@acme.example", team=theirs),
        lambda: change(cast.agent, team=theirs),
        lambda: change(theirs, tenant=cast.acme),
        lambda: Conversation.objects.bulk_create([Conversation(tenant=cast.acme, member=cast.outsider)]),
        lambda: Pool.objects.create(tenant=cast.acme, name="borrowed", grant=cast.zeta_pool.grant),
        lambda: connection.cursor().execute("UPDATE tenants_membership SET team_id = %s", [theirs.pk]),
    ]
    for attempt in attempts:
        with pytest.raises(IntegrityError, match=r"another tenant|cannot change"), transaction.atomic():
            attempt()
    change(cast.outsider, team=theirs)
    assert rows(Membership, team=theirs).count() == 1


def test_a_membership_keeps_its_user_and_identity_and_a_session_its_pool(cast):
    session = PooledSession.objects.create(tenant=cast.acme, pool=cast.pool, assistant=cast.assistant, number=0)
    other = Pool.objects.create(tenant=cast.acme, name="other", grant=cast.pool.grant)
    for row, fields in [
        (cast.agent, {"user": cast.outsider.user}),
        (cast.agent, {"user": None}),
        (cast.agent, {"identity": "chosen"}),
        (session, {"pool": other}),
    ]:
        with pytest.raises(IntegrityError, match="cannot change"), transaction.atomic():
            change(row, **fields)


def test_every_plain_sql_statement_names_the_tenant():
    statements = [text for text in vars(sql).values() if isinstance(text, str) and re.match(r"\s*[A-Z]{6} ", text)]
    assert len(statements) > 10
    assert [text for text in statements if ":tenant" not in text] == []

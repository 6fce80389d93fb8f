import io

import pytest
from django.core.management import CommandError, call_command

from supportdesk.pools.models import Assistant, Placement, Pool, PooledSession, TeamRoute
from tenants.access import member_for_token
from tenants.models import AuditEntry, Membership, Tenant
from tests.support.cast import rows

pytestmark = pytest.mark.django_db

SETUP = """
[[assistants]]
name = "support"
project_endpoint = "https://account.example/api/projects/one"
agent_name = "support"

[[tenants]]
slug = "acme"
name = "Acme Muñoz"
pools = [{ name = "general", assistant = "support", default = true }, { name = "vip", assistant = "support" }]
teams = [{ name = "Billing", pool = "vip" }]
members = [{ email = "Ana@Acme.example", role = "admin", team = "Billing" }, { email = "bob@acme.example" }]
"""


def run(*words):
    call_command(*words, stdout=(out := io.StringIO()))
    return out.getvalue().splitlines()


@pytest.fixture
def apply(tmp_path):
    def apply(text, encoding="utf-8"):
        (tmp_path / "setup.toml").write_text(text, encoding)
        return run("apply", str(tmp_path / "setup.toml"))

    return apply


def test_it_creates_what_the_file_names_and_a_second_run_changes_nothing(apply):
    assert "granted assistant support to acme" in apply(SETUP)
    pool = rows(Pool).get(is_default=True)
    assert (pool.strategy, pool.max_sessions, pool.users_per_session, pool.turns_per_session) == (
        "least-loaded",
        10,
        80,
        8,
    )
    ana = rows(Membership).get(email="ana@acme.example")
    assert (ana.role, rows(TeamRoute).get(team=ana.team).pool.name) == ("admin", "vip")
    assert apply(SETUP.replace("\n", "\r\n"), "utf-8-sig") == ["Nothing changed."]


def test_it_changes_only_the_keys_given_and_deletes_nothing(apply):
    apply(SETUP)
    update = """[[tenants]]
    slug = "acme"
    pools = [{ name = "vip", default = true, max_sessions = 3 }]
    members = [{ email = "bob@acme.example", active = false }]"""
    assert apply(update) == [
        "changed pool acme/vip: max_sessions 10 -> 3, is_default False -> True",
        "changed pool acme/general: is_default True -> False",
        "changed member acme/bob@acme.example: active True -> False",
    ]
    assert [(pool.name, pool.is_default) for pool in rows(Pool)] == [("general", False), ("vip", True)]
    assert (Tenant.objects.get().name, rows(Membership).count()) == ("Acme Muñoz", 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("https://", "http://", "assistant support: project_endpoint: The endpoint must be https"),
        ('agent_name = "support"', 'agent_name = "../x"', "agent_name"),
        ('team = "Billing" }', 'team = "Biling" }', "There is no team .Biling. .known: Billing"),
        ('pool = "vip"', 'pool = "gold"', "there is no pool 'gold'"),
        ("default = true", "max_session = 3", "tenants #1 pools #1 max_session: unknown key"),
        ("default = true", "max_sessions = 0", "max_sessions"),
        ("default = true", 'strategy = "elastic"', "needs a stateless assistant"),
        ("default = true", 'strategy = "best"', "strategy"),
        ("bob@acme.example", "ana@acme.example", "listed more than once"),
        ("bob@acme.example", "bob", "valid email"),
        ('"admin"', '"boss"', "role"),
        ('slug = "acme"', 'slug = "a/b"', "slug"),
        ('slug = "acme"', "slug = acme", "not valid TOML.*line 8"),
    ],
)
def test_a_bad_file_names_its_fault_and_changes_nothing(apply, old, new, message):
    with pytest.raises(CommandError, match=message):
        apply(SETUP.replace(old, new))
    assert (Assistant.objects.count(), Tenant.objects.count()) == (0, 0)


def test_an_assistant_stays_stateless_while_a_pool_depends_on_that(apply):
    apply(
        SETUP.replace('agent_name = "support"', 'agent_name = "s"\nstateless = true').replace(
            "default = true", 'strategy = "elastic"'
        )
    )
    with pytest.raises(CommandError, match="must stay stateless"):
        apply('[[assistants]]\nname = "support"\nstateless = false')


def test_token_prints_one_token_a_line_or_none_at_all(apply):
    apply(SETUP)
    tokens = run("token", "acme", "bob@acme.example", "ANA@acme.example")
    assert [member_for_token(token).email for token in tokens] == ["bob@acme.example", "ana@acme.example"]
    with pytest.raises(CommandError, match=r"no active member eve@acme\.example"):
        run("token", "acme", "bob@acme.example", "eve@acme.example")


def test_invite_prints_a_link_on_the_public_address(apply, settings):
    apply(SETUP)
    settings.PUBLIC_URL = "https://desk.example"
    assert run("invite", "acme", "bob@acme.example")[0].startswith("https://desk.example/invit")
    with pytest.raises(CommandError, match="no tenant 'zeta'"):
        run("invite", "zeta", "bob@acme.example")


def test_it_sets_prices_quotas_and_caps_and_judges_them_together(apply):
    apply(SETUP)
    limits = """projects = [{ endpoint = "https://Account.example/api/projects/one/", session_quota = %d }]
    assistants = [{ name = "support", currency = "eur", session_hour_price = 0.07, input_token_price = "1.25" }]
    tenants = [{ slug = "acme", session_cap = %d, pools = [{ name = "vip", max_sessions = 2 }] }]"""
    for quota, cap, message in ((11, 12, "quota of the Foundry project one by 1"), (12, 11, "its cap is 11")):
        with pytest.raises(CommandError, match=f"Nothing was changed.*{message}"):
            apply(limits % (quota, cap))
    assert "changed tenant acme: session_cap none -> 12" in apply(limits % (12, 12))
    assert apply(limits % (12, 12)) == ["Nothing changed."]
    assistant = Assistant.objects.get()
    assert (assistant.currency, str(assistant.session_hour_price)) == ("EUR", "0.0700")
    assert apply(limits % (12, 0)) == ["changed tenant acme: session_cap 12 -> none"]


def test_a_smaller_pool_moves_nobody_and_says_so(apply):
    apply(SETUP.replace('pool = "vip"', 'pool = "general"'))
    pool = rows(Pool).first()
    for number, member in enumerate(rows(Membership)):
        session = PooledSession.objects.create(
            pool=pool, tenant=pool.tenant, assistant=pool.grant.assistant, number=number
        )
        Placement.objects.create(tenant=pool.tenant, member=member, session=session)
    said = apply('tenants = [{ slug = "acme", pools = [{ name = "general", max_sessions = 1 }] }]')
    assert said[-1].startswith("kept 1 of pool acme/general's members in their sessions")
    assert rows(Placement, session__isnull=False, leaving=False).count() == 2


def test_it_is_audited_trusts_directories_and_spares_the_last_admin(apply):
    directory = "11111111-2222-3333-4444-555555555555"
    apply(SETUP.replace('slug = "acme"', f'slug = "acme"\nentra_directories = ["{directory}"]'))
    kinds = {entry.action.partition(".")[0] for entry in rows(AuditEntry, via="command")}
    assert kinds == {"tenant", "pools", "team", "member", "entra"}
    with pytest.raises(CommandError, match=r"Nothing was changed.*last admin"):
        apply(SETUP.replace('role = "admin"', 'role = "agent"'))


def test_an_empty_file_is_refused_and_an_odd_space_makes_no_second_team(apply):
    with pytest.raises(CommandError, match="names no assistant or tenant"):
        apply("")
    apply(SETUP.replace("Billing", "Billing desk"))
    assert apply(SETUP.replace("Billing", "billing\u00a0desk")) == ["Nothing changed."]

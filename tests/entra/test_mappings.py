from itertools import compress
from types import SimpleNamespace

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from tenants.entra.configuration import distrust_directory, remove_mapping, save_mapping, trust_directory
from tenants.entra.models import Mapping, TrustedDirectory
from tenants.entra.placement import judge
from tenants.members import change_member
from tenants.models import AuditEntry, Membership, Team
from tests.support.cast import PASSWORD, add_member, change, rows
from tests.support.identity_provider import DIRECTORY, OTHER_DIRECTORY, OVERAGE, person

AGENTS, BILLING, LEADS = (f"cccccccc-0000-4000-8000-00000000000{number}" for number in (1, 2, 3))


def add_mapping(tenant, value, **fields):
    mapping = Mapping(tenant=tenant, directory=rows(TrustedDirectory, tenant=tenant).first(), value=value, **fields)
    save_mapping(mapping)
    return mapping


@pytest.fixture
def arrive(cast, microsoft):
    """Signs Ana in with these groups, and gives her (active, role, team) at Acme."""
    add_mapping(cast.acme, AGENTS)
    add_mapping(cast.acme, BILLING.upper(), team=Team.objects.create(tenant=cast.acme, name="Billing"))
    add_mapping(cast.acme, LEADS, role="admin")

    def arrive(*groups, **claims):
        arrive.page = microsoft.sign_in(Client(), person("ana@acme.example", groups=list(groups) or None, **claims))
        return ana().values_list("active", "role", "team__name").first()

    return arrive


def ana():
    return rows(Membership, email="ana@acme.example", tenant__slug="acme")


def test_an_admin_is_told_that_a_mapping_can_undo_a_change_or_an_erasure(arrive, cast, client):
    arrive(AGENTS)
    client.force_login(cast.admin.user)
    for member, told in ((ana().get(), True), (cast.agent, False)):
        assert ("can undo a change" in client.get(f"/t/acme/admin/members/{member.pk}/").text) == told
        assert ("a member again" in client.get(f"/t/acme/admin/privacy/erase/{member.pk}/").text) == told


def test_each_sign_in_gives_and_takes_membership_role_and_team(arrive):
    assert arrive() is None
    assert arrive(BILLING, LEADS) == (True, "admin", "Billing")
    assert arrive.page.request["PATH_INFO"] == "/t/acme/"
    assert arrive(AGENTS) == (True, "agent", None)
    assert arrive() == (False, "agent", None)
    assert arrive.page.status_code == 403
    assert arrive(BILLING) == (True, "agent", "Billing")
    assert set(rows(AuditEntry, action__startswith="member.").values_list("via", flat=True)) == {"system"}


def test_someone_an_admin_deactivated_stays_out(arrive):
    arrive(AGENTS)
    change_member(ana().get(), active=False)
    assert arrive(LEADS) == arrive() == arrive(AGENTS) == (False, "agent", None)


def test_an_admins_deactivation_counts_even_after_an_earlier_one_by_mapping(arrive):
    arrive(AGENTS)
    arrive()
    change_member(ana().get(), active=True)
    change_member(ana().get(), active=False)
    assert arrive(AGENTS) == (False, "agent", None)


def test_a_deactivated_invitation_is_not_claimed(cast, arrive):
    add_member(cast.acme, "ana", claimed=False, active=False)
    assert arrive(LEADS) == (False, "agent", None)
    assert ana().get().user is None


def test_an_invited_member_loses_only_what_the_mappings_gave(cast, arrive):
    add_member(cast.acme, "ana", claimed=False, team=Team.objects.create(tenant=cast.acme, name="Night"))
    assert arrive() == arrive(AGENTS) == (True, "agent", "Night")
    assert arrive(BILLING, LEADS) == (True, "admin", "Billing")
    assert arrive() == (True, "agent", "Night")


def test_losing_a_mapping_never_promotes(cast, arrive):
    add_member(cast.acme, "ana", claimed=False, role="admin")
    assert arrive(AGENTS) == arrive() == (True, "agent", None)


def test_the_last_admin_stays_until_there_is_another(cast, arrive):
    arrive(LEADS)
    change(cast.admin, role="agent")
    assert arrive(BILLING) == arrive() == (True, "admin", "Billing")
    assert rows(AuditEntry, action="entra.last_admin_kept").count() == 2
    change(cast.admin, role="admin")
    assert arrive()[0] is False


def test_group_overage_neither_gives_nor_takes_and_says_so(client, cast, arrive):
    assert arrive(**OVERAGE) is None
    assert "too many groups" in arrive.page.text
    arrive(BILLING, LEADS)
    assert arrive(**OVERAGE) == arrive(hasgroups=True) == (True, "admin", "Billing")
    assert (arrive.page.status_code, "too many groups" in arrive.page.text) == (200, True)
    arrive()
    assert arrive(**OVERAGE)[0] is False
    client.force_login(cast.admin.user)
    assert "At 4 sign-ins" in client.get("/t/acme/admin/sign-in/").text


def test_app_roles_still_give_and_take_during_overage(cast, arrive):
    remove_mapping(rows(Mapping, value=LEADS).get())
    add_mapping(cast.acme, "Desk.Admin", kind="app_role", role="admin")
    assert arrive(roles=["Desk.Admin"], **OVERAGE) == (True, "admin", None)
    assert arrive(**OVERAGE) == (True, "agent", None)


def test_a_mapping_counts_only_for_its_own_tenant_and_directory(cast, microsoft, arrive):
    trust_directory(cast.zeta.pk, DIRECTORY)
    trust_directory(cast.acme.pk, OTHER_DIRECTORY)
    add_mapping(cast.zeta, "Desk.Admin", kind="app_role", role="admin")
    assert arrive(AGENTS, roles=["Desk.Admin", LEADS]) == (True, "agent", None)
    assert rows(Membership, tenant=cast.zeta, email="ana@acme.example").get().is_admin
    visitor = person("bo@other.example", OTHER_DIRECTORY, groups=[LEADS], roles=["Desk.Admin"])
    assert microsoft.sign_in(Client(), visitor).status_code == 403


def test_a_password_cannot_keep_what_a_mapping_gave(client, cast, microsoft, arrive):
    client.force_login(cast.agent.user)
    leaving = client.post("/account/microsoft/link/", {"current": PASSWORD})
    microsoft.complete(client, leaving, person("agent@acme.example", groups=[LEADS]))
    assert client.get("/t/acme/admin/sign-in/").status_code == 200
    assert "Microsoft only" in client.post("/account/microsoft/unlink/", {"current": PASSWORD}).text
    (by_password := Client()).force_login(cast.agent.user)
    assert by_password.get("/t/acme/").status_code == 403

    distrust_directory(rows(TrustedDirectory).get())
    assert by_password.get("/t/acme/").wsgi_request.member.role == "agent"


def test_a_sign_in_name_that_is_no_email_is_explained(microsoft, arrive):
    assert "not an email address" in microsoft.sign_in(Client(), person("+34600000000", groups=[AGENTS])).text


@given(st.lists(st.tuples(st.sampled_from(["group", "app_role"]), st.sampled_from(["agent", "admin"]), st.booleans())))
def test_overage_never_promotes_or_demotes_against_what_the_full_token_would_say(table):
    mappings = [Mapping(kind=kind, role=role, value=str(number)) for number, (kind, role, _) in enumerate(table)]
    held = frozenset(mapping.value for mapping in compress(mappings, [row[2] for row in table]))
    full, short = (judge(mappings, SimpleNamespace(groups=groups, app_roles=held)) for groups in (held, None))
    for present in ("agent", "admin"):
        assert short.role(present) in (present, full.role(present))

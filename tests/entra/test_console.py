from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from websockets.exceptions import InvalidStatus

from tenants.entra.configuration import trust_directory
from tenants.entra.models import EntraAccount, Mapping, Requirement, TrustedDirectory
from tenants.errors import Refused
from tenants.invitations import invite
from tenants.members import change_member
from tenants.models import AuditEntry, Membership, Team, User
from tests.support.cast import PASSWORD, add_member, rows
from tests.support.clients import SocketClient
from tests.support.identity_provider import DIRECTORY, OTHER_DIRECTORY, person
from tests.support.services import eventually

PAGE = "/t/acme/admin/sign-in/"
GROUP = "cccccccc-0000-4000-8000-000000000001"


def signed_in(member):
    client = Client()
    client.force_login(member.user)
    return client


def linked(microsoft, member, **claims):
    client = signed_in(member)
    leaving = client.post("/account/microsoft/link/", {"current": PASSWORD})
    microsoft.complete(client, leaving, person(member.email, **claims))
    return client


def socket_of(desk, client):
    headers = {"Origin": desk.url, "Cookie": f"sessionid={client.cookies['sessionid'].value}"}
    socket = SocketClient(desk.url, "acme", headers=headers)
    desk.callback(socket.close)
    return socket


def assert_shut_out(desk, client, socket, page_status):
    assert eventually(lambda: socket.close_code, 5) == 4401
    assert client.get("/t/acme/").status_code == page_status
    assert client.get("/api/v1/conversations", headers={"X-Tenant": "acme"}).status_code == 401
    with pytest.raises(InvalidStatus):
        socket_of(desk, client)


def logged(prefix):
    return list(rows(AuditEntry, action__startswith=prefix).values_list("action", "actor"))


@pytest.fixture
def mapping(microsoft):
    return {"directory": rows(TrustedDirectory).get().pk, "kind": "group", "value": GROUP, "role": "agent"}


@pytest.fixture
def operator(cast):
    client = Client()
    client.force_login(User.objects.create_superuser("operator"))
    return client


def test_requiring_entra_stops_passwords_at_pages_the_api_and_open_sockets(desk, cast, microsoft):
    agent, admin = signed_in(cast.agent), linked(microsoft, cast.admin)
    by_password, by_entra, by_token = socket_of(desk, agent), socket_of(desk, admin), desk.socket(cast.admin)
    admin.post(f"{PAGE}require/")
    assert_shut_out(desk, agent, by_password, 403)
    assert (by_entra.close_code, by_token.close_code) == (None, None)
    assert "Link your Microsoft account" in agent.get("/t/acme/").text
    assert signed_in(cast.outsider).get("/t/zeta/").status_code == 200
    assert linked(microsoft, cast.colleague).get("/t/acme/").status_code == 200

    path = urlsplit(invite(new := add_member(cast.acme, "new", claimed=False))).path
    Client().post(path, {"password": "plum gravel lantern", "again": "plum gravel lantern"})
    assert rows(Membership, pk=new.pk).get().user is None

    admin.post(f"{PAGE}allow-passwords/")
    assert agent.get("/t/acme/").status_code == 200
    assert logged("entra.require") == [("entra.required", cast.admin.pk), ("entra.requirement_lifted", cast.admin.pk)]


def test_a_deactivated_member_is_refused_alike_on_pages_the_api_and_a_new_socket(desk, cast, microsoft):
    agent = linked(microsoft, cast.agent)
    socket = socket_of(desk, agent)
    change_member(cast.agent, active=False)
    assert_shut_out(desk, agent, socket, 404)
    assert microsoft.sign_in(Client(), person(cast.agent.email)).status_code == 403


def test_an_admin_who_came_by_password_cannot_require_entra(cast, microsoft):
    linked(microsoft, cast.admin)
    assert "cannot lock yourself out" in signed_in(cast.admin).post(f"{PAGE}require/", follow=True).text
    assert not rows(Requirement)


def test_an_admin_adds_changes_and_removes_a_mapping(cast, mapping):
    admin = signed_in(cast.admin)
    assert "not by its name" in admin.post(f"{PAGE}mappings/new/", mapping | {"value": "Support"}).text
    assert GROUP in admin.post(f"{PAGE}mappings/new/", mapping | {"value": f" {GROUP.upper()} "}, follow=True).text
    assert "mapped already" in admin.post(f"{PAGE}mappings/new/", mapping).text
    address = f"{PAGE}mappings/{rows(Mapping).get().pk}/"
    assert GROUP in admin.get(address).text
    admin.post(address, mapping | {"role": "admin"})
    assert rows(AuditEntry).last().details == {"role": ["agent", "admin"]}
    admin.post(f"{address}remove/")
    assert not rows(Mapping)
    assert logged("entra.mapping") == [(f"entra.mapping_{k}", cast.admin.pk) for k in ("added", "changed", "removed")]


def test_another_tenants_directories_teams_and_mappings_are_out_of_reach(cast, mapping):
    admin, outsider = signed_in(cast.admin), signed_in(cast.outsider)
    admin.post(f"{PAGE}mappings/new/", mapping | {"team": Team.objects.create(tenant=cast.zeta, name="Theirs").pk})
    outsider.post("/t/zeta/admin/sign-in/mappings/new/", mapping)
    assert not rows(Mapping)
    admin.post(f"{PAGE}mappings/new/", mapping)
    assert outsider.post(f"/t/zeta/admin/sign-in/mappings/{rows(Mapping).get().pk}/remove/").status_code == 404
    assert "No directory is trusted yet" in outsider.get("/t/zeta/admin/sign-in/").text


def test_the_pages_queries_do_not_grow_with_mappings_or_tenants(cast, mapping):
    admin = signed_in(cast.admin)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert [admin.get(path).status_code for path in (PAGE, "/account/")] == [200, 200]
        return len(captured)

    before = queries()
    Membership.objects.create(tenant=cast.zeta, email="second@zeta.example", user=cast.admin.user)
    for name in "abc":
        team = Team.objects.create(tenant=cast.acme, name=name)
        admin.post(f"{PAGE}mappings/new/", mapping | {"kind": "app_role", "value": name, "team": team.pk})
    assert queries() == before


def test_trusting_is_idempotent_and_needs_an_id(cast, microsoft):
    assert trust_directory(cast.acme.pk, DIRECTORY.upper()) is False
    assert trust_directory(cast.acme.pk, DIRECTORY, "Renamed") is True
    with pytest.raises(Refused, match="not by its domain"):
        trust_directory(cast.acme.pk, "acme.example")


def test_the_operator_trusts_distrusts_lifts_and_unlinks_on_the_record(cast, microsoft, mapping, operator):
    admin = linked(microsoft, cast.admin, groups=[GROUP], sid="s")
    admin.post(f"{PAGE}mappings/new/", mapping | {"role": "admin"})
    microsoft.sign_in(admin, person(cast.admin.email, groups=[GROUP], sid="s"))
    admin.post(f"{PAGE}require/")
    for name in ("entraaccount", "entrasession", "mapping", "mappedmember", "requirement", "trusteddirectory"):
        [row] = operator.get(f"/admin/entra/{name}/").context["cl"].result_list
        assert operator.get(f"/admin/entra/{name}/{row.pk}/change/").status_code == 200

    def delete(model):
        address = f"/admin/entra/{model.__name__.lower()}/{rows(model).first().pk}/delete/"
        return operator.post(address, {"post": "yes"}, follow=True).text

    assert "Nobody could sign in" in delete(TrustedDirectory)
    for model in (Requirement, TrustedDirectory, EntraAccount):
        assert "deleted successfully" in delete(model)
    for _ in range(2):
        operator.post("/admin/entra/trusteddirectory/add/", {"tenant": cast.zeta.pk, "directory_id": OTHER_DIRECTORY})
    assert list(rows(AuditEntry, operator="operator", action__startswith="entra").values_list("action", flat=True)) == [
        "entra.requirement_lifted",
        "entra.directory_distrusted",
        "entra.unlinked",
        "entra.directory_trusted",
    ]

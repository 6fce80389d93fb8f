import re

import pytest
from django.contrib import admin as django_admin
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext

from supportdesk.pools.models import Checkup, Grant, Placement, PooledSession
from tenants import passwords
from tenants.invitations import claim_with_password, invited_member
from tenants.models import ApiToken, Invitation, Membership, Team, Tenant, User
from tenants.tokens import create_token
from tests.support.cast import add_tenant, change, rows
from tests.support.people import acme, act, admin_url, confirm, logged, preview, secret_in
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


def test_a_new_tenant_ends_with_a_link_for_its_first_admin(operator):
    values = {"name": "Initech", "slug": "initech", "first_admin": "Boss@initech.example"}
    assert "already exists" in operator.post(admin_url(Tenant, "add"), values | {"slug": "acme"}).text
    page = operator.post(admin_url(Tenant, "add"), values)
    member = claim_with_password(secret_in(page.text), "a long new password")
    assert (member.tenant.slug, member.email, member.role) == ("initech", "boss@initech.example", "admin")
    assert [(e.action, e.operator) for e in logged("tenant.", "member.", "invitation.created")] == [
        (action, "operator") for action in ("tenant.created", "member.added", "invitation.created")
    ]
    assert django_admin.site.check(None) == []


def test_the_tenant_list_shows_figures_in_a_fixed_number_of_queries(desk, cast, operator):
    def listing():
        with CaptureQueriesContext(connection) as queries:
            return operator.get(admin_url(Tenant, "changelist")).context["cl"].result_list, len(queries)

    desk.socket(cast.agent).ask("hello")
    tenants, few = listing()
    figures = [(t.n_members, t.n_admins, t.n_pools, t.n_sessions, t.n_turns, t.n_failed) for t in tenants]
    assert figures == [(3, 1, 1, 1, 1, 0), (1, 1, 1, 0, 0, 0)]
    add_tenant("third", cast.assistant)
    assert listing()[1] == few
    for link in re.findall(
        r'href="(/admin/[^"]*tenant__id[^"]*)"', operator.get(admin_url(Tenant, "change", cast.acme.pk)).text
    ):
        assert operator.get(link).status_code == 200


def test_suspending_asks_first_and_is_logged(cast, operator):
    assert "locked out at once: 3" in act(operator, "suspend", cast.acme).text
    assert not rows(Tenant, suspended=True).exists()
    act(operator, "suspend", cast.acme, agreed="yes")
    assert rows(Tenant, suspended=True).get() == cast.acme
    act(operator, "resume", cast.acme, cast.zeta)
    operator.post(admin_url(Tenant, "change", cast.acme.pk), {"name": "Acme Ltd"})
    assert [entry.action for entry in logged("tenant.")] == ["tenant.suspended", "tenant.resumed", "tenant.renamed"]


def test_draining_says_whom_it_moves_and_touches_only_the_chosen_tenant(desk, cast, operator):
    for member in (cast.agent, cast.outsider):
        desk.socket(member).ask("hello")
    assert "members to move: 1" in act(operator, "drain", cast.acme).text
    act(operator, "drain", cast.acme, agreed="yes")
    assert [session.state for session in rows(PooledSession)] == ["draining", "open"]
    assert rows(Placement, leaving=True).get().member == cast.agent


def test_doctor_runs_from_the_tenant_list(cast, local_foundry, operator):
    act(operator, "run_doctor", cast.acme)
    eventually(lambda: rows(Checkup).exists() and not rows(Grant, examining_since__isnull=False).exists(), 60)
    assert rows(Checkup).get().tenant == cast.acme
    assert "passed doctor" in operator.get(admin_url(Tenant, "change", cast.acme.pk)).text


def test_no_route_removes_the_last_admin_and_a_refused_action_changes_nobody(cast, operator):
    user = cast.admin.user
    forms = [
        operator.post(admin_url(Membership, "change", cast.admin.pk), {"role": "agent", "active": "on"}),
        operator.post(admin_url(User, "change", user.pk), {"username": user.username, "email": user.email}),
    ]
    assert ["last admin" in page.context["adminform"].form.errors.as_text() for page in forms] == [True, True]
    change(cast.agent, role="admin")
    assert "last admin" in act(operator, "deactivate", cast.colleague, cast.agent, cast.admin).text
    assert "last admin" in act(operator, "disable", cast.colleague.user, cast.agent.user, user).text
    assert "is a member of Acme" in operator.post(admin_url(User, "delete", user.pk), {"post": "yes"}).text
    assert "is a member of Acme" in act(operator, "delete_selected", user, post="yes").text
    assert rows(Membership, active=True, user__is_active=True).count() == 4
    assert logged("member.", "account.") == []


def test_changes_to_people_are_logged_and_djangos_history_keeps_no_email(cast, operator, vip):
    operator.post(admin_url(Membership, "add"), {"tenant": cast.acme.pk, "email": "New@x.example", "role": "agent"})
    new = rows(Membership, email="new@x.example").get()
    operator.post(admin_url(Membership, "change", new.pk), {"role": "agent", "team": vip.pk, "active": "on"})
    assert invited_member(secret_in(act(operator, "invite", new, cast.agent).text)) == new
    assert "from the pool priority to general" in operator.get(admin_url(Team, "delete", vip.pk)).text
    create_token(new, "new@x.example")
    for model in (Invitation, ApiToken, Team):
        act(operator, "delete_selected", rows(model).get(), post="yes")
    user = cast.agent.user
    operator.post(admin_url(User, "change", user.pk), {"username": user.username, "email": "other@x.example"})
    assert [entry.action for entry in logged("") if entry.operator] == [
        *("member.added", "member.reactivated", "invitation.created", "invitation.withdrawn", "token.revoked"),
        *("member.changed", "team.deleted", "account.disabled", "account.renamed"),
    ]
    assert LogEntry.objects.count() == 6
    assert "@" not in str(list(LogEntry.objects.values()))


def test_an_operator_hands_out_a_reset_link_and_never_sees_a_hash(cast, operator):
    user = cast.agent.user
    page = operator.get(admin_url(User, "change", user.pk)).text
    assert not any(part[:6] in page for part in user.password.split("$")[1:])
    assert operator.get(admin_url(User, "changelist") + "?password__startswith=m").status_code == 400
    link = act(operator, "reset_links", user).context["links"][0][1]
    assert passwords.user_to_reset(link.rstrip("/").rpartition("/")[2]) == user


def test_an_operator_cannot_lock_themselves_out(operator):
    me = User.objects.get(username="operator")
    assert "your own account" in act(operator, "disable", me).text
    operator.post(admin_url(User, "change", me.pk), {"username": "operator"})
    assert operator.post(admin_url(User, "delete", me.pk), {"post": "yes"}).status_code == 403
    assert User.objects.filter(is_superuser=True, is_active=True).get() == me


REMOVALS = {
    "console": lambda who, admin, operator: admin.post(acme("member-deactivate", who.pk)),
    "CSV": lambda who, admin, operator: confirm(admin, preview(admin, f"email;activo\n{who.email};no")),
    "member's form": lambda who, admin, operator: operator.post(
        admin_url(Membership, "change", who.pk), {"role": "agent"}
    ),
    "member action": lambda who, admin, operator: act(operator, "deactivate", who),
    "user action": lambda who, admin, operator: act(operator, "disable", who.user),
    "suspension": lambda who, admin, operator: act(operator, "suspend", who.tenant, agreed="yes"),
}


@pytest.mark.parametrize("route", REMOVALS)
def test_removing_a_member_mid_stream_closes_their_socket_within_five_seconds(
    desk, cast, foundry, admin, operator, route
):
    foundry.script("hello", says("one ", gate := Gate(), "two"))
    socket = desk.socket(cast.agent)
    socket.streaming(sent := socket.send("hello"))
    REMOVALS[route](cast.agent, admin, operator)
    try:
        assert eventually(lambda: socket.close_code, 5) == 4401
    finally:
        gate.set()
    assert socket.turns[sent]["reply"] == "one "

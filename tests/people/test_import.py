from itertools import permutations

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tenants import members_file, roster
from tenants.errors import Refused
from tenants.models import Membership, Team
from tenants.roster import Wanted
from tests.support.cast import add_member, change, rows
from tests.support.people import acme, confirm, logged, preview, signed_in, words

US = "Name,Email,Role,Team,Active\r\nAna,ana@x.example,Admin,Muñoz,TRUE\r\nBo,bo@x.example,agent,=Sales,FALSE\r\n"
SPAIN = (
    "Plantilla 2027;;;\r\nCorreo electrónico;Rol;Equipo;Activo\r\n"
    "Ana <ANA@x.example>;Administradora;Muñoz;Sí\r\n;;;\r\nbo@x.example;Agente;=Sales;FALSO\r\n"
    "ana@x.example ;admin;MUÑOZ;VERDADERO\r\n"
)


def standings(tenant, **conditions):
    found = rows(Membership, tenant=tenant, **conditions).order_by("email")
    return list(found.values_list("email", "role", "team__name", "active"))


@pytest.mark.parametrize(
    "content",
    [US.encode("utf-8-sig"), SPAIN.encode("cp1252"), SPAIN.replace(";", "\t").encode("utf-16")],
    ids=["CSV UTF-8", "Spanish CSV", "Unicode text"],
)
def test_a_file_from_excel_is_previewed_imported_and_exported_unchanged(cast, admin, content):
    previewed = preview(admin, content)
    assert "1 member becomes an admin" in previewed.text
    assert standings(cast.acme, user=None) == []
    assert "Members added: 2" in confirm(admin, previewed).text
    expected = [("ana@x.example", "admin", "Muñoz", True), ("bo@x.example", "agent", "=Sales", False)]
    assert standings(cast.acme, user=None) == expected
    added = logged("member.")[0]
    assert (added.actor, added.member.email, added.details["team"]) == (cast.admin, "ana@x.example", [None, "Muñoz"])

    exported = admin.get(acme("members-export")).content
    assert exported.startswith(b"\xef\xbb\xbf")
    assert b'"\'=Sales"' in exported
    assert b"zeta" not in exported
    assert "Nothing to import" in preview(admin, exported).text


def test_every_bad_row_is_named_and_nothing_is_imported(cast, admin):
    content = (
        "email,role,active\nok@x.example,,\nmuñoz@x,,\n,admin,\nb@x.example,boss,\nc@x.example,,?\nOK@x.example,admin,"
    )
    assert preview(admin, content).context["problems"] == [
        "Line 3: 'muñoz@x' is not a valid email address.",
        "Line 4: The email is missing.",
        "Line 5: 'boss' is not a role. Use agent or admin.",
        "Line 6: '?' does not say whether the member is active. Use yes or no.",
        "Line 7: ok@x.example is also on line 2, with other values. Keep one of the two.",
    ]
    assert standings(cast.acme, user=None) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "The file is empty"), ("email\n", "no members"), ("email\n" + "a@x.example\n" * 4, "more than 3 rows")],
)
def test_a_file_with_nothing_or_too_much_is_refused(admin, monkeypatch, content, message):
    monkeypatch.setattr(members_file, "MOST_ROWS", 3)
    assert message in preview(admin, content).text


def test_a_missing_column_keeps_its_value_and_an_empty_team_cell_moves_the_member(cast, admin, vip):
    change(cast.agent, team=vip)
    assert "Nothing to import" in preview(admin, f"email,role\n{cast.agent.email},").text
    assert "from the pool priority to general" in preview(admin, f"email,team\n{cast.agent.email},").text


@pytest.mark.parametrize("order", list(permutations(["admin@acme.example,agent", "agent@acme.example,admin"])))
def test_a_file_that_swaps_admins_works_in_any_order(cast, admin, order):
    done = confirm(admin, preview(admin, "\n".join(["email,role", *order])))
    assert done.redirect_chain[-1][0] == acme("workspace")
    assert [email for email, *_ in standings(cast.acme, role="admin")] == [cast.agent.email]


def test_the_last_admin_cannot_be_swapped_for_one_who_has_not_joined(cast, admin):
    assert "last admin" in preview(admin, "email,role,team\nnew@x.example,admin,New\nadmin@acme.example,agent,").text
    assert not rows(Team).exists()


def test_a_preview_that_is_out_of_date_is_shown_again_instead_of_imported(cast, admin):
    previewed = preview(admin, "email,role\nnew@acme.example,agent\nother@acme.example,agent")
    add_member(cast.acme, "new", role="admin")
    again = confirm(admin, previewed)
    assert "changed since the preview" in again.text
    assert standings(cast.acme, user=None) == []
    assert "Members added: 1. Members changed: 1." in confirm(admin, again).text


def test_a_preview_is_good_only_for_the_admin_who_saw_it(cast, admin):
    change(cast.colleague, role="admin")
    assert "expired" in words(confirm(signed_in(cast.colleague.user), preview(admin, "email\nnew@x.example")))
    assert standings(cast.acme, user=None) == []


def test_five_thousand_members_take_only_a_few_more_statements_than_five(cast):
    def statements(count):
        wanted = [Wanted(f"{n}@of{count}.example", team=f"Team {n % 3} of {count}") for n in range(count)]
        with CaptureQueriesContext(connection) as queries:
            roster.set_members(cast.acme.pk, wanted, create_teams=True)
        return len(queries)

    assert statements(5000) - statements(5) == 8
    assert len(set(rows(Membership, user=None).values_list("identity"))) == len(logged("member.added")) == 5005


def test_a_team_is_created_only_when_that_was_asked_for(cast):
    with pytest.raises(Refused, match="no team 'Biling'"):
        roster.set_members(cast.acme.pk, [Wanted("a@x.example", team="Biling")])


WANTED = st.builds(
    Wanted,
    st.sampled_from([f"{name}@acme.example" for name in ("admin", "agent", "colleague", "new")]),
    st.sampled_from([None, "agent", "admin"]),
    st.sampled_from([None, "", "North", "South"]),
    st.sampled_from([None, True, False]),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(WANTED, unique_by=lambda each: each.email))
def test_any_list_is_applied_whole_or_not_at_all_in_either_order_and_leaves_an_admin(cast, wanted):
    def outcome(listed):
        with transaction.atomic():
            before = standings(cast.acme)
            try:
                roster.set_members(cast.acme.pk, listed, create_teams=True)
            except Refused:
                assert standings(cast.acme) == before
            else:
                assert roster.preview(cast.acme.pk, listed).changes == []
            assert standings(cast.acme, role="admin", active=True, user__isnull=False)
            after = standings(cast.acme)
            transaction.set_rollback(True)
        return after

    assert outcome(wanted) == outcome(wanted[::-1])

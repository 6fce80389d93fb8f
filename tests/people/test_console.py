import smtplib

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from supportdesk.chat.models import Conversation
from tenants import access, roster
from tenants.errors import NotFound
from tenants.invitations import claim_with_password, invite, invited_member
from tenants.models import ApiToken, Invitation, Membership, Team
from tenants.roster import Wanted
from tenants.tokens import create_token
from tests.support.cast import add_member, change, rows
from tests.support.people import acme, logged, secret_in, signed_in, words
from tests.support.services import eventually, free_port


def listed(admin, **filters):
    return [member.email.partition("@")[0] for member in admin.get(acme("members"), filters).context["page"]]


def test_members_are_found_by_email_team_role_and_state(cast, admin):
    change(cast.agent, team=(team := Team.objects.create(tenant=cast.acme, name="Ñandú")))
    change(cast.colleague, active=False)
    invite(add_member(cast.acme, "asked", claimed=False))
    add_member(cast.acme, "new", claimed=False)
    assert listed(admin, q="ADMIN") == listed(admin, role="admin") == ["admin"]
    assert listed(admin, q="ñAN acme") == listed(admin, team=team.pk) == ["agent"]
    states = [listed(admin, state=state) for state in ("joined", "invited", "uninvited", "deactivated")]
    assert states == [["admin", "agent"], ["asked"], ["new"], ["colleague"]]
    assert listed(admin, q="\0") == listed(admin, team="x") == listed(admin, q="%") == []


@pytest.mark.parametrize("name", ["members", "teams", "audit", "members-invite", "members-export"])
def test_a_page_makes_the_same_few_queries_however_many_members_there_are(cast, admin, name):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert admin.get(acme(name)).status_code == 200
        return len(made)

    roster.set_members(cast.acme.pk, [Wanted("first@x.example")])
    few = queries()
    roster.set_members(
        cast.acme.pk, [Wanted(f"{n}@x.example", team=f"T{n % 9}") for n in range(120)], create_teams=True
    )
    assert queries() == few <= 10


def test_a_new_member_joins_through_the_link_and_each_step_is_logged(cast, admin):
    page = admin.post(acme("member-new"), {"email": "New@x.example", "role": "admin"})
    member = claim_with_password(secret_in(page.text), "a long new password")
    assert (member.email, member.role) == ("new@x.example", "admin")
    steps = [(entry.action, entry.actor) for entry in logged("member.", "invitation.")]
    assert steps == [("member.added", cast.admin), ("invitation.created", cast.admin), ("invitation.claimed", member)]
    assert "already a member" in admin.post(acme("member-new"), {"email": "NEW@x.example", "role": "agent"}).text


def test_a_change_of_pool_is_said_before_it_is_made(cast, admin, vip):
    values = {"role": "agent", "team": vip.pk}
    asked = admin.post(acme("member", cast.agent.pk), values)
    assert "This moves 1 member from the pool general to priority." in asked.text
    assert not rows(Membership, team=vip).exists()
    admin.post(acme("member", cast.agent.pk), values | {"agreed": asked.context["moves"]})
    assert rows(Membership, team=vip).get() == cast.agent


def test_the_last_admin_is_kept(cast, admin):
    assert "last admin" in admin.post(acme("member", cast.admin.pk), {"role": "agent"}).text
    assert "last admin" in admin.post(acme("member-deactivate", cast.admin.pk), follow=True).text
    assert logged("member.") == []


@pytest.mark.parametrize("pages", [["member-withdraw"], ["member-deactivate", "member-reactivate"]])
def test_a_link_stays_dead_once_it_is_taken_back(cast, admin, pages):
    member = add_member(cast.acme, "new", claimed=False)
    secret = secret_in(admin.post(acme("member-invite", member.pk)).text)
    for name in pages:
        admin.post(acme(name, member.pk))
    assert rows(Membership, pk=member.pk).get().active
    with pytest.raises(NotFound):
        invited_member(secret)


def test_an_admin_gets_no_link_into_someones_conversations(cast, admin):
    member = add_member(cast.acme, "bot", claimed=False)
    Conversation.objects.create(tenant=cast.acme, member=member, asked_at=member.created_at)
    admin.post(acme("member-invite", member.pk))
    admin.post(acme("members-invite"))
    assert not rows(Invitation).exists()


def test_another_tenants_rows_are_not_found(cast, admin):
    theirs = Team.objects.create(tenant=cast.zeta, name="Theirs")
    for name in ("member", "member-deactivate", "member-invite", "member-withdraw", "member-revoke-tokens"):
        assert admin.post(acme(name, cast.outsider.pk)).status_code == 404
    assert admin.post(acme("team-delete", theirs.pk)).status_code == 404
    assert (
        "team" in admin.post(acme("member", cast.agent.pk), {"role": "agent", "team": theirs.pk}).context["form"].errors
    )


def test_links_for_many_leave_earlier_ones_alone_unless_asked(cast, admin):
    earlier = secret_in(invite(asked := add_member(cast.acme, "asked", claimed=False)))
    new = add_member(cast.acme, "new", claimed=False)
    add_member(cast.zeta, "new", claimed=False)
    _, row = admin.post(acme("members-invite")).text.splitlines()
    assert (invited_member(secret_in(row)), invited_member(earlier)) == (new, asked)
    _, *again = admin.post(acme("members-invite"), {"again": "on"}).text.splitlines()
    assert [invited_member(secret_in(row)) for row in again] == [asked, new]


def test_many_are_emailed_and_a_refused_address_stays_uninvited(cast, admin, settings, mailoutbox, monkeypatch):
    def refusing(backend, messages, send=EmailBackend.send_messages):
        if messages[0].to == ["gone@acme.example"]:
            raise smtplib.SMTPRecipientsRefused({})
        return send(backend, messages)

    settings.EMAIL_ENABLED = True
    monkeypatch.setattr(EmailBackend, "send_messages", refusing)
    gone, new = (add_member(cast.acme, name, claimed=False) for name in ("gone", "new"))
    admin.post(acme("members-invite"), {"send": ""})
    (message,) = eventually(lambda: mailoutbox)
    assert (message.to, invited_member(secret_in(message.body))) == ([new.email], new)
    assert listed(admin, state="uninvited") == ["gone"]
    assert [(entry.member, entry.actor) for entry in logged("invitation.not_emailed")] == [(gone, cast.admin)]


def test_the_link_is_still_shown_when_the_mail_server_is_down(cast, admin, settings):
    settings.EMAIL_ENABLED, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page = admin.post(acme("member-new"), {"email": "new@x.example", "role": "agent", "send": "on"})
    assert "did not take the email" in page.text
    assert invited_member(secret_in(page.text)).email == "new@x.example"


def test_teams_are_created_renamed_and_deleted(cast, admin, vip):
    change(cast.agent, team=vip)
    admin.post(acme("teams"), {"name": " North   desk "})
    assert "already exists" in admin.post(acme("team", vip.pk), {"name": "north DESK"}).text
    admin.post(acme("team", vip.pk), {"name": "Vip"})
    assert "1 member from the pool priority to general" in admin.get(acme("team", vip.pk)).text
    admin.post(acme("team-delete", vip.pk))
    assert [team.name for team in rows(Team)] == ["North desk"]
    actions = [entry.action for entry in logged("team.", "member.")]
    assert actions == ["team.created", "team.renamed", "member.changed", "team.deleted"]


def test_a_member_sees_a_token_once_and_revokes_only_their_own(cast):
    agent, colleague = signed_in(cast.agent.user), signed_in(cast.colleague.user)
    made = agent.post(acme("tokens"), {"label": "<b>Zendesk"})
    secret, token = made.context["secret"], rows(ApiToken).get()
    assert secret in made.text
    assert "<b>" not in made.text
    assert secret not in agent.get(acme("tokens")).text
    assert "Zendesk" not in colleague.get(acme("tokens")).text
    assert colleague.post(acme("token-revoke", token.pk)).status_code == 404
    assert access.member_for_token(secret) == cast.agent
    agent.post(acme("token-revoke", token.pk))
    assert access.member_for_token(secret) is None
    assert [(e.action, e.actor) for e in logged("token.")] == [
        ("token.created", cast.agent),
        ("token.revoked", cast.agent),
    ]


def test_tokens_have_a_limit_and_an_admin_can_revoke_them_all(cast, admin, monkeypatch):
    monkeypatch.setattr("tenants.tokens.MOST_PER_MEMBER", 1)
    create_token(cast.agent, "one")
    assert "which is the limit" in words(signed_in(cast.agent.user).post(acme("tokens"), {"label": "two"}))
    admin.post(acme("member-revoke-tokens", cast.agent.pk))
    assert not rows(ApiToken).exists()


def test_commands_are_logged_too(cast):
    member = add_member(cast.acme, "new", claimed=False)
    for command in ("token", "invite"):
        call_command(command, "acme", member.email)
    assert [(entry.via, entry.member) for entry in logged("token.", "invitation.")] == [("command", member)] * 2


def test_erasing_is_offered_for_others_only_and_cancelling_leads_back(cast, admin):
    assert "Erase…" in admin.get(acme("member", cast.agent.pk)).text
    assert "Erase…" not in admin.get(acme("member", cast.admin.pk)).text
    assert f'href="{acme("member", cast.agent.pk)}"' in admin.get(acme("erase-member", cast.agent.pk)).text

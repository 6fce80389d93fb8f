"""Masking, deletion, retention, erasure, export and purge, end to end."""

import hashlib
import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from supportdesk.chat import privacy
from supportdesk.chat.models import Conversation, Leftover, MaskedNumber, Retention, Turn
from supportdesk.operations import erasure
from supportdesk.operations.export import tenant_tables
from supportdesk.operations.leftovers import clear_leftovers
from supportdesk.pools.models import Usage
from tenants.errors import Refused
from tenants.models import AuditEntry, Membership, Tenant, User
from tests.support.cast import change, rows
from tests.support.scripted_foundry import Gate, created, failed, says
from tests.support.services import eventually, free_port

pytestmark = pytest.mark.usefixtures("no_follow_up_pause")


@pytest.fixture
def clear(desk):
    def clear():
        rows(Leftover).update(due_at=timezone.now() - timedelta(seconds=1))
        desk.loop.run(clear_leftovers(desk.engine.foundry))

    return clear


@pytest.fixture
def console(cast):
    browser = Client()
    browser.force_login(cast.admin.user, "tenants.backends.PasswordBackend")
    return lambda name, *args, **data: browser.post(reverse(name, args=["acme", *args]), data, follow=True)


def test_a_question_is_masked_before_it_is_stored_or_sent_and_its_member_is_told(desk, cast, foundry, console):
    assert "longer than that" in console("add-masked-number", label="loyalty", prefix="LY1234", length=4).text
    console("add-masked-number", label="loyalty", prefix="LY", length=8)
    assert "masked already" in console("add-masked-number", label="again", prefix="ly-", length=8).text
    question = "4111 1111 1111 1111, ly 123 456, order 1042"
    turn = desk.socket(cast.agent).ask(question)
    safe = "[card ••••1111], [loyalty ••••], order 1042"
    assert (turn["text"], turn["masked"]) == (safe, ["card", "loyalty"])
    assert foundry.calls[0].question == rows(Turn).get().text == rows(Conversation).get().title == safe
    assert desk.socket(cast.outsider).ask(question)["masked"] == ["card"]
    assert "1111 1111" not in desk.api(cast.agent).post("/conversations", json={"title": question}).text
    console("remove-masked-number", rows(MaskedNumber).get().pk)
    assert [entry.action for entry in rows(AuditEntry, action__startswith="privacy")] == [
        "privacy.number_added",
        "privacy.number_removed",
    ]


def test_a_long_question_is_masked_too(desk, cast):
    turn = desk.socket(cast.agent).ask("words " * 10_000 + "4111111111111111")
    assert turn["text"].endswith("[card ••••1111]")


def test_deleting_takes_every_response_from_foundry_and_leaves_the_figures(desk, cast, foundry, clear):
    foundry.script("failing", [created(), failed("server_error")])
    foundry.script("running", says("so far", Gate()))
    ana = desk.socket(cast.agent)
    kept, conversation = ana.ask("kept"), ana.ask("completed")["conversation"]
    ana.ask("failing", conversation)
    ana.streaming(ana.send("running", conversation))
    ana.when(ana.send("queued", conversation))
    assert desk.api(cast.colleague).delete(f"/conversations/{conversation}").status_code == 404
    assert desk.api(cast.agent).delete(f"/conversations/{conversation}").status_code == 204
    assert eventually(lambda: ana.frames_of("deleted")) == [{"type": "deleted", "conversation": conversation}]
    assert ([turn.pk for turn in rows(Turn)], rows(Usage).count()) == ([kept["id"]], 5)
    eventually(lambda: not desk.engine.runners)
    clear()
    assert (list(foundry.owners), rows(Leftover).count()) == ([foundry.calls[0].response_id], 0)


def test_a_turn_that_is_deleted_under_its_runner_still_gives_up_its_response(desk, cast, foundry, clear, monkeypatch):
    monkeypatch.setattr("supportdesk.chat.deletion.STOPPING_SECONDS", 0)
    foundry.script("running", says("so far", Gate()))
    ana = desk.socket(cast.agent)
    turn = ana.streaming(ana.send("running"))
    desk.api(cast.agent).delete(f"/conversations/{turn['conversation']}")
    eventually(lambda: not desk.engine.runners)
    clear()
    assert (foundry.owners, rows(Turn).count()) == ({}, 0)


def test_a_deletion_that_foundry_refuses_is_tried_until_it_is_done(desk, cast, foundry, clear):
    turn = desk.socket(cast.agent).ask("hello")
    desk.api(cast.agent).delete(f"/conversations/{turn['conversation']}")
    change(cast.assistant, project_endpoint=f"http://127.0.0.1:{free_port()}/api/projects/none")
    clear()
    assert [(each.tries, each.last_answer) for each in rows(Leftover)] == [(1, "unreachable")]
    change(cast.assistant, project_endpoint=foundry.endpoint)
    clear()
    assert (foundry.owners, rows(Leftover).count()) == ({}, 0)


def test_retention_is_off_until_an_admin_confirms_it_and_spares_other_tenants(desk, cast, console):
    old, recent = (desk.socket(cast.agent).ask(text)["conversation"] for text in ("old", "recent"))
    theirs = desk.socket(cast.outsider).ask("old")["conversation"]
    rows(Conversation, pk__in=[old, theirs]).update(asked_at=timezone.now() - timedelta(days=31))
    assert "Delete 1 conversation?" in console("retention", days=30).text
    erasure.enforce_retention()
    assert rows(Conversation).count() == 3
    console("retention", days=30, confirmed="")
    erasure.enforce_retention()
    assert ([each.pk for each in rows(Conversation)], rows(Leftover).count()) == ([recent, theirs], 1)
    privacy.set_retention(cast.acme.pk, None)
    assert not rows(Retention).exists()


def test_erasing_needs_the_email_and_leaves_an_account_that_another_tenant_uses(desk, cast, console):
    elsewhere = Membership.objects.create(tenant=cast.zeta, email=cast.agent.email, user=cast.agent.user)
    desk.socket(elsewhere).ask("theirs")
    socket = desk.socket(cast.agent)
    socket.ask("ours")
    assert "not this member" in console("erase-member", cast.agent.pk, email="wrong").text
    assert "cannot erase yourself" in console("erase-member", cast.admin.pk, email=cast.admin.email).text
    assert console("erase-member", elsewhere.pk, email=elsewhere.email).status_code == 404
    for member in (cast.agent, cast.colleague):
        assert "is erased" in console("erase-member", member.pk, email=member.email.upper()).text
    assert [turn.text for turn in rows(Turn)] == ["theirs"]
    assert rows(Usage, tenant=cast.acme).get().member is None
    assert {user.email for user in User.objects.all()} == {cast.agent.email, cast.admin.email, cast.outsider.email}
    assert eventually(lambda: socket.close_code) == 4401
    with pytest.raises(Refused, match="last admin"):
        erasure.erase_member(cast.admin)


def test_an_export_holds_one_tenant_whole_and_no_secret(desk, cast, foundry, tmp_path):
    desk.socket(cast.agent).ask("ours, Muñoz")
    desk.socket(cast.outsider).ask("theirs")
    path = tmp_path / "acme.zip"
    call_command("export-tenant", "acme", str(path), stdout=io.StringIO())
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name, listed in json.loads(files.pop("manifest.json"))["files"].items():
        assert listed == {"rows": files[name].count(b"\n"), "sha256": hashlib.sha256(files[name]).hexdigest()}
    assert json.loads(files["chat.turn.jsonl"])["reply"] == "Re: ours, Muñoz"
    everything = b"".join(files.values()).decode()
    hidden = ["theirs", "zeta", cast.agent.identity, foundry.calls[0].response_id]
    assert [word for word in hidden if word in everything] == []
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="exists"):
        call_command("export-tenant", "acme", str(path))


def test_a_purge_removes_one_tenant_here_and_in_foundry_and_waits_for_that(desk, cast, foundry, monkeypatch):
    monkeypatch.setattr("supportdesk.operations.janitor.SETTLING", timedelta(0))
    desk.socket(cast.agent).ask("ours")
    desk.socket(cast.outsider).ask("theirs")
    ours, theirs = foundry.calls
    with pytest.raises(CommandError, match="--confirm acme"):
        call_command("purge-tenant", "acme")
    with pytest.raises(CommandError, match="still holds 1 responses"):
        call_command("purge-tenant", "acme", confirm="acme", wait=0)
    assert (Tenant.objects.get(slug="acme").suspended, rows(Turn).count()) == (True, 1)
    rows(Leftover).update(due_at=timezone.now() - timedelta(seconds=1))
    call_command("purge-tenant", "acme", confirm="acme", stdout=io.StringIO())
    assert [model for model in tenant_tables() if rows(model, tenant=cast.acme.pk).exists()] == []
    assert (list(Tenant.objects.all()), list(User.objects.all())) == ([cast.zeta], [cast.outsider.user])
    assert list(foundry.owners) == [theirs.response_id]
    assert {session for method, session in foundry.session_requests if method == "DELETE"} == {ours.session}

import csv
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import httpx2

from supportdesk.web.people import audit_entries
from tenants import members, roster, teams
from tenants.models import AuditEntry, Membership
from tenants.roster import Wanted
from tests.support.cast import add_member, rows
from tests.support.people import acme

ROOT = Path(__file__).parents[2]


def shown(admin, **filters):
    return admin.get(acme("audit"), filters).context["lines"]


def test_entries_are_shown_in_words_and_filtered(cast, admin):
    admin.post(acme("member", cast.agent.pk), {"role": "admin"})
    members.change_member(cast.outsider, team=teams.create_team(cast.zeta.pk, "Theirs"))
    old = members.DEACTIVATED.entry(cast.acme.pk, member=cast.colleague)
    old.at = datetime(2020, 5, 1, 23, 59, 59, tzinfo=UTC)
    old.save()
    (changed,) = shown(admin, action="member.changed")
    assert (changed.by, changed.via) == (cast.admin.email, "Browser")
    assert (changed.sentence, changed.details) == ("Changed agent@acme.example", "role: Support agent → Admin")
    assert shown(admin, member="AGE") == shown(admin, actor=cast.admin.email, member="agent@") == [changed]
    assert [line.pk for line in shown(admin, first="2020-05-01", last="2020-05-01", via="system")] == [old.pk]
    assert shown(admin, last="2020-04-30") == []
    assert "zeta" not in admin.get(acme("audit")).text
    for bad in ({"actor": cast.outsider.email}, {"member": "a"}, {"first": "2021-01-01", "last": "2020-01-01"}):
        assert admin.get(acme("audit-export"), bad).status_code == 400


def test_an_erased_member_is_not_named(cast, admin):
    gone = add_member(cast.acme, "gone", claimed=False)
    members.CHANGED.record(cast.acme.pk, member=gone, actor=gone)
    rows(Membership, pk=gone.pk).delete()
    (line,) = shown(admin, action="member.changed")
    assert (line.by, line.sentence) == ("an erased member", "Changed an erased member")


def test_paging_shows_each_entry_once_even_when_they_share_a_moment(cast, admin):
    roster.set_members(cast.acme.pk, [Wanted(f"{n}@x.example") for n in range(120)])
    seen, before = [], ""
    while before is not None:
        page = admin.get(acme("audit"), {"action": "member.added", "before": before}).context
        seen, before = seen + [line.pk for line in page["lines"]], page["older"]
    assert seen == [entry.pk for entry in rows(AuditEntry, action="member.added").reverse()]


def test_the_export_is_streamed_whole_and_holds_one_tenants_entries(cast, admin, desk, monkeypatch):
    monkeypatch.setattr(audit_entries, "BATCH", 7)
    emails = [f"={n}@x.example" for n in range(30)]
    roster.set_members(cast.acme.pk, map(Wanted, emails))
    roster.set_members(cast.zeta.pk, [Wanted("theirs@x.example")])
    cookie = {"Cookie": f"sessionid={admin.cookies['sessionid'].value}"}
    response = httpx2.get(desk.url + acme("audit-export") + "?action=member.added", headers=cookie, trust_env=False)
    assert response.headers["transfer-encoding"] == "chunked"
    exported = csv.DictReader(response.content.decode("utf-8-sig").splitlines())
    assert [row["member"] for row in exported] == [f"'{email}" for email in reversed(emails)]


def test_a_fresh_server_knows_every_action_in_the_source():
    sources = [path.read_text() for package in ("tenants", "supportdesk") for path in (ROOT / package).rglob("*.py")]
    declared = [code for source in sources for code in re.findall(r'\bAction\(\s*"([^"]+)"', source)]
    program = "import django; django.setup(); import supportdesk.urls, supportdesk.web.people.audit_entries as log"
    command = [sys.executable, "-c", f"{program}; print(*log.all_actions())"]
    known = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    assert sorted(known) == sorted(declared)

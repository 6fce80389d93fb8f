"""Times the import of 5,000 members and the audit log's page on a million entries, in a scratch SQLite database."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any
from unittest.mock import patch

import django

MEMBERS, ENTRIES, AT_A_TIME = 5000, 1_000_000, 100_000


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {(time.perf_counter() - start) * 1000:,.0f} ms")


def median(what: str, get: Callable[..., Any], url: str, **query: object) -> None:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        assert get(url, query).status_code == 200
        times.append(time.perf_counter() - start)
    print(f"{what} {query or ''}: {statistics.median(times) * 1000:,.0f} ms")


def measure() -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client
    from django.test.utils import setup_test_environment

    from supportdesk.web.people.audit_entries import every_line
    from tenants import bulk, invitations, lifecycle, members, roster, scope
    from tenants.models import AuditEntry, Membership, User

    call_command("migrate", verbosity=0)
    setup_test_environment()
    tenant = lifecycle.create_tenant("acme", "Acme")
    link = invitations.invite(members.add_member(tenant.pk, "admin@acme.example", "admin"))
    invitations.claim(link.split("/")[-2], user := User.objects.create_user("admin"))
    browser, console = Client(), "/t/acme/admin/"
    browser.force_login(user, "tenants.backends.PasswordBackend")
    browser.get(console + "audit/")

    @contextmanager
    def timed_lock(tenant_id: int) -> Iterator[None]:
        with timed("  of which under the tenant's lock"), scope.locked_tenant(tenant_id):
            yield

    for what, team in (("add", "Muñoz"), ("change", "Peña")):
        lines = (f"persona{n}@acme.example;Agente;{team} {n % 40};Sí\r\n" for n in range(MEMBERS))
        file = SimpleUploadedFile("a.csv", ("Correo;Rol;Equipo;Activo\r\n" + "".join(lines)).encode("cp1252"))
        with timed(f"preview, to {what} {MEMBERS:,}"):
            signed = browser.post(console + "members/import/", {"file": file}).context["signed"]
        with timed("import"), patch.object(roster, "locked_tenant", timed_lock):
            assert browser.post(console + "members/import/confirm/", {"signed": signed}).status_code == 302
    with timed("links for all"):
        assert browser.post(console + "members/invite/").content.count(b"/invite/") == MEMBERS
    median("members", browser.get, console + "members/", page=90)
    median("members", browser.get, console + "members/", q="persona49")

    with scope.tenant_scope(tenant.pk):
        people, epoch = list(Membership.objects.values_list("pk", flat=True)), datetime(2025, 1, 1, tzinfo=UTC)
        for start in range(0, ENTRIES, AT_A_TIME):
            numbers = range(start, start + AT_A_TIME)
            with transaction.atomic():
                bulk.insert_copies(
                    AuditEntry(tenant=tenant, via="page"),
                    at=(epoch + timedelta(seconds=30 * n) for n in numbers),
                    action=("member.changed" if n % 1000 else "member.deactivated" for n in numbers),
                    actor=(people[n % MEMBERS] for n in numbers),
                    member=(people[n * 7 % MEMBERS] for n in numbers),
                )
        for query in (
            {},
            {"before": 20_000},
            {"action": "member.deactivated"},
            {"action": "member.changed", "actor": "admin@"},
            {"via": "page", "member": "persona77@"},
            {"first": "2025-02-01", "last": "2025-02-02"},
            {"via": "api"},
            {"via": "page", "action": "team.deleted"},
            {"via": "api", "action": "member.changed"},
        ):
            median("audit log", browser.get, console + "audit/", **query)
        with timed("reading 100,000 entries for an export"):
            assert sum(1 for _ in islice(every_line(AuditEntry.objects.all()), 100_000)) == 100_000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="supportdesk.settings", SUPPORTDESK_DATA_DIR=folder)
        os.environ.update(DATABASE_URL="", SUPPORTDESK_PUBLIC_URL="")
        django.setup()
        measure()

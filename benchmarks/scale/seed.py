"""Runs inside the installation's settings: python -m benchmarks.scale.seed SIZE ENDPOINT

Fills an empty database, points its assistant at the endpoint, and prints the routes and some rows' ids as JSON.
"""

import contextlib
import json
import os
import sys
import time
from hashlib import sha256

import django

from benchmarks.scale import text
from benchmarks.scale.sizes import SIZES


@contextlib.contextmanager
def step(what):
    began = time.monotonic()
    yield
    print(f"Seeded {what} in {time.monotonic() - began:.0f} s", file=sys.stderr)


def write_articles(count):
    from supportdesk.knowledge.formats import read_article
    from supportdesk.knowledge.imports import ReadFile, store_files
    from supportdesk.knowledge.shelf import store_index

    for start in range(0, count, 500):
        files = {f"{number}.md": text.article(number).encode() for number in range(start, start + 500)}
        store_files(
            1, [ReadFile(name, sha256(data).hexdigest(), read_article(name, data)) for name, data in files.items()]
        )
    store_index(1)


def fill(size, endpoint):
    from benchmarks.scale import history, people
    from supportdesk.pools.reports.rollup import roll_up

    with step(f"{size.members:,} members"):
        people.write(size, endpoint)
    with step(f"{size.articles:,} articles"):
        write_articles(size.articles)
    with step(f"{size.turns:,} turns"):
        history.write(size.turns, size.members, size.members_by_tenant[0])
    with step("roll-ups"):
        roll_up()


def routes(patterns, prefix=""):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def facts(size):
    from django.contrib import admin
    from django.urls import get_resolver

    from supportdesk.chat import prompts
    from supportdesk.chat.models import Review, Turn
    from tenants import invitations, members, passwords
    from tenants.models import Membership, Tenant, User

    newcomer = Membership.objects.filter(email="new@tenant-1.example").first() or members.add_member(
        1, "new@tenant-1.example", "agent"
    )
    seeded = Membership.objects.filter(user__isnull=False, tenant__purging=False, active=True)
    return {
        "routes": list(routes(get_resolver().url_patterns)),
        "first_rows": {
            model._meta.label_lower: model._base_manager.order_by("pk").values_list("pk", flat=True).first()
            for model in admin.site._registry
        },
        "review": Review.objects.filter(tenant=1).order_by("pk").first().pk,
        "action": prompts.for_member(Membership.objects.get(pk=1))[0].id,
        "long_thread": Turn.objects.get(pk=size.turns).conversation_id,
        "invitation": invitations.invite(newcomer).split("/")[-2],
        "reset": passwords.reset_link(User.objects.get(pk=2)).split("/")[-2],
        "members": list(seeded.order_by("pk").values_list("pk", "tenant__slug")),
        "tenants": list(
            Tenant.objects.filter(slug__startswith="tenant-", purging=False)
            .order_by("pk")
            .values_list("slug", flat=True)
        ),
    }


def main(size, endpoint):
    os.environ["DJANGO_SETTINGS_MODULE"] = "supportdesk.settings"
    django.setup()
    from django.core.management import call_command

    from supportdesk.pools.models import Assistant
    from tenants.audit import Via, acting
    from tenants.scope import across_tenants

    call_command("migrate", verbosity=0, skip_checks=True)
    with across_tenants(), acting(Via.COMMAND):
        if not Assistant.objects.filter(pk=1).update(project_endpoint=endpoint):
            fill(SIZES[size], endpoint)
        print(json.dumps(facts(SIZES[size])))


if __name__ == "__main__":
    main(*sys.argv[1:])

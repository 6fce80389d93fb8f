"""Fifty tenants of very unequal size, whose members are placed in sessions, signed in and hold tokens."""

from datetime import timedelta

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.utils import timezone

from benchmarks.scale.sizes import cookie_of, slug_of, token_of
from supportdesk.chat.models import Retention
from supportdesk.pools.models import Assistant, Placement, PooledSession
from tenants.access import digest_of
from tenants.backends import BY_PASSWORD
from tenants.models import ApiToken, Membership, Team, User
from tests.support.cast import add_tenant, change

MEMBERS_PER_SESSION, MEMBERS_PER_TEAM, SLOTS = 80, 50, 80


def write(size, endpoint):
    """Members are numbered from 1, largest tenant first. The first is its admin, and the operator."""
    assistant = Assistant.objects.create(name="support", project_endpoint=endpoint, agent_name="support")
    first = 1
    for rank, count in enumerate(size.members_by_tenant, 1):
        tenant, pool = add_tenant(slug_of(rank), assistant)
        change(pool, max_sessions=2 + count // MEMBERS_PER_SESSION, turns_per_session=SLOTS)
        Retention.objects.create(tenant=tenant, days=365)
        _add_members(tenant, pool, assistant, range(first, first + count))
        first += count
    User.objects.filter(pk=1).update(is_staff=True, is_superuser=True)


def _add_members(tenant, pool, assistant, numbers):
    teams = Team.objects.bulk_create(
        Team(tenant=tenant, name=f"Team {n}") for n in range(1 + len(numbers) // MEMBERS_PER_TEAM)
    )
    sessions = PooledSession.objects.bulk_create(
        PooledSession(tenant=tenant, pool=pool, assistant=assistant, number=n)
        for n in range(1 + len(numbers) // MEMBERS_PER_SESSION)
    )
    users = User.objects.bulk_create(
        User(username=f"m{n}", email=f"m{n}@{tenant.slug}.example", password=f"made-up${n}") for n in numbers
    )
    members = Membership.objects.bulk_create(
        Membership(
            tenant=tenant,
            user=user,
            email=user.email,
            team=teams[n % len(teams)],
            role="admin" if n == numbers[0] else "agent",
        )
        for n, user in zip(numbers, users, strict=True)
    )
    assert [member.pk for member in members] == list(numbers)
    Placement.objects.bulk_create(
        Placement(tenant=tenant, member=each, session=sessions[each.pk % len(sessions)]) for each in members
    )
    ApiToken.objects.bulk_create(
        ApiToken(tenant=tenant, member=each, digest=digest_of(token_of(each.pk))) for each in members
    )
    Session.objects.bulk_create(_signed_in(each) for each in members)


def _signed_in(member):
    data = {
        auth.SESSION_KEY: str(member.user.pk),
        auth.BACKEND_SESSION_KEY: BY_PASSWORD,
        auth.HASH_SESSION_KEY: member.user.get_session_auth_hash(),
    }
    return Session(cookie_of(member.pk), SessionStore().encode(data), timezone.now() + timedelta(days=365))

"""Who may act as which member. Pages, the API and the socket all decide it here."""

import hashlib
import secrets

from django.db.models import QuerySet

from tenants.errors import NotFound
from tenants.models import ApiToken, Membership, Tenant, User
from tenants.scope import across_tenants, tenant_scope
from tenants.text import normal_email, storable


def digest_of(secret: str) -> str:
    """Secrets that we issue are long and random, so one fast hash protects them."""
    return hashlib.sha256(storable(secret).encode()).hexdigest()


def admitted_members() -> QuerySet[Membership]:
    """Memberships, in every tenant, that may be used right now."""
    with across_tenants():
        members = Membership.objects.filter(active=True, tenant__suspended=False)
        return members.exclude(user__is_active=False).select_related("tenant")


def memberships_of(user: User) -> QuerySet[Membership]:
    return admitted_members().filter(user=user).order_by("tenant__name")


def member_for_user(user: User, slug: str) -> Membership | None:
    return memberships_of(user).filter(tenant__slug=slug).first()


def member_for_token(token: str) -> Membership | None:
    return admitted_members().filter(tokens__digest=digest_of(token)).first()


def issue_token(member: Membership, label: str = "") -> str:
    token = f"sdesk_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(tenant_id=member.tenant_id, member=member, digest=digest_of(token), label=label)
    return token


def tenant_named(slug: str) -> Tenant:
    if tenant := Tenant.objects.filter(slug=storable(slug)).first():
        return tenant
    raise NotFound(f"There is no tenant {slug!r}.")


def members_named(tenant: Tenant, emails: list[str]) -> list[Membership]:
    """The active members with these emails, in the same order."""
    wanted = [normal_email(email) for email in emails]
    with tenant_scope(tenant.pk):
        found = {m.email: m for m in Membership.objects.filter(email__in=wanted, active=True).select_related("tenant")}
    if missing := [email for email in wanted if email not in found]:
        raise NotFound(f"{tenant.slug} has no active member {', '.join(missing)}.")
    return [found[email] for email in wanted]

"""Who may act as which member. Pages, the API and the socket all decide it here."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.sessions.backends.base import SessionBase
from django.db import connection
from django.db.models import BigIntegerField, BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants.audit import Action
from tenants.backends import BY_PASSWORD
from tenants.errors import NotFound, Refused
from tenants.models import ApiToken, Membership, Tenant, User
from tenants.scope import across_tenants, tenant_scope
from tenants.text import normal_email, storable

ENTRA_SESSION_KEY = "entra"
SIGNED_IN_BY_ENTRA = Action("session.signed_in_entra", gettext_noop("Signed in with Microsoft"))
ENTRA_TOKEN_DAYS = 7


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


@dataclass(frozen=True)
class Proof:
    """What a browser's session has shown: a password, an Entra account, or both."""

    password: bool = False
    entra_account: int | None = None

    @classmethod
    def of(cls, session: SessionBase) -> Self:
        return cls(session.get(BACKEND_SESSION_KEY) == BY_PASSWORD, session.get(ENTRA_SESSION_KEY, {}).get("account"))


@dataclass(frozen=True)
class Door:
    """A membership, and the ways in that it accepts."""

    member: Membership
    takes_password: bool
    entra_account: int | None  # the user's, if this tenant trusts its directory

    def opens_by_entra(self, proof: Proof) -> bool:
        return self.entra_account is not None and proof.entra_account == self.entra_account

    def opens(self, proof: Proof) -> bool:
        return self.opens_by_entra(proof) or (proof.password and self.takes_password)


# Plain SQL, because every request needs these, and the ORM takes longer to write them than all the rest of a small one.
_NEEDS_ENTRA = """
EXISTS (SELECT 1 FROM entra_requirement WHERE tenant_id = tenants_membership.tenant_id)
OR EXISTS (SELECT 1 FROM entra_mappedmember WHERE member_id = tenants_membership.id)
"""
_TRUSTED_ACCOUNT = """
SELECT a.id FROM entra_entraaccount a JOIN entra_trusteddirectory d ON d.directory_id = a.directory_id
WHERE a.user_id = tenants_membership.user_id AND d.tenant_id = tenants_membership.tenant_id
"""
# A password that starts with "!" is Django's mark for having none.
_ENTRA_ONLY = f"""
tenants_membership.user_id IS NOT NULL AND ({_NEEDS_ENTRA} OR EXISTS (
    SELECT 1 FROM entra_entraaccount a JOIN tenants_user u ON u.id = a.user_id
    WHERE a.user_id = tenants_membership.user_id AND substr(u.password, 1, 1) = '!'
))
"""
# The `|| ''` keeps the database to the index of one member's entries, and off that of everyone's sign-ins.
_TOKENS_WORK = f"""
CASE WHEN {_ENTRA_ONLY} THEN EXISTS ({_TRUSTED_ACCOUNT}) AND EXISTS (
    SELECT 1 FROM tenants_auditentry WHERE tenant_id = tenants_membership.tenant_id
    AND member_id = tenants_membership.id AND at > %s AND action || '' = %s
) ELSE TRUE END
"""


def with_ways_in(members: QuerySet[Membership]) -> QuerySet[Any]:
    """A mapped member needs Entra too, or a password would let them keep what a mapping took away."""
    return members.annotate(
        needs_entra=RawSQL(_NEEDS_ENTRA, [], BooleanField()), account=RawSQL(_TRUSTED_ACCOUNT, [], BigIntegerField())
    )


def doors(members: QuerySet[Membership]) -> list[Door]:
    """One query."""
    with across_tenants():
        return [Door(member, not member.needs_entra, member.account) for member in with_ways_in(members)]


def door_for_user(user: User, slug: str) -> Door | None:
    return next(iter(doors(memberships_of(user).filter(tenant__slug=storable(slug)))), None)


def member_for_browser(user: User, proof: Proof, slug: str) -> Membership | None:
    door = door_for_user(user, slug)
    return door.member if door and door.opens(proof) else None


def has_only_entra(member: Membership) -> bool:
    return admitted_members().filter(RawSQL(_ENTRA_ONLY, [], BooleanField()), pk=member.pk).exists()


def token_holders() -> QuerySet[Membership]:
    """Those whose API tokens work right now.

    Only a sign-in shows that Entra still admits someone. So if Entra is their one way in, tokens need a recent one.
    """
    since = connection.ops.adapt_datetimefield_value(timezone.now() - timedelta(days=ENTRA_TOKEN_DAYS))
    return admitted_members().filter(RawSQL(_TOKENS_WORK, [since, SIGNED_IN_BY_ENTRA.code], BooleanField()))


def member_for_token(token: str) -> Membership | None:
    return token_holders().filter(tokens__digest=digest_of(token)).first()


def refuse_if_paused(token: str) -> None:
    """For a token that `member_for_token` has turned down. Says why, if a sign-in would make it work again."""
    if admitted_members().filter(tokens__digest=digest_of(token)).exists():
        message = _("This token is paused. Its owner must sign in with Microsoft at least every %(days)d days.")
        raise Refused("unauthorized", message % {"days": ENTRA_TOKEN_DAYS})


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

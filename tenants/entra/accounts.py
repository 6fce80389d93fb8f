"""From a person whom Microsoft has vouched for to a user and their memberships."""

from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Prefetch, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import access, audit, invitations
from tenants.entra.models import EntraAccount, MappedMember, Mapping, TrustedDirectory
from tenants.entra.placement import Verdict, judge, place
from tenants.entra.provider import Person
from tenants.errors import Refused
from tenants.members import add_member
from tenants.models import ApiToken, Invitation, Membership, User
from tenants.passwords import record_everywhere
from tenants.scope import across_tenants, locked_tenant

LINKED = audit.Action("entra.linked", gettext_noop("Linked a Microsoft account"))
UNLINKED = audit.Action("entra.unlinked", gettext_noop("Unlinked the Microsoft account of %(member)s"))
CLAIMED = audit.Action("entra.claimed", gettext_noop("Joined by their Microsoft sign-in name"))
OVERAGE = audit.Action(
    "entra.group_overage", gettext_noop("Could not apply group mappings to someone who is in too many groups")
)


@dataclass
class Arrival:
    account: EntraAccount
    invited: Membership | None = None
    notices: list[str] = field(default_factory=list)  # what the person must be told before they go on

    def tell(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)


def account_of(user: User) -> EntraAccount | None:
    return EntraAccount.objects.filter(user=user).first()


def _known_account(person: Person) -> EntraAccount | None:
    accounts = EntraAccount.objects.select_related("user")
    return accounts.filter(directory_id=person.directory_id, object_id=person.object_id).first()


def _new_account(person: Person, user: User) -> EntraAccount:
    return EntraAccount.objects.create(
        user=user, directory_id=person.directory_id, object_id=person.object_id, sign_in_name=person.sign_in_name
    )


def _account_for(person: Person) -> EntraAccount:
    if not (account := _known_account(person)):
        try:
            with transaction.atomic():
                user = invitations.new_user(person.sign_in_name)
                user.save()
                return _new_account(person, user)
        except IntegrityError:  # another tab was quicker
            return _account_for(person)
    if not account.user.is_active or account.user.is_staff:
        raise Refused("forbidden", _("This account is switched off, or is an operator's and needs its password."))
    if account.sign_in_name != person.sign_in_name:
        account.sign_in_name = person.sign_in_name
        account.save(update_fields=["sign_in_name"])
    return account


def _verdicts(person: Person) -> dict[int, Verdict]:
    """For each tenant that trusts the person's directory, what its own mappings say."""
    with across_tenants():
        trusting = TrustedDirectory.objects.filter(directory_id=person.directory_id, tenant__suspended=False)
        trusting = trusting.prefetch_related(Prefetch("mappings", Mapping.objects.select_related("team")))
        return {directory.tenant_id: judge(list(directory.mappings.all()), person) for directory in trusting}


def _untrusted(person: Person) -> Refused:
    message = _("The directory of %(name)s is not trusted here. Use another account, or ask the operator to trust it.")
    return Refused("untrusted_directory", message % {"name": person.sign_in_name or person.directory_id})


def sign_in(person: Person, invitation: str = "") -> Arrival:
    """Claim and map the person's memberships. Someone who ends up with none is refused, and leaves no account."""
    verdicts = _verdicts(person)
    if not verdicts or (invitation and invitations.invited_member(invitation).tenant_id not in verdicts):
        raise _untrusted(person)
    arrival = Arrival(_account_for(person))
    user = arrival.account.user
    try:
        if invitation:
            arrival.invited = invitations.claim(invitation, user)
        with across_tenants():
            theirs = Membership.objects.filter(Q(user=user) | Q(email=person.sign_in_name), tenant__in=verdicts)
            known_in = set(theirs.values_list("tenant", flat=True))
        for tenant_id, verdict in verdicts.items():
            if tenant_id in known_in or verdict.matched or verdict.undecided:
                with locked_tenant(tenant_id), audit.acting(audit.Via.SYSTEM):
                    _enter(tenant_id, arrival, verdict)
        if not access.memberships_of(user).filter(tenant__in=verdicts).exists():
            nothing = _("%(name)s has no access to this desk. Ask your admin for an invitation.")
            raise Refused("no_membership", " ".join(arrival.notices) or nothing % {"name": person.sign_in_name})
    except Refused:
        with across_tenants():
            if not user.has_usable_password() and not Membership.objects.filter(user=user).exists():
                user.delete()  # or the Microsoft account could never be linked to another
        raise
    return arrival


def _enter(tenant_id: int, arrival: Arrival, verdict: Verdict) -> None:
    member = Membership.objects.filter(user=arrival.account.user).first() or _join(tenant_id, arrival, verdict)
    if member:
        place(member, verdict)
    if verdict.undecided:
        OVERAGE.record(tenant_id, arrival.account.object_id if member is None else "", member=member)
        arrival.tell(
            _(
                "You are in too many groups for Microsoft to list them, so no access was given or taken away by "
                "group. If something is missing, ask your admin to map an app role or to invite you."
            )
        )


def _join(tenant_id: int, arrival: Arrival, verdict: Verdict) -> Membership | None:
    name = arrival.account.sign_in_name
    if member := Membership.objects.filter(email=name).first():
        if not member.active:
            return None
        if member.user_id:
            message = _(
                "Another account here already uses %(name)s. If it is yours, sign in with its password and link "
                "Microsoft from your account page."
            )
            arrival.tell(message % {"name": name})
            return None
        Invitation.objects.filter(member=member).delete()
        CLAIMED.record(tenant_id, member=member, actor=member)
    elif verdict.matched:
        try:
            member = add_member(tenant_id, name, verdict.role(), verdict.team)
        except ValidationError:
            arrival.tell(_("Your sign-in name is not an email address. Ask your admin for an invitation link."))
            return None
        MappedMember.objects.create(tenant_id=tenant_id, member=member, team_is_mapped=verdict.team is not None)
    else:
        return None
    member.user = arrival.account.user
    member.save(update_fields=["user"])
    return member


def link(user: User, person: Person) -> None:
    """The caller has checked the user's password. Two accounts are never merged."""
    if user.is_staff:
        raise Refused("forbidden", _("An operator's account signs in with its password only."))
    if not access.memberships_of(user).filter(tenant__in=list(_verdicts(person))).exists():
        raise _untrusted(person)
    try:
        with transaction.atomic():
            _new_account(person, user)
            record_everywhere(LINKED, user)
    except IntegrityError:
        message = _(
            "One of the two is linked already. Sign in with Microsoft to use that account, or ask the operator."
        )
        raise Refused("already_linked", message) from None


def unlink(account: EntraAccount, *, by_themselves: bool) -> None:
    """People cannot remove a way in that they need. Operators can, as when a directory account was made anew."""
    user = account.user
    if by_themselves and not all(door.takes_password for door in access.doors(access.memberships_of(user))):
        raise Refused("entra_required", _("One of your organisations admits you through Microsoft only."))
    with transaction.atomic(), across_tenants():
        if not user.has_usable_password():  # or tokens that Entra no longer vouches for would work again, for ever
            ApiToken.objects.filter(member__user=user).delete()
        account.delete()
        record_everywhere(UNLINKED, user, by_themselves=by_themselves)

"""A tenant's Entra set-up: operators trust directories, and its admins map groups and require the sign-in."""

from uuid import UUID

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import access, audit
from tenants.entra.models import EntraAccount, Kind, MappedMember, Mapping, Requirement, TrustedDirectory
from tenants.entra.placement import withdraw
from tenants.errors import Refused
from tenants.models import Membership
from tenants.scope import locked_tenant

TRUSTED = audit.Action("entra.directory_trusted", gettext_noop("Trusted the directory %(subject)s"))
RENAMED = audit.Action("entra.directory_renamed", gettext_noop("Renamed the directory %(subject)s"))
DISTRUSTED = audit.Action("entra.directory_distrusted", gettext_noop("Stopped trusting the directory %(subject)s"))
MAPPED = audit.Action("entra.mapping_added", gettext_noop("Added the mapping %(subject)s"))
REMAPPED = audit.Action("entra.mapping_changed", gettext_noop("Changed the mapping %(subject)s"))
UNMAPPED = audit.Action("entra.mapping_removed", gettext_noop("Removed the mapping %(subject)s"))
REQUIRED = audit.Action("entra.required", gettext_noop("Required Microsoft sign-in"))
LIFTED = audit.Action("entra.requirement_lifted", gettext_noop("Allowed passwords again"))

MOST_MAPPINGS = 500
AUDITED = ("directory", "kind", "value", "label", "role", "team")


def _guid(text: object, complaint: str) -> UUID:
    try:
        return UUID(str(text).strip())
    except ValueError:
        raise Refused("invalid", complaint) from None


def trust_directory(tenant_id: int, directory_id: UUID | str, label: str = "") -> bool:
    """For operators. Says whether anything changed. An empty label keeps the present one."""
    wanted = _guid(directory_id, _("A directory is named by its ID, a GUID, and not by its domain."))
    with locked_tenant(tenant_id):
        directory, is_new = TrustedDirectory.objects.get_or_create(tenant_id=tenant_id, directory_id=wanted)
        if not is_new and label in ("", directory.label):
            return False
        directory.label = label
        directory.clean_fields(exclude=["tenant"])
        directory.save(update_fields=["label"])
        (TRUSTED if is_new else RENAMED).record(tenant_id, wanted, details={"label": label})
    return True


def distrust_directory(directory: TrustedDirectory) -> None:
    """Its sessions stop opening the tenant at once, and its mappings go with all that they gave."""
    with locked_tenant(directory.tenant_id):
        if Requirement.objects.exists() and not TrustedDirectory.objects.exclude(pk=directory.pk).exists():
            raise Refused("entra_required", _("Nobody could sign in. Lift the tenant's requirement of Entra first."))
        users = EntraAccount.objects.filter(directory_id=directory.directory_id).values("user")
        for state in MappedMember.objects.filter(member__user__in=users).select_related("member"):
            withdraw(state.member, state)
        DISTRUSTED.record(directory.tenant_id, directory.directory_id)
        directory.delete()


def save_mapping(mapping: Mapping) -> None:
    """Add or change one. It takes effect for each person at their next sign-in."""
    if mapping.kind == Kind.GROUP:
        mapping.value = str(_guid(mapping.value, _("A group is named by its object ID, a GUID, and not by its name.")))
    mapping.value = mapping.value.strip().lower()
    with locked_tenant(mapping.tenant_id):
        before, others = Mapping.objects.filter(pk=mapping.pk).first(), Mapping.objects.exclude(pk=mapping.pk)
        if others.filter(directory=mapping.directory, kind=mapping.kind, value=mapping.value).exists():
            raise Refused("already_mapped", _("That group or app role is mapped already. Edit its mapping instead."))
        if others.count() >= MOST_MAPPINGS:
            raise Refused("too_many", _("There can be at most %(most)d mappings.") % {"most": MOST_MAPPINGS})
        if details := audit.differences(before, mapping, *AUDITED):
            mapping.save()
            (REMAPPED if before else MAPPED).record(mapping.tenant_id, mapping, details=details)


def remove_mapping(mapping: Mapping) -> None:
    with locked_tenant(mapping.tenant_id):
        UNMAPPED.record(mapping.tenant_id, mapping, details={"kind": mapping.kind, "value": mapping.value})
        mapping.delete()


def came_through_entra(member: Membership, proof: access.Proof) -> bool:
    return any(door.opens_by_entra(proof) for door in access.doors(access.admitted_members().filter(pk=member.pk)))


def require_entra(admin: Membership, proof: access.Proof) -> None:
    """Only an admin who came that way may, which shows that at least one admin can still get in."""
    with locked_tenant(admin.tenant_id):
        if not (admin.is_admin and came_through_entra(admin, proof)):
            raise Refused("forbidden", _("Sign in with Microsoft first, so that you cannot lock yourself out."))
        if Requirement.objects.get_or_create(tenant_id=admin.tenant_id)[1]:
            REQUIRED.record(admin.tenant_id, actor=admin)


def lift_requirement(tenant_id: int) -> None:
    with locked_tenant(tenant_id):
        if Requirement.objects.all().delete()[0]:
            LIFTED.record(tenant_id)

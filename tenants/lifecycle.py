"""What the operator does to a tenant as a whole."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import audit
from tenants.errors import Refused
from tenants.models import Tenant
from tenants.scope import locked_tenant

CREATED = audit.Action("tenant.created", gettext_noop("Created the organisation %(subject)s"))
RENAMED = audit.Action("tenant.renamed", gettext_noop("Renamed the organisation"))
SUSPENDED = audit.Action("tenant.suspended", gettext_noop("Suspended the organisation"))
RESUMED = audit.Action("tenant.resumed", gettext_noop("Resumed the organisation"))


def create_tenant(slug: str, name: str) -> Tenant:
    """Raises ValidationError for a bad value, or a slug that is taken."""
    tenant = Tenant(slug=slug, name=name)
    with transaction.atomic():
        tenant.full_clean()
        tenant.save()
        CREATED.record(tenant.pk, tenant)
    return tenant


def change_tenant(tenant: Tenant, **changes: Any) -> None:
    """Set `name`, `suspended` or both."""
    with locked_tenant(tenant.pk):
        before = Tenant.objects.get(pk=tenant.pk)
        tenant.name, tenant.suspended = changes.get("name", before.name), changes.get("suspended", before.suspended)
        tenant.clean_fields()
        if before.purging and before.suspended and not tenant.suspended:
            raise Refused("purging", _("%(tenant)s is being purged, so it cannot be resumed.") % {"tenant": before})
        tenant.save(update_fields=["name", "suspended"])
        if details := audit.differences(before, tenant, "name"):
            RENAMED.record(tenant.pk, details=details)
        if tenant.suspended != before.suspended:
            (SUSPENDED if tenant.suspended else RESUMED).record(tenant.pk)

"""A conversation's ticket reference, and its link into the tenant's helpdesk."""

from urllib.parse import quote, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.chat import limits
from supportdesk.chat.models import Helpdesk
from tenants import audit
from tenants.errors import Refused
from tenants.scope import locked_tenant, tenant_scope

PLACEHOLDER = "{ticket}"
HELPDESK_CHANGED = audit.Action("workspace.helpdesk_changed", gettext_noop("Changed the helpdesk's address"))


def normal_reference(reference: str) -> str:
    reference = " ".join(reference.split()).removeprefix("#")
    if len(reference) > limits.TICKET_CHARACTERS or not reference.isprintable():
        message = _("A ticket reference is up to %(most)d printable characters.") % {"most": limits.TICKET_CHARACTERS}
        raise Refused("invalid", message)
    return reference


def url_pattern(tenant: int) -> str:
    with tenant_scope(tenant):
        return Helpdesk.objects.values_list("url_pattern", flat=True).first() or ""


def link(pattern: str, reference: str) -> str | None:
    return pattern.replace(PLACEHOLDER, quote(reference, safe="")) if pattern and reference else None


def set_url_pattern(tenant: int, pattern: str) -> None:
    if pattern:
        URLValidator(["http", "https"])(pattern.replace(PLACEHOLDER, "1"))
        if PLACEHOLDER not in pattern or PLACEHOLDER in urlsplit(pattern).netloc:
            raise ValidationError(_("Put {ticket} where the reference goes, after the host name."))
    with locked_tenant(tenant):
        if (before := url_pattern(tenant)) != pattern:
            Helpdesk.objects.update_or_create(tenant_id=tenant, defaults={"url_pattern": pattern})
            HELPDESK_CHANGED.record(tenant, details={"address": [before, pattern]})

"""A tenant's privacy settings: how long conversations are kept, and which of its own numbers are masked."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.chat import limits
from supportdesk.chat.masking import BUILT_IN, mask
from supportdesk.chat.masking.own_numbers import OwnNumber
from supportdesk.chat.masking.spans import compact
from supportdesk.chat.models import Conversation, MaskedNumber, Retention
from tenants import audit
from tenants.errors import Refused
from tenants.scope import database_time, locked_tenant, tenant_scope
from tenants.text import storable

MOST_OWN_NUMBERS = 20

RETENTION_CHANGED = audit.Action("privacy.retention_changed", gettext_noop("Changed the retention period"))
NUMBER_ADDED = audit.Action("privacy.number_added", gettext_noop("Began masking “%(subject)s”"))
NUMBER_REMOVED = audit.Action("privacy.number_removed", gettext_noop("Stopped masking “%(subject)s”"))


def masked(tenant: int, text: str) -> str:
    """For a member's text other than a question, such as a title or a note."""
    with tenant_scope(tenant):
        own = [OwnNumber(*row) for row in MaskedNumber.objects.values_list("label", "prefix", "length")]
    return mask(storable(text), [*BUILT_IN, *own]).text


def masked_note(tenant: int, text: str) -> str:
    if len(text) > limits.NOTE_CHARACTERS:
        raise Refused("too_long", _("Keep it under %(most)d characters.") % {"most": limits.NOTE_CHARACTERS})
    return masked(tenant, text.strip())


def add_number(number: MaskedNumber) -> None:
    number.clean_fields(exclude=["tenant"])
    if number.length <= len(compact(number.prefix)):
        raise ValidationError({"length": _("The length counts the start too, so it must be longer than that.")})
    with locked_tenant(number.tenant_id):
        if MaskedNumber.objects.count() >= MOST_OWN_NUMBERS:
            raise ValidationError(_("The limit is %(most)d kinds. Remove one first.") % {"most": MOST_OWN_NUMBERS})
        same_length = MaskedNumber.objects.filter(length=number.length).values_list("prefix", flat=True)
        if compact(number.prefix).casefold() in {compact(prefix).casefold() for prefix in same_length}:
            raise ValidationError(_("Such numbers are masked already."))
        number.save()
        NUMBER_ADDED.record(number.tenant_id, number, details={"prefix": number.prefix, "length": number.length})


def remove_number(number: MaskedNumber) -> None:
    with locked_tenant(number.tenant_id):
        NUMBER_REMOVED.record(number.tenant_id, number)
        number.delete()


def retention_days() -> int | None:
    return Retention.objects.values_list("days", flat=True).first()


def set_retention(tenant: int, days: int | None) -> None:
    with locked_tenant(tenant):
        if (before := retention_days()) == days:
            return
        Retention.objects.all().delete()
        if days is not None:
            retention = Retention(tenant_id=tenant, days=days)
            retention.clean_fields()
            retention.save()
        RETENTION_CHANGED.record(tenant, details={"days": [before, days]})


def older_than(days: int) -> QuerySet[Conversation]:
    """A conversation ages from its last question, so one that is in use never loses its beginning."""
    return Conversation.objects.filter(asked_at__lt=database_time() - timedelta(days=days))

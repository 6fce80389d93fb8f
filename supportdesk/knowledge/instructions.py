"""The tenant's standing instructions to the assistant. Earlier versions are kept, so that an edit can be undone."""

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.knowledge.models import InstructionsVersion, Library
from tenants.audit import Action
from tenants.errors import NotFound, Refused
from tenants.scope import locked_tenant
from tenants.text import storable

INSTRUCTION_CHARACTERS = 8000
VERSIONS_KEPT = 20

CHANGED = Action("instructions.changed", gettext_noop("changed the assistant's instructions"))


def set_instructions(tenant_id: int, text: str) -> None:
    text = storable(text).replace("\r\n", "\n").strip()
    if len(text) > INSTRUCTION_CHARACTERS:
        message = _("Instructions can have at most %(most)s characters. Put policies in articles instead.")
        raise Refused("too_long", message % {"most": intcomma(INSTRUCTION_CHARACTERS)})
    with locked_tenant(tenant_id) as now:
        library, _made = Library.objects.get_or_create(tenant_id=tenant_id)
        if text == library.instructions:
            return
        versions = InstructionsVersion.objects.order_by("-pk")
        for version in [text] if versions.exists() else [library.instructions, text]:
            InstructionsVersion.objects.create(tenant_id=tenant_id, text=version, saved_at=now)
        versions.filter(pk__in=list(versions.values_list("pk", flat=True)[VERSIONS_KEPT:])).delete()
        Library.objects.update(instructions=text)
        CHANGED.record(tenant_id)


def restore_instructions(tenant_id: int, version_id: int) -> None:
    if not (version := InstructionsVersion.objects.filter(pk=version_id).first()):
        raise NotFound
    set_instructions(tenant_id, version.text)

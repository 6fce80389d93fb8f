"""Everything that a tenant has stored, as a ZIP of JSON Lines files with a manifest of their checksums."""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import BinaryField
from django.utils import timezone
from django.utils.translation import gettext_noop

from supportdesk.chat.models import Leftover
from tenants import audit
from tenants.models import Tenant, TenantOwned
from tenants.scope import tenant_scope

FORMAT = 1
PAGE = 500
SECRETS = {"identity", "digest", "response_ids"}

EXPORTED = audit.Action("privacy.tenant_exported", gettext_noop("Exported all of the organisation's data"))


def tenant_tables() -> list[type[TenantOwned]]:
    return [model for model in apps.get_models() if issubclass(model, TenantOwned)]


def _rows(model: type[TenantOwned]) -> Iterator[dict[str, Any]]:
    """In pages, so that neither memory nor any one query grows with the tenant."""
    fields = [field for field in model._meta.concrete_fields if not isinstance(field, BinaryField)]
    rows = model._default_manager.order_by("pk").values(*(f.attname for f in fields if f.name not in SECRETS))
    page = list(rows[:PAGE])
    while page:
        yield from page
        page = list(rows.filter(pk__gt=page[-1][model._meta.pk.attname])[:PAGE])


def export_tenant(tenant: Tenant, out: IO[bytes]) -> dict[str, Any]:
    """Returns the manifest."""
    files = {}
    with tenant_scope(tenant.pk), zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        EXPORTED.record(tenant.pk)
        for model in (model for model in tenant_tables() if model is not Leftover):
            name, checksum, count = f"{model._meta.label_lower}.jsonl", hashlib.sha256(), 0
            with archive.open(name, "w", force_zip64=True) as file:
                for row in _rows(model):
                    line = json.dumps(row, cls=DjangoJSONEncoder).encode() + b"\n"
                    file.write(line)
                    checksum.update(line)
                    count += 1
            files[name] = {"rows": count, "sha256": checksum.hexdigest()}
        made_at = timezone.now().isoformat()
        manifest = {"format": FORMAT, "tenant": tenant.slug, "name": tenant.name, "made_at": made_at, "files": files}
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
    return manifest

"""The demo tenants' help articles, instructions and first questions. All are made up."""

import hashlib
from pathlib import Path

from supportdesk.knowledge.formats import read_article
from supportdesk.knowledge.imports import ReadFile, store_files
from supportdesk.knowledge.instructions import set_instructions
from supportdesk.knowledge.models import Library
from tenants.models import Tenant
from tenants.scope import tenant_scope

FOLDER = Path(__file__).with_name("articles")
QUESTIONS = {
    "acme": [
        "How long does a refund take?",
        "A tent pole snapped after eight months. Is it under warranty?",
        "Tracking says delivered, but the customer has no parcel.",
        "¿Cuánto cuesta el envío a Canarias?",
    ],
    "globex": [
        "How long does a refund take?",
        "What is the fee for cancelling a contract early?",
        "Broadband has been down for three days. Is there compensation?",
        "¿Cómo funciona la portabilidad del número?",
    ],
}


def seed_library(tenant: Tenant) -> None:
    """Once, so that a visitor's edits survive a restart."""
    with tenant_scope(tenant.pk):
        if not suggested_questions(tenant) or Library.objects.exists():
            return
    files = {path.name: path.read_bytes() for path in sorted((FOLDER / tenant.slug).glob("*.md"), reverse=True)}
    read = [ReadFile(name, hashlib.sha256(data).hexdigest(), read_article(name, data)) for name, data in files.items()]
    store_files(tenant.pk, read)
    set_instructions(tenant.pk, (FOLDER / f"{tenant.slug}-instructions.txt").read_text(encoding="utf-8"))


def suggested_questions(tenant: Tenant) -> list[str]:
    return list(QUESTIONS.get(tenant.slug, ())) if tenant.is_demo else []

from functools import cache
from pathlib import Path

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from supportdesk.operations.apply import apply
from supportdesk.operations.demo.history import seed_history
from supportdesk.operations.demo.library import seed_library
from supportdesk.operations.setup_file import AssistantEntry, Setup, read_setup
from tenants.access import admitted_members
from tenants.errors import Refused
from tenants.invitations import new_user
from tenants.models import Membership, Tenant

ASSISTANT = "demo"


@cache
def _setup() -> Setup:
    return read_setup(Path(__file__).with_name("setup.toml"))


def refuse_real_data() -> None:
    """The demo lets anyone at the machine in, so it must never open a real installation."""
    if (
        Tenant._meta.db_table in connection.introspection.table_names()
        and Tenant.objects.filter(is_demo=False).exists()
    ):
        raise Refused(
            "not_a_demo",
            "This database holds tenants that the demo did not make. Use `supportdesk serve` for it, "
            "or unset DATABASE_URL and SUPPORTDESK_DATA_DIR to give the demo its own.",
        )


@transaction.atomic
def seed(emulator_endpoint: str, agent_name: str) -> None:
    """Make the tenants once, point their assistant at this run's emulator, and bring their history up to now."""
    apply(Setup(assistants=[AssistantEntry(name=ASSISTANT, project_endpoint=emulator_endpoint, agent_name=agent_name)]))
    if not Tenant.objects.exists():
        _make_tenants()
    for tenant in Tenant.objects.filter(is_demo=True, slug__in=[tenant.slug for tenant in _setup().tenants]):
        seed_library(tenant)
        seed_history(tenant)


def _make_tenants() -> None:
    apply(_setup())
    Tenant.objects.update(is_demo=True)
    for member in seeded_members():
        member.user = new_user(member.email)
        member.user.save()
        member.save(update_fields=["user"])


def seeded_members() -> QuerySet[Membership]:
    """Those whom the picker may offer. Anyone added later is a real person, and signs in as usual."""
    seeded = Q()
    for tenant in _setup().tenants:
        seeded |= Q(tenant__slug=tenant.slug, email__in=[member.email for member in tenant.members])
    members = admitted_members().filter(seeded, tenant__is_demo=True)
    return members.select_related("team", "user").order_by("tenant__slug", "email")

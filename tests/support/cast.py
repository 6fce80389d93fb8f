"""The standing cast: an agent, a colleague and an admin at Acme, and another tenant's admin. All are made up."""

from types import SimpleNamespace

from supportdesk.pools.models import Assistant, Grant, Pool
from tenants.invitations import new_user
from tenants.models import Membership, Tenant

PASSWORD = "correct horse battery"


def add_member(tenant, name, *, claimed=True, **fields):
    email, user = f"{name}@{tenant.slug}.example", None
    if claimed:
        user = new_user(email)
        user.set_password(PASSWORD)
        user.save()
    return Membership.objects.create(tenant=tenant, email=email, user=user, **fields)


def add_tenant(slug, assistant):
    tenant = Tenant.objects.create(slug=slug, name=slug.title())
    grant = Grant.objects.create(tenant=tenant, assistant=assistant)
    return tenant, Pool.objects.create(tenant=tenant, name="general", grant=grant, is_default=True)


def make_cast(endpoint):
    assistant = Assistant.objects.create(name="support", project_endpoint=endpoint, agent_name="support")
    (acme, pool), (zeta, zeta_pool) = add_tenant("acme", assistant), add_tenant("zeta", assistant)
    return SimpleNamespace(
        assistant=assistant,
        acme=acme,
        pool=pool,
        agent=add_member(acme, "agent"),
        colleague=add_member(acme, "colleague"),
        admin=add_member(acme, "admin", role="admin"),
        zeta=zeta,
        zeta_pool=zeta_pool,
        outsider=add_member(zeta, "admin", role="admin"),
    )


def change(row, **fields):
    """Edit a row directly, as no doorway would."""
    type(row)._base_manager.filter(pk=row.pk).update(**fields)
    row.refresh_from_db()


def rows(model, **conditions):
    """A model's rows in every tenant, oldest first."""
    return model._base_manager.filter(**conditions).order_by("pk")

"""Tenants and people in the operator's site. These pages show pools too, which `tenants` may not import."""

from django.contrib import admin

from supportdesk.web.people.operator import members, tenants, users
from tenants.models import ApiToken, Invitation, Membership, Team, Tenant, User

PAGES = {
    Tenant: tenants.TenantAdmin,
    Membership: members.MembershipAdmin,
    Team: members.TeamAdmin,
    ApiToken: members.ApiTokenAdmin,
    Invitation: members.InvitationAdmin,
    User: users.UserAdmin,
}


def register() -> None:
    for model, page in PAGES.items():
        if not admin.site.is_registered(model):
            admin.site.register(model, page)

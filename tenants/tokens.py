"""A member's API tokens. The log names one by its number, because a label can hold anything."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import invitations
from tenants.access import digest_of, issue_token
from tenants.audit import Action
from tenants.errors import Refused
from tenants.models import ApiToken, Membership
from tenants.scope import locked_tenant
from tenants.text import storable

MOST_PER_MEMBER = 100

CREATED = Action("token.created", gettext_noop("Created API token %(subject)s for %(member)s"))
REVOKED = Action("token.revoked", gettext_noop("Revoked API token %(subject)s of %(member)s"))


def create_token(member: Membership, label: str) -> str:
    """Returns the secret, which is stored nowhere."""
    with locked_tenant(member.tenant_id):
        if member.tokens.count() >= MOST_PER_MEMBER:
            message = _("%(email)s has %(most)d API tokens, which is the limit. Revoke one first.")
            raise Refused("too_many_tokens", message % {"email": member.email, "most": MOST_PER_MEMBER})
        invitations.withdraw_admins_link(member)
        secret = issue_token(member, storable(label))
        CREATED.record(member.tenant_id, ApiToken.objects.get(digest=digest_of(secret)).pk, member=member)
    return secret


def revoke_token(token: ApiToken) -> None:
    with locked_tenant(token.tenant_id):
        if ApiToken.objects.filter(pk=token.pk).delete()[0]:
            REVOKED.record(token.tenant_id, token.pk, member=token.member)

"""The one way into a page under /t/{tenant}/."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.views.decorators.cache import never_cache

from supportdesk.web.account.other_sign_in import other_sign_in_needed
from tenants import access
from tenants.errors import NotFound
from tenants.models import Membership, User
from tenants.scope import tenant_scope

View = Callable[..., HttpResponseBase]


class TenantRequest(HttpRequest):
    member: Membership
    user: User


def member_page(view: View) -> View:
    """Takes `tenant` out of the URL's arguments, sets `request.member`, and runs the view in that tenant's scope."""

    @never_cache
    @wraps(view)
    def page(request: TenantRequest, tenant: str, **arguments: Any) -> HttpResponseBase:
        if not isinstance(request.user, User):
            return redirect_to_login(request.get_full_path())
        if not (door := access.door_for_user(request.user, tenant)):
            raise Http404
        if not door.opens(access.Proof.of(request.session)):
            return other_sign_in_needed(request, door)
        request.member = member = door.member
        try:
            with tenant_scope(member.tenant_id):
                response = view(request, **arguments)
                # Templates run queries, so they too must run inside the scope.
                return response.render() if isinstance(response, SimpleTemplateResponse) else response
        except NotFound:
            raise Http404 from None

    return page


def admin_page(view: View) -> View:
    """A `member_page` for the tenant's admins. Its other members get 403."""

    @wraps(view)
    def page(request: TenantRequest, **arguments: Any) -> HttpResponseBase:
        if not request.member.is_admin:
            raise PermissionDenied
        return view(request, **arguments)

    return member_page(page)

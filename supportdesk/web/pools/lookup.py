from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from supportdesk.pools.models import Pool, PooledSession
from supportdesk.web.doorway import TenantRequest


def pool_or_404(pk: int) -> Pool:
    return get_object_or_404(Pool.objects.select_related("tenant", "grant__assistant", "grant__checkup"), pk=pk)


def session_or_404(pool: Pool, pk: int) -> PooledSession:
    return get_object_or_404(pool.sessions.select_related("assistant"), pk=pk)


def back_to(request: TenantRequest, pool: Pool) -> HttpResponse:
    return redirect("pool", request.member.tenant.slug, pool.pk)

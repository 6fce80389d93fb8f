from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from supportdesk.pools.models import Pool, PooledSession
from supportdesk.web.doorway import TenantRequest
from supportdesk.web.responses import go_to


def pool_or_404(pk: int) -> Pool:
    return get_object_or_404(Pool.objects.select_related("tenant", "grant__assistant", "grant__checkup"), pk=pk)


def session_or_404(pool: Pool, pk: int) -> PooledSession:
    return get_object_or_404(pool.sessions.select_related("assistant"), pk=pk)


def back_to(request: TenantRequest, pool: Pool) -> HttpResponse:
    return go_to(request, "pool", pool.pk)

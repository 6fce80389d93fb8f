from collections.abc import Awaitable, Callable

from django.http import HttpRequest, HttpResponse
from django.utils.decorators import async_only_middleware

from tenants.scope import across_tenants

Handler = Callable[[HttpRequest], Awaitable[HttpResponse]]


@async_only_middleware
def operator_scope(get_response: Handler) -> Handler:
    """The admin site spans tenants. Its templates query as they render, which is after the view has returned."""

    async def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/admin/"):
            return await get_response(request)
        with across_tenants():
            return await get_response(request)

    return middleware

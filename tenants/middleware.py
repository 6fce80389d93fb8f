from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from tenants.audit import Via, acting
from tenants.scope import across_tenants

Handler = Callable[[HttpRequest], HttpResponse]


def operator_scope(get_response: Handler) -> Handler:
    """Names the request's actor for the audit log, and lets the admin site span tenants.

    The admin's templates query as they render, which is after its views have returned.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/admin/"):
            with acting(Via.API if request.path_info.startswith("/api/") else Via.PAGE, request):
                return get_response(request)
        with acting(Via.ADMIN_SITE, request), across_tenants():
            return get_response(request)

    return middleware

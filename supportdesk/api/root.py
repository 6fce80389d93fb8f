from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from supportdesk.api import actions, articles, conversations, turns
from supportdesk.api.auth import SignedInPage, Token
from supportdesk.chat.database import OUTAGES, Unavailable
from tenants.errors import NotFound, Refused

STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "conflict": 409,
    "not_replaceable": 409,
    "too_long": 413,
    "too_many_turns": 429,
    "queue_full": 429,
    "unavailable": 503,
}

api = NinjaAPI(title="Supportdesk", version="1", auth=[Token(), SignedInPage()], docs_url=None, urls_namespace="api")
api.add_decorator(never_cache, mode="view")  # a shared browser's cache outlives a sign-out
for _module in (conversations, turns, actions, articles):
    api.add_router("", _module.router)


def refuse(request: HttpRequest, refusal: Refused) -> HttpResponse:
    body = {"error": {"code": refusal.code, "message": refusal.message}}
    status = 404 if isinstance(refusal, NotFound) else STATUSES.get(refusal.code, 400)
    return api.create_response(request, body, status=status)


def _handle(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    match error:
        case Refused():
            return refuse(request, error)
        case AuthenticationError():
            return refuse(
                request, Refused("unauthorized", _("Send a valid API token as `Authorization: Bearer TOKEN`."))
            )
        case ValidationError():  # its details quote the input
            name = error.errors[0]["loc"][-1]
            return refuse(request, Refused("invalid", _("`%(name)s` is missing or wrong.") % {"name": name}))
        case HttpError():
            return refuse(request, Refused("forbidden" if error.status_code == 403 else "invalid", str(error)))
    return refuse(request, Unavailable())


for _kind in (Refused, AuthenticationError, ValidationError, HttpError, *OUTAGES):
    api.add_exception_handler(_kind, _handle)

"""Pages that say what went wrong and what to do."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _


def error_page(status: int, heading: str, advice: str) -> HttpResponse:
    """Rendered without the request, so that it needs no database and shows nothing of anyone."""
    response = HttpResponse(
        render_to_string("errors/error.html", {"heading": heading, "advice": advice}), status=status
    )
    add_never_cache_headers(response)
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("It was too large, or came by an address that the desk does not answer to. Go back and check it.")
    return error_page(400, _("The desk could not read that request"), advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(
        403, _("You cannot open this page"), _("Your role does not allow it. Ask an admin if you need it.")
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("This page does not exist, or is not yours. Check the address, and who you are signed in as.")
    return error_page(404, _("Page not found"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    advice = _("The desk ran into an error. Try again in a moment; if it lasts, tell your admin.")
    return error_page(500, _("Something went wrong"), advice)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Nothing was changed. Go back, reload the page and try again. The desk needs cookies to be allowed.")
    return error_page(403, _("That form has expired"), advice)


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    advice = _("Attempts for this account are paused. Wait %(minutes)d minutes, then try again.")
    return error_page(429, _("Too many attempts"), advice % {"minutes": settings.AXES_COOLOFF_TIME * 60})

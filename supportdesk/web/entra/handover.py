from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers


def hand_over(request: HttpRequest, address: str, *, signed_out: bool = False) -> HttpResponse:
    """Answer a form by going to Microsoft.

    Not a redirect: the CSP's form-action covers every hop after a form, and a directory may send people on to any
    host. And a page can wipe the drafts now, whether or not Microsoft ever sends the browser back.
    """
    response = render(request, "entra/handover.html", {"address": address, "signed_out": signed_out})
    response["Refresh"] = f"0; url={address}"
    add_never_cache_headers(response)
    return response

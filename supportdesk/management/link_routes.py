"""The routes of the links that commands print. Finding them in `supportdesk.urls` would import every page and SDK."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.urls import get_urlconf, path, set_urlconf
from django.views import View

urlpatterns = [
    path("invite/<secret>/", View.as_view(), name="invitation"),
    path("reset/<secret>/", View.as_view(), name="reset-password"),
]


@contextmanager
def only_link_routes() -> Iterator[None]:
    before = get_urlconf()
    set_urlconf(__name__)
    try:
        yield
    finally:
        set_urlconf(before)

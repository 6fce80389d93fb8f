"""Static files live under an address that changes when they do, so browsers can keep them for good."""

import hashlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import cast

import django
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.middleware.gzip import GZipMiddleware

Handler = Callable[[HttpRequest], HttpResponseBase]


def version_of(folder: Path) -> str:
    digest = hashlib.sha256(django.__version__.encode())  # for the admin site's files
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def is_asset(path: str) -> bool:
    return path.startswith(settings.STATIC_URL or "")


def serve_assets(get_response: Handler) -> Handler:
    """Middleware that keeps other requests clear of ServeStatic, which runs only on the event loop.

    Only assets are compressed. Compressing a page that holds both a secret and a visitor's input can leak the secret.
    """
    from servestatic.middleware import ServeStaticMiddleware  # the settings import this module

    serve = _Compressed(async_to_sync(ServeStaticMiddleware(sync_to_async(get_response))))
    return lambda request: cast(Handler, serve if is_asset(request.path) else get_response)(request)


class _Compressed(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not (
            response.status_code == 200 and request.method == "GET" and isinstance(response, StreamingHttpResponse)
        ):
            return response
        if isinstance(chunks := response.streaming_content, AsyncIterator):
            response.streaming_content = _in_one_piece(chunks)
        return super().process_response(request, response)


async def _in_one_piece(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Django would make a gzip file of each chunk, and browsers read only the first."""
    yield b"".join([chunk async for chunk in chunks])

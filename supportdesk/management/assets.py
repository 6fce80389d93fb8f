"""Static files live under an address that changes when they do, so browsers can keep them for good."""

import hashlib
from collections.abc import AsyncIterator
from pathlib import Path

import django
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.middleware.gzip import GZipMiddleware


def version_of(folder: Path) -> str:
    digest = hashlib.sha256(django.__version__.encode())  # for the admin site's files
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class CompressAssets(GZipMiddleware):
    """Only static files. Compressing a page that holds both a secret and a visitor's input can leak the secret."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_asset = request.path.startswith(settings.STATIC_URL or "") and response.status_code == 200
        if not (is_asset and request.method == "GET" and isinstance(response, StreamingHttpResponse)):
            return response
        if isinstance(chunks := response.streaming_content, AsyncIterator):
            response.streaming_content = _in_one_piece(chunks)
        return super().process_response(request, response)


async def _in_one_piece(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Django would make a gzip file of each chunk, and browsers read only the first."""
    yield b"".join([chunk async for chunk in chunks])

"""The import page's script sends files in batches, which is how it shows progress through a folder of any size.

A batch is one part of joined contents and one that lists their paths and sizes, since Django takes only 100 files
in a request and drops their folders.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from supportdesk.knowledge import formats, imports
from supportdesk.knowledge.formats.pdf import MOST_PAGES
from supportdesk.operations.article_import import File, finish_import, import_files, is_litter, source_of
from supportdesk.web.doorway import TenantRequest, admin_page

T = TypeVar("T")

LIST_BYTES = 8 * 2**20
_PATHS = TypeAdapter(list[str])
_ENTRIES = TypeAdapter(list[tuple[str, NonNegativeInt, NonNegativeInt | None]])  # path, size, offset if sent


@admin_page
@require_safe
def import_page(request: TenantRequest) -> HttpResponse:
    limits = {"file_bytes": formats.FILE_BYTES, "mebibytes": formats.FILE_BYTES // 2**20, "pages": MOST_PAGES}
    return render(request, "knowledge/import.html", limits | {"kinds": ",".join(formats.READERS)})


@admin_page
@require_POST
def import_batch(request: TenantRequest) -> HttpResponse:
    contents = _part(request, "contents")
    entries = _listed(request, _ENTRIES)
    if any(start is not None and start + size > (contents.size or 0) for _path, size, start in entries):
        raise BadRequest
    files = [File(path, size, _reader(contents, start, size)) for path, size, start in entries if not is_litter(path)]
    return JsonResponse({"outcomes": [asdict(outcome) for outcome in import_files(request.member.tenant_id, files)]})


@admin_page
@require_POST
def finish(request: TenantRequest) -> HttpResponse:
    """Takes every path of the import, and answers with the imported articles that were not among them."""
    present = [source_of(path) for path in _listed(request, _PATHS)]
    finish_import(request.member.tenant_id)
    return JsonResponse({"missing": imports.missing_sources(request.member.tenant_id, present)})


@admin_page
@require_POST
def retire(request: TenantRequest) -> HttpResponse:
    sources = [source_of(path) for path in _listed(request, _PATHS)]
    return JsonResponse({"retired": imports.retire(request.member.tenant_id, sources)})


def _part(request: TenantRequest, name: str) -> "UploadedFile[bytes]":
    if not isinstance(part := request.FILES.get(name), UploadedFile):
        raise BadRequest
    return part


def _listed(request: TenantRequest, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_json(_part(request, "list").read(LIST_BYTES))
    except ValidationError:
        raise BadRequest from None


def _reader(contents: "UploadedFile[bytes]", start: int | None, size: int) -> Callable[[], bytes]:
    def read() -> bytes:
        if start is None:
            raise OSError(0, _("The browser could not read it. Choose it again"))
        contents.seek(start)
        return bytes(contents.read(size))

    return read

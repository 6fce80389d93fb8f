"""Imports help articles: files are read in a child process, within limits, and stored in short transactions."""

import contextlib
import hashlib
import os
import signal
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

from django.utils import translation
from django.utils.translation import gettext as _

from supportdesk.knowledge import formats, imports
from supportdesk.knowledge.articles import Draft
from supportdesk.knowledge.imports import Outcome, ReadFile, Result
from supportdesk.knowledge.shelf import needs_storing, store_index
from supportdesk.operations.background import in_child_process
from tenants.errors import Refused
from tenants.text import storable

SOURCE_CHARACTERS = 500
READING_SECONDS = 30  # of CPU, for one file
READING_BYTES = 2 * 2**30
FILES_A_CHILD = 2000
BYTES_A_CHILD = 8 * 2**20
CHARACTERS_AT_ONCE = 200_000
PAUSE_SECONDS = 0.02  # SQLite's writers poll for its lock, so a turn would seldom get it from a busy import
LITTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class File:
    path: str  # below the folder given
    size: int
    read: Callable[[], bytes]

    @property
    def source(self) -> str:
        return source_of(self.path)


def source_of(path: str) -> str:
    return unicodedata.normalize("NFC", storable(path))  # macOS spells accents its own way


def is_litter(path: str) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in LITTER for part in path.split("/"))


def files_in(paths: Iterable[Path]) -> list[File]:
    def unreadable(error: OSError) -> None:  # skipping a folder would make its articles look missing
        raise Refused("unreadable", f"{error.filename}: {error.strerror}.")

    found: dict[Path, str] = {}
    for given in paths:
        if given.is_file():
            found.setdefault(given, given.name)
            continue
        for folder, folders, names in os.walk(given, onerror=unreadable):
            folders[:] = sorted(name for name in folders if not is_litter(name))
            for path in (Path(folder, name) for name in sorted(names) if not is_litter(name)):
                if path.is_file():
                    found[path] = path.relative_to(given).as_posix()
    return [File(name, path.stat().st_size, path.read_bytes) for path, name in found.items()]


def import_files(tenant_id: int, files: Iterable[File]) -> Iterator[Outcome]:
    """Yields each file's outcome once it is stored. Call `finish_import` after an import's last files."""
    seen: set[str] = set()
    batch: dict[str, bytes] = {}
    size = 0
    for file in files:
        try:
            batch[file.source] = _contents(file, seen)
        except Refused as refusal:
            yield Outcome(file.source, Result.REFUSED, refusal.message)
            continue
        if (size := size + file.size) >= BYTES_A_CHILD or len(batch) >= FILES_A_CHILD:
            yield from _import_batch(tenant_id, batch)
            batch, size = {}, 0
    yield from _import_batch(tenant_id, batch)


def finish_import(tenant_id: int) -> None:
    """Index a large library now, so that no turn has to wait for it."""
    if needs_storing(tenant_id):
        store_index(tenant_id, in_child_process)


def _contents(file: File, seen: set[str]) -> bytes:
    if len(file.source) > SOURCE_CHARACTERS:
        raise Refused("invalid", _("Its path is longer than %(most)s characters.") % {"most": SOURCE_CHARACTERS})
    formats.check_file(file.source, file.size)
    if file.source in seen:
        raise Refused("invalid", _("Another file in this import has the same path. Import the folder that holds both."))
    seen.add(file.source)
    try:
        return file.read()
    except OSError as error:
        raise Refused("unreadable", f"{error.strerror}.") from None


def _import_batch(tenant_id: int, batch: dict[str, bytes]) -> Iterator[Outcome]:
    digests = {source: hashlib.sha256(data).hexdigest() for source, data in batch.items()}
    known = imports.digests(tenant_id, list(batch))
    changed = {source: data for source, data in batch.items() if known.get(source) != digests[source]}
    yield from (Outcome(source, Result.UNCHANGED) for source in batch if source not in changed)
    ready: list[ReadFile] = []
    for source, text in _read_elsewhere(changed).items():
        if isinstance(text, str):
            yield Outcome(source, Result.REFUSED, text)
            continue
        ready.append(ReadFile(source, digests[source], text))
        if len(ready) >= imports.ARTICLES_AT_ONCE or sum(len(file.text.body) for file in ready) >= CHARACTERS_AT_ONCE:
            yield from imports.store_files(tenant_id, ready)
            ready = []
            time.sleep(PAUSE_SECONDS)
    if ready:
        yield from imports.store_files(tenant_id, ready)


def _read_elsewhere(files: dict[str, bytes]) -> dict[str, Draft | str]:
    try:
        return in_child_process(_read_all, files, translation.get_language(), READING_SECONDS) if files else {}
    except BrokenProcessPool:  # halve the batch until the file that killed the reader stands alone
        if len(files) == 1:
            return dict.fromkeys(files, _too_complex())
        items, half = list(files.items()), len(files) // 2
        return _read_elsewhere(dict(items[:half])) | _read_elsewhere(dict(items[half:]))


def _too_complex() -> str:
    return _("Reading it takes too much time or memory. Split it, or save it in a simpler form.")


class _OutOfTime(BaseException):
    """Not an Exception, which a parser might catch and carry on from."""


def _read_all(files: dict[str, bytes], language: str | None, seconds: float) -> dict[str, Draft | str]:
    """Runs in the child. Gives each file's article, or the reason why it has none."""
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (READING_BYTES, READING_BYTES))
    with translation.override(language):
        return {source: _read(source, data, seconds) for source, data in files.items()}


def _read(source: str, data: bytes, seconds: float) -> Draft | str:
    try:
        with _cpu_limit(seconds):
            return formats.read_article(source, data)
    except Refused as refusal:
        return refusal.message
    except (_OutOfTime, MemoryError, RecursionError):
        return _too_complex()
    except Exception:  # parsers raise anything at all on a damaged file
        return _("It is damaged, or is not the kind of file that its name says. Open it and save it again.")


@contextlib.contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    if sys.platform == "win32":  # which has no such timer
        yield
        return
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)

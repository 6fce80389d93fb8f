"""Keeps tenants' indexes in memory and up to date.

A large library's index is stored in the database, so that any server loads it in a moment and it goes with its
tenant. Passages written since then form a second, small segment, which is cheap to build again after each edit.
"""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from supportdesk.knowledge.index import Index
from supportdesk.knowledge.models import IndexPart, Library, Passage, new_revision
from supportdesk.knowledge.segment import Row, Segment, build, build_packed
from tenants.scope import locked_tenant, tenant_scope

T = TypeVar("T")
Elsewhere = Callable[[Callable[[Sequence[Row]], bytes], Sequence[Row]], bytes]
log = logging.getLogger(__name__)

RECENT_PASSAGES = 200
PART_BYTES = 2**20
MEMORY_BYTES = 256 * 2**20
MOST_TENANTS = 500
ROW = ("pk", "article_id", "title", "text")


def here(work: Callable[[Sequence[Row]], bytes], rows: Sequence[Row]) -> bytes:
    return work(rows)


def needs_storing(tenant_id: int) -> bool:
    with tenant_scope(tenant_id):
        stored = _load(Library.objects.values_list("stored_index", flat=True).first() or "")
        return len(_outside(stored, _live_passages())) > RECENT_PASSAGES


def store_index(tenant_id: int, elsewhere: Elsewhere = here) -> None:
    """Index every live passage of a large library. Several processes may do so at once."""
    with tenant_scope(tenant_id):
        live = Passage.objects.filter(live=True).order_by("pk").values_list(*ROW)
        rows: list[Row] = []
        while batch := list(live.filter(pk__gt=rows[-1][0] if rows else 0)[:1000]):
            rows += batch
    data = elsewhere(build_packed, rows) if len(rows) > RECENT_PASSAGES else b""
    name = new_revision() if data else ""
    for start in range(0, len(data), PART_BYTES):
        with tenant_scope(tenant_id):
            IndexPart.objects.create(tenant_id=tenant_id, name=name, data=data[start : start + PART_BYTES])
    with locked_tenant(tenant_id) as now:
        replaced = list(Library.objects.values_list("stored_index", flat=True))
        Library.objects.update(stored_index=name, revision=new_revision())
        abandoned = IndexPart.objects.filter(created_at__lt=now - timedelta(hours=1))
        unused = list((IndexPart.objects.filter(name__in=replaced) | abandoned).values_list("pk", flat=True))
    for part in unused:
        with tenant_scope(tenant_id):
            IndexPart.objects.filter(pk=part).only("pk").delete()


@dataclass(frozen=True)
class _Held:
    index: Index
    stored_name: str
    stored: Segment | None


class Shelf:
    def __init__(self) -> None:
        self.elsewhere: Elsewhere = here
        self._held: OrderedDict[int, _Held] = OrderedDict()
        self._lock = threading.Lock()
        self._refreshing: dict[int, Future[Index]] = {}
        self._storing: dict[int, Future[None]] = {}
        self._readers = ThreadPoolExecutor(2, "index")
        self._writer = ThreadPoolExecutor(1, "index-store")

    def get(self, tenant_id: int) -> Index | None:
        with self._lock:
            if held := self._held.get(tenant_id):
                self._held.move_to_end(tenant_id)
        return held.index if held else None

    def forget(self, tenant_id: int) -> None:
        with self._lock:
            self._held.pop(tenant_id, None)

    def refresh(self, tenant_id: int) -> Future[Index]:
        return self._once(self._refreshing, self._readers, tenant_id, lambda: self.refresh_here(tenant_id))

    def is_rebuilding(self, tenant_id: int) -> bool:
        return tenant_id in self._storing

    def _once(
        self, running: dict[int, Future[T]], threads: ThreadPoolExecutor, tenant_id: int, work: Callable[[], T]
    ) -> Future[T]:
        def job() -> T:
            try:
                with tenant_scope(tenant_id):
                    return work()
            except Exception:
                log.exception("indexing failed", extra={"tenant": tenant_id})
                raise
            finally:
                with self._lock:
                    del running[tenant_id]
                connection.close()

        with self._lock:
            if tenant_id not in running:
                running[tenant_id] = threads.submit(job)
            return running[tenant_id]

    def refresh_here(self, tenant_id: int) -> Index:
        """In the tenant's scope. A page that waited for `refresh` could hold the last connection of the pool."""
        held = self._held.get(tenant_id)
        while True:
            # The revision is read first, so a change made meanwhile leaves this index marked as stale.
            revision, name = Library.objects.values_list("revision", "stored_index").first() or ("", "")
            stored = held.stored if held and held.stored_name == name else _load(name)
            live = _live_passages()
            recent = _outside(stored, live)
            if len(recent) <= RECENT_PASSAGES:
                break
            storing = self._once(self._storing, self._writer, tenant_id, lambda: store_index(tenant_id, self.elsewhere))
            if held or stored:
                break
            storing.result()  # with nothing to search meanwhile, "no article fits" would be untrue
        rows = list(Passage.objects.filter(pk__in=recent[-RECENT_PASSAGES:].tolist()).order_by("pk").values_list(*ROW))
        segments = ([stored] if stored else []) + ([build(rows)] if rows else [])
        index = Index(revision, segments, live)
        self._keep(tenant_id, _Held(index, name, stored))
        return index

    def _keep(self, tenant_id: int, held: _Held) -> None:
        with self._lock:
            self._held.pop(tenant_id, None)
            while self._held and not self.has_room(held.index.size):
                self._held.popitem(last=False)
            self._held[tenant_id] = held

    def has_room(self, size: int) -> bool:
        held = list(self._held.values())
        return len(held) < MOST_TENANTS and size + sum(each.index.size for each in held) <= MEMORY_BYTES


def _live_passages() -> NDArray[np.int64]:
    # `live=True` becomes a bare column, for which SQLite would read every row instead of the index.
    return np.sort(np.fromiter(Passage.objects.filter(live__in=[True]).values_list("pk", flat=True), np.int64))


def _outside(stored: Segment | None, live: NDArray[np.int64]) -> NDArray[np.int64]:
    return live[~np.isin(live, stored.passages)] if stored else live


def _load(name: str) -> Segment | None:
    parts = list(IndexPart.objects.filter(name=name).order_by("pk").values_list("data", flat=True)) if name else []
    is_whole = parts and Library.objects.filter(stored_index=name).exists()  # a replaced one is being deleted
    return Segment.unpack(b"".join(parts)) if is_whole else None


shelf = Shelf()

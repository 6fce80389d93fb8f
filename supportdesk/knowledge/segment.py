"""A fixed set of passages, scored by bm25s."""

import io
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import bm25s
import numpy as np
from numpy.typing import NDArray

from supportdesk.knowledge.words import terms_of

Row = tuple[int, int, str, str]  # passage, article, title, text

TITLE_WEIGHT = 3

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets its own to DEBUG


def rarity(holders: NDArray[np.int64], passages: int) -> NDArray[np.float64]:
    """Lucene's inverse document frequency."""
    return np.asarray(np.log1p((passages - holders + 0.5) / (holders + 0.5)))


@dataclass(frozen=True)
class Segment:
    passages: NDArray[np.int64]
    articles: NDArray[np.int64]
    terms: NDArray[np.bytes_]  # sorted. A dict would take ten times the memory, and stall streams as it loads.
    columns: NDArray[np.int64]  # each term's place in `starts`
    starts: NDArray[np.int64]
    holders: NDArray[np.int32]
    strengths: NDArray[np.float32]  # BM25 without rarity, from 0 to 1, so that segments can be searched as one

    def spans(self, terms: NDArray[np.bytes_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where each term's entries begin and end in `holders` and `strengths`."""
        places = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1)
        columns = self.columns[places]
        return self.starts[columns], self.starts[columns + (self.terms[places] == terms)]

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    @classmethod
    def unpack(cls, data: bytes) -> "Segment":
        with np.load(io.BytesIO(data)) as arrays:
            return cls(**arrays)


def term_array(terms: Sequence[str]) -> NDArray[np.bytes_]:
    return np.array([term.encode() for term in terms], dtype="S32")


def build(rows: Sequence[Row]) -> Segment:
    vocabulary = {"": 0}
    documents = [
        [vocabulary.setdefault(term, len(vocabulary)) for term in terms_of(f"{title}\n" * TITLE_WEIGHT + text) or [""]]
        for _, _, title, text in rows
    ]
    model = bm25s.BM25(method="lucene")
    model.index((documents, vocabulary), show_progress=False)
    starts = model.scores["indptr"].astype(np.int64)
    counts = np.diff(starts)
    terms = term_array(list(vocabulary))
    order = np.argsort(terms)
    return Segment(
        passages=np.array([row[0] for row in rows], np.int64),
        articles=np.array([row[1] for row in rows], np.int64),
        terms=terms[order],
        columns=order,
        starts=starts,
        holders=model.scores["indices"],
        strengths=(model.scores["data"] / np.repeat(rarity(counts, len(rows)), counts)).astype(np.float32),
    )


def build_packed(rows: Sequence[Row]) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, **vars(build(rows)))
    return packed.getvalue()

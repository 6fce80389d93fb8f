"""Ranks a library's passages, and decides whether any of them fits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from supportdesk.knowledge.query import Query, Word
from supportdesk.knowledge.segment import Segment, rarity, term_array

MOST_WORDS = 32
CANDIDATES = 60
# A passage fits when its score, over the length of the question's vector of weights, reaches this. One passing
# mention has a strength of 0.4, so it answers a question of one word, a word in the title answers one of three,
# and a long chat needs five or six words in common. Rarity cancels out, and with it the size of the library.
FIT = 0.4
PASSAGES_SENT = 4
PASSAGES_OF_ONE_ARTICLE = 2
RUNNER_UP = 0.5  # of the best score


@dataclass(frozen=True)
class Hit:
    passage: int
    article: int
    score: float
    fits: bool


class Index:
    def __init__(self, revision: str, segments: Sequence[Segment], live: NDArray[np.int64]) -> None:
        self.revision, self._segments = revision, segments
        self._passages = np.concatenate([live[:0], *(segment.passages for segment in segments)])
        self._articles = np.concatenate([live[:0], *(segment.articles for segment in segments)])
        self._live = np.isin(self._passages, live)
        self.size = sum(segment.size for segment in segments)

    def search(self, query: Query) -> list[Hit]:
        """Best first, and those that fit before those that do not."""
        own, length = self._scores(query.words)
        scores, fitting = own, (own > 0) & (own >= FIT * length)
        if query.context:
            scores = own + self._scores(query.context)[0]
        if query.previous:
            fitting |= np.isin(self._passages, [hit.passage for hit in self.search(query.previous) if hit.fits])
        found = np.flatnonzero(fitting | (own > 0))
        keys = -scores[found] - fitting[found] * scores.max(initial=0)
        if len(found) > CANDIDATES:
            best = np.argpartition(keys, CANDIDATES)[:CANDIDATES]
            found, keys = found[best], keys[best]
        found = found[np.lexsort((found, keys))]
        return list(map(Hit, *(column[found].tolist() for column in (self._passages, self._articles, scores, fitting))))

    def _scores(self, words: dict[Word, float]) -> tuple[NDArray[np.float32], float]:
        scores = np.zeros(len(self._passages), np.float32)
        if not words or not self._segments:
            return scores, 0
        terms = term_array([term for word in words for term in word]).reshape(len(words), -1)
        spans = [segment.spans(terms) for segment in self._segments]
        holders = np.sum([ends - starts for starts, ends in spans], axis=(0, 2))
        known = np.flatnonzero(holders)
        if not len(known):
            return scores, 0
        weights = np.fromiter(words.values(), float) * rarity(holders, len(scores))
        chosen = known[np.argsort(-weights[known], kind="stable")[:MOST_WORDS]]
        offset = 0
        for segment, (starts, ends) in zip(self._segments, spans, strict=True):
            for word in chosen:
                weight = np.float32(weights[word])
                for start, end in zip(starts[word], ends[word], strict=True):
                    if end > start:
                        np.add.at(scores[offset:], segment.holders[start:end], segment.strengths[start:end] * weight)
            offset += len(segment.passages)
        # A word that no article has counts as an average one. It may be the subject, or only a customer's name.
        length = np.sqrt(np.mean(weights[chosen] ** 2) * min(len(words), MOST_WORDS))
        return scores * self._live, float(length)


def worth_sending(hits: Sequence[Hit]) -> list[int]:
    sent: list[int] = []
    per_article: Counter[int] = Counter()
    for hit in hits if hits and hits[0].fits else ():
        per_article[hit.article] += 1
        if hit.score >= RUNNER_UP * hits[0].score and per_article[hit.article] <= PASSAGES_OF_ONE_ARTICLE:
            sent.append(hit.passage)
    return sent[:PASSAGES_SENT]

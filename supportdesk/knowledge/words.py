"""Turns English and Spanish text into the terms that search compares."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS, STOPWORDS_SPANISH

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]{1,40}")
# Unfolded, these would join the word before them: trade marks, footnote marks (but not the 2 of m²) and fractions.
_SIGNS = re.compile(r"[™℠ⓇⒸ🅪🅫🅬⁰¹²³⁴-⁹](?<!\bm[²³])(?<!\b[ckm]m[²³])(?<!\bft[²³]) ?")
_FRACTIONS = re.compile("[¼-¾⅐-⅞]")


def fold(text: str) -> str:
    apart = _FRACTIONS.sub(r" \g<0>", _SIGNS.sub(" ", text))
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", apart).casefold())


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


STOP_WORDS = {
    "english": frozenset(words_of(" ".join(STOPWORDS_EN_PLUS))),
    "spanish": frozenset(words_of(" ".join(STOPWORDS_SPANISH))),
}
_STEMMERS = {language: Stemmer.Stemmer(language, 0) for language in STOP_WORDS}
_stemming = threading.Lock()  # a stemmer has state


def language_of(words: list[str]) -> str:
    return max(STOP_WORDS, key=lambda language: sum(map(STOP_WORDS[language].__contains__, words)))


@lru_cache(maxsize=50_000)
def term(word: str, language: str) -> str:
    """Marked with its language, so that an English stem never meets a Spanish one by chance."""
    with _stemming:
        return f"{language[0]}:{_STEMMERS[language].stemWord(word)}"


def terms_of(text: str) -> list[str]:
    words = words_of(text)
    language = language_of(words)
    return [term(word, language) for word in words if word not in STOP_WORDS[language]]

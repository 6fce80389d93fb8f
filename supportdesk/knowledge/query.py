"""What to look for, given a question that may be a long pasted chat or a short follow-up."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from supportdesk.knowledge.words import STOP_WORDS, fold, language_of, term, words_of

Word = tuple[str, ...]  # one word's term in each language

END_CHARACTERS = 3000  # a long paste states its problem at one end, and the member's request at the other
SHORT_WORDS = 4
LOOK_BACK = 3

# Words with which people ask, and which say nothing of the subject.
_ASKING = frozenset(
    words_of("""
    hi hello hey dear thanks thank please regards sorry ok okay yes also still really would could may might
    want wants wanted need needs know tell say says said ask asks asked asking like get gets got long take takes
    much many anyone someone something customer customers agent
    hola buenos buenas gracias favor saludos vale quiero quiere quisiera necesito necesita saber dice pregunta
    puedo puede pueden podemos cuanto cuanta cuantos cuantas tarda tardan hago hace hacer cliente clientes agente
    """)
)
_REFERS_BACK = re.compile(
    r"^\W*(and|but|or|so|what about|how about|what if|y|pero|entonces|que tal)\b"
    r"|\b(it|that|this|those|these|them|same|instead|eso|esto|ese|esa|ello|mismo)\b"
)
_ADDRESSES = re.compile(r"https?://\S+|(?<!\S)[^\s@]+@\S+")


@dataclass(frozen=True)
class Query:
    words: dict[Word, float]  # the article must be about these
    context: dict[Word, float] = field(default_factory=dict)  # these only order the articles that are
    previous: "Query | None" = None  # stands in when a follow-up's own words fit nothing


def query_for(question: str, earlier: Sequence[str] = ()) -> Query:
    words = _weighed_words(question)
    if not earlier or len(words) > SHORT_WORDS:
        return Query(words)
    previous = query_for(earlier[-1], earlier[-LOOK_BACK:-1])
    context = {word: weight / 2 for word, weight in (previous.context | previous.words).items() if word not in words}
    follows = not words or _REFERS_BACK.search(fold(question[:END_CHARACTERS]))
    return Query(words, context, previous if follows else None)


def _weighed_words(text: str) -> dict[Word, float]:
    if len(text) > 2 * END_CHARACTERS:
        text = f"{text[:END_CHARACTERS]} {text[-END_CHARACTERS:]}"
    words = words_of(_ADDRESSES.sub(" ", text))
    stop_words = STOP_WORDS[language_of(words)]
    counts: Counter[Word] = Counter()
    for word, count in Counter(words).items():
        if word not in stop_words and word not in _ASKING:
            counts[term(word, "english"), term(word, "spanish")] += count
    return {word: 1 + math.log(count) for word, count in counts.items()}

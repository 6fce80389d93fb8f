"""Full-text search of one member's conversations. It reads only that member's words, on either database."""

import re

import Stemmer
from django.db import connection
from django.db.models import OuterRef, Q, Subquery, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from supportdesk.chat import limits
from supportdesk.chat.models import Conversation, SearchWords
from supportdesk.knowledge.words import fold
from tenants.text import storable

WORD = re.compile(r"[^\W_]+")
UNSPACED_SCRIPTS = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u2e80-\u9fff]")
SHORTEST_STEM = 4


def normal_query(query: str) -> str:
    return storable(query[: limits.SEARCH_CHARACTERS]).strip()


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(WORD.findall(fold(text))))


def words_of(text: str) -> str:
    """Each word once, without case or accents, and after a space so that its beginning can be found."""
    return "".join(f" {word}" for word in _words(text))


def beginning(word: str) -> str:
    """What all forms of an English or Spanish word begin with."""
    stems = [Stemmer.Stemmer(language).stemWord(word) for language in ("en", "es")]
    beginnings = [stem if word.startswith(stem) else stem[:-1] for stem in stems]  # "policy" stems to "polici"
    return min(
        (each for each in beginnings if len(each) >= SHORTEST_STEM and word.startswith(each)), key=len, default=word
    )


def _holds(column: str, sought: str) -> Q:
    exactly = Q(GreaterThan(StrIndex(column, Value(sought)), 0))
    if connection.vendor == "sqlite" and sought.isascii():
        # Its LIKE leaps to a first letter, and so rules a row out sooner than a search that stops at every space.
        return Q((f"{column}__contains", sought.lstrip())) & exactly
    return exactly


def matching(query: str) -> Q:
    """Conversations that hold every word of the query, in their title, ticket, questions or replies."""
    in_title = Q(title__icontains=query)  # which covers a first question that is still being answered
    if not (words := _words(query)[: limits.SEARCH_WORDS]):
        return in_title
    holds_all = Q()
    for word in words:
        sought = word if UNSPACED_SCRIPTS.search(word) else f" {beginning(word)}"
        holds_all &= _holds("heading", sought) | _holds("body", sought)
    # Given a join or EXISTS, PostgreSQL would read everyone's words for a member who has many conversations.
    its_words = SearchWords.objects.filter(holds_all, conversation=OuterRef("pk"))
    return Q(Subquery(its_words.values(found=Value(True)))) | in_title


def index_heading(conversation: Conversation) -> None:
    heading = words_of(f"{conversation.title} {conversation.ticket} {conversation.hand_over_note}")
    SearchWords.objects.update_or_create(
        tenant_id=conversation.tenant_id, conversation=conversation, defaults={"heading": heading}
    )

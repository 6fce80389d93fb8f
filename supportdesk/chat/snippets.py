"""Where in a conversation a search found its word.

The index keeps no places, so the turns of one page of results are read again, by a regular expression that Python and
PostgreSQL understand alike.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from django.db.models import Case, F, OuterRef, Subquery, TextField, Value, When
from django.db.models.functions import Concat, Substr

from supportdesk.chat import limits, search
from supportdesk.chat.models import Conversation, Turn
from supportdesk.chat.state import Json
from supportdesk.knowledge.words import fold
from tenants.models import Membership
from tenants.scope import tenant_scope

BEFORE, AFTER = 24, 120  # characters around the word; a phone shows about 45 in all
LONGEST_WORD = 30
ALPHABETS = range(0x2000)  # every script that has case or accents
IN_A_WORD = "[0-9A-Za-z\u00c0-\u058f]"
REST_OF_WORD = re.compile(f"{IN_A_WORD}{{0,{LONGEST_WORD}}}")
MARKDOWN = re.compile(r"```\w*|\*\*|`|^[ \t]*(?:[#>]+|[-*]) | ?\[\d+\]", re.MULTILINE)


@cache
def _spellings() -> dict[str, str]:
    """For each folded letter, the letters that fold to it."""
    spellings: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalnum, map(chr, ALPHABETS)):
        spellings[fold(letter)] += letter
    return dict(spellings)


def _pattern(word: str) -> str:
    """Finds what `search.matching` does: the word's beginning, in any case and with any accents."""
    if search.UNSPACED_SCRIPTS.search(folded := fold(word)):
        return word  # only letters and digits, so there is nothing to escape
    letters = word[: min(len(search.beginning(folded)), LONGEST_WORD)]
    first, *rest = (f"[{each}{_spellings().get(fold(each), '')}]" for each in letters)
    # Looking behind only after the first letter lets the engine skip ahead to that letter.
    return f"{first}(?<!{IN_A_WORD}.)" + "".join(f"[\u0300-\u036f]*{each}" for each in rest)


def _around(pattern: str, text: str) -> Json | None:
    if not (found := re.search(pattern, text)):
        return None
    rest = REST_OF_WORD.match(text, found.end())
    start, end = found.start(), rest.end() if rest else found.end()
    # Cut generously first, since a question can be very long and its marks take up no room.
    before, after = (
        re.sub(r"\s+", " ", MARKDOWN.sub("", part))
        for part in (text[max(0, start - 10 * BEFORE) : start], text[end : end + 3 * AFTER])
    )
    if len(before) > BEFORE:
        before = "…" + before[-BEFORE:].split(" ", 1)[-1]
    if len(after) > AFTER:
        after = after[:AFTER] + "…"
    return {"before": before.lstrip(), "word": text[start:end], "after": after.rstrip()}


def for_results(member: Membership, results: list[Conversation], query: str) -> dict[int, Json | None]:
    """By conversation, the first place of the longest word that its title and ticket do not already show."""
    words = search.WORD.findall(unicodedata.normalize("NFC", search.normal_query(query)))[: limits.SEARCH_WORDS]
    patterns = [_pattern(word) for word in sorted(words, key=len, reverse=True) if fold(word)]
    snippets, sought = {}, {}
    for each in results:
        if not (pattern := next((p for p in patterns if not re.search(p, f"{each.title} {each.ticket}")), None)):
            continue
        snippets[each.pk] = _around(pattern, each.hand_over_note)
        if not snippets[each.pk]:
            sought[each.pk] = pattern
    return snippets | {pk: _around(sought[pk], text or "") for pk, text in _first_turns(member, sought)}


def _first_turns(member: Membership, sought: dict[int, str]) -> list[tuple[int, str | None]]:
    """In one query, the words of each conversation's first turn that fits its pattern."""
    if not sought:
        return []
    said = Concat(Substr("text", F("typed_from") + 1), Value("\n"), "reply", output_field=TextField())
    with tenant_scope(member.tenant_id):
        turns = Turn.objects.filter(conversation=OuterRef("pk")).annotate(said=said).order_by("pk")
        cases = [
            When(
                pk__in=[pk for pk in sought if sought[pk] == pattern],
                then=Subquery(turns.filter(said__regex=pattern).values("said")[:1]),
            )
            for pattern in set(sought.values())
        ]
        conversations = Conversation.objects.filter(member=member, pk__in=sought)
        return list(conversations.values_list("pk", Case(*cases, output_field=TextField())))

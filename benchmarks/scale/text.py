"""Made-up words, as unevenly common as real ones, so that searches have something to rank."""

import itertools
import random

SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in "aeiou"]
_chance = random.Random(1)
WORDS = list(dict.fromkeys("".join(_chance.choices(SYLLABLES, k=_chance.randint(2, 4))) for _ in range(30_000)))
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))


def sentences(seed, count):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=16)).capitalize() + "." for _ in range(count)]


def article(number):
    title, *body = sentences(f"article {number}", 13)
    return f"# {title[:40]}\n\n{' '.join(body)}\n"


def question(number):
    """A sentence of that article, so that the search finds passages to send."""
    return sentences(f"article {number}", 2)[1]


def write_articles(folder, numbers):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (folder / f"{number}.md").write_text(article(number))
    return str(folder)

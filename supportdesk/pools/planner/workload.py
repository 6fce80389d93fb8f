"""A made-up week at a support desk, for the demo and the benchmark. Every figure here is an assumption."""

import random
from collections.abc import Iterator

from supportdesk.pools.planner.outcome import Turn

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY

# Of every ten members, six work days, three evenings and one nights.
CLOCK_IN_HOURS = (8, 16, 9, 9, 17, 10, 0, 9, 17, 8)
WEEKEND_ROTA = 0.3  # the share of members whose five days need not begin on Monday
HALF_SHIFT = 4 * HOUR
MEAL_BREAK = 0.75 * HOUR
FOLLOW_UP_CHANCE = 2 / 3  # three questions a case, on average
MEAN_REPLY = 7
MEAN_READING = 40
MEAN_BETWEEN_CASES = 320


def week(members: int, seed: int) -> list[Turn]:
    """The turns of members `m0`, `m1` and so on, in order, in seconds from Monday 00:00 to the end of Sunday."""
    turns: list[Turn] = []
    for number in range(members):
        chance, key = random.Random(f"{seed}/{number}"), f"m{number}"
        first_day = chance.randrange(7) if chance.random() < WEEKEND_ROTA else 0
        pace = chance.triangular(0.5, 1.7, 0.8)
        for day in range(first_day, first_day + 5):
            clock_in = day * DAY + CLOCK_IN_HOURS[number % 10] * HOUR + chance.triangular(0, HOUR / 2, 0)
            meal = clock_in + HALF_SHIFT + chance.triangular(-HOUR, HOUR)
            for begin, end in (clock_in, meal), (meal + MEAL_BREAK, clock_in + 2 * HALF_SHIFT + MEAL_BREAK):
                turns += ((round(at, 2) % WEEK, key, length) for at, length in _questions(chance, begin, end, pace))
    return sorted(turns)


def _questions(chance: random.Random, at: float, until: float, pace: float) -> Iterator[tuple[float, float]]:
    while at < until:
        reply = 1 + chance.gammavariate(2, (MEAN_REPLY - 1) / 2)
        yield at, round(reply, 2)
        at += reply + chance.gammavariate(3, MEAN_READING / 3)
        if chance.random() > FOLLOW_UP_CHANCE:
            at += chance.expovariate(1 / MEAN_BETWEEN_CASES) * pace

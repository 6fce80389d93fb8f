"""What pooling saves on a made-up week, and how long the planner takes to say so.

Run: python benchmarks/planner.py [--members N...] [--seeds N...]
"""

import argparse
import math
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from supportdesk.pools import planner, policy

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """CPU seconds, which other programs on the machine disturb less than the clock."""
    began = time.process_time()
    return work(), time.process_time() - began


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    line(*cells)
    line(*["---"] * len(cells))


def figures(outcome: planner.Outcome | None) -> str:
    return f"{outcome.session_hours:,.0f} ({outcome.wait_p99:.1f} s)" if outcome else "none"


def savings(members: int, seed: int) -> None:
    turns = planner.week(members, seed)
    usual = policy.Limits(
        max_sessions=max(policy.Limits().max_sessions, planner.limits_for_head_count(members).max_sessions)
    )
    elastic, replay_time = timed(partial(planner.replay, turns, policy.Limits("elastic", usual.max_sessions)))
    found, search_time = timed(partial(planner.compare, turns, usual, stateless=True))
    tuned = found.best_sticky.outcome if found.best_sticky else None
    outcomes = map(figures, (found.per_member, found.current.outcome, tuned, elastic))
    line(members, seed, f"{len(turns):,}", *outcomes, f"{replay_time:.1f} s", f"{search_time:.0f} s")


def decision_milliseconds(strategy: str, busy: int) -> float:
    size, quickest = policy.MOST_SESSIONS, math.inf
    for _ in range(5):
        sessions = [policy.Session(number, busy=busy) for number in range(size)]
        pool = policy.PoolState(policy.Limits(strategy, size, 1, 1), sessions)
        waiters = [policy.Waiter(turn, policy.Member(str(turn)), 0) for turn in range(size)]
        quickest = min(quickest, timed(partial(policy.decide, pool, waiters, 1))[1])
    return quickest * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, nargs="+", default=[20, 100, 500])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()

    print("Session-hours (p99 wait)\n")
    heading("Members", "Seed", "Turns", "A session each", "Default pool", "Best sticky", "Elastic", "Replay", "Search")
    for members in options.members:
        for seed in options.seeds:
            savings(members, seed)

    print(f"\nOne decision for {policy.MOST_SESSIONS:,} new members in as many sessions\n")
    heading("Strategy", "Slots free", "Slots taken")
    for strategy in policy.STRATEGIES:
        line(strategy, *(f"{decision_milliseconds(strategy, busy):.0f} ms" for busy in (0, 1)))


if __name__ == "__main__":
    main()

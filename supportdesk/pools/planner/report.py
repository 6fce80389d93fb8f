"""The planner's findings as `supportdesk plan` prints them."""

import math
from dataclasses import asdict

from supportdesk.pools.planner.outcome import WAIT_TARGET, Outcome
from supportdesk.pools.planner.search import FILLING, Comparison, Row
from supportdesk.pools.policy import Limits

TARGET = f"the p99 wait under {WAIT_TARGET:g} s"
HEADINGS = ("Setting", "Sessions", "Members each", "Session-hours", "p99 wait", "Longest", "")


def row_as_data(row: Row) -> dict[str, object]:
    return asdict(row.limits) | {"needs_stateless": row.needs_stateless} | _outcome_as_data(row.outcome)


def comparison_as_data(comparison: Comparison) -> dict[str, object]:
    return {
        "current": row_as_data(comparison.current),
        "session_per_member": _outcome_as_data(comparison.per_member),
        "strategies": [row_as_data(row) for row in comparison.rows],
        "recommended": comparison.best_sticky and row_as_data(comparison.best_sticky),
        "recommended_if_stateless": comparison.best and row_as_data(comparison.best),
    }


def _outcome_as_data(outcome: Outcome) -> dict[str, object]:
    return asdict(outcome) | {"meets_target": outcome.meets_target}


def row_as_text(row: Row) -> str:
    return f"{_flags(row.limits)}\n\n{_table([_cells(row.limits.strategy, row.outcome, row.limits)])}"


def comparison_as_text(comparison: Comparison) -> str:
    current, own = comparison.current, comparison.per_member
    table = [
        _cells("a session per member", own),
        _cells(f"as given ({current.limits.strategy})", current.outcome, current.limits),
        *(_cells(row.limits.strategy, row.outcome, row.limits) for row in comparison.rows),
    ]
    paragraphs = [f"Turns: {own.turns:,}. Members: {own.sessions:,}.", _table(table)]
    if comparison.best_sticky:
        paragraphs.append(_advice(f"The cheapest setting that keeps {TARGET}", comparison.best_sticky, own))
    elif comparison.best:
        paragraphs.append(f"No setting that keeps members in their sessions keeps {TARGET}.")
    else:
        paragraphs.append(f"No setting keeps {TARGET}. Each strategy's nearest miss is shown.")
    if comparison.best and comparison.best != comparison.best_sticky:
        paragraphs.append(_advice("If the assistant is stateless", comparison.best, own))
    return "\n\n".join(paragraphs)


def _advice(opening: str, row: Row, per_member: Outcome) -> str:
    hours = row.outcome.session_hours
    share = f", {hours / per_member.session_hours:.1%} of what a session per member takes" if hours else ""
    return f"{opening}:\n  {_flags(row.limits)}\n  {hours:,.1f} session-hours{share}."


def _flags(limits: Limits) -> str:
    used = {name: value for name, value in asdict(limits).items() if name != "users_per_session" or _fills(limits)}
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in used.items())


def _fills(limits: Limits | None) -> bool:
    return bool(limits and limits.strategy in FILLING)


def _cells(name: str, outcome: Outcome, limits: Limits | None = None) -> tuple[str, ...]:
    return (
        name,
        f"{outcome.sessions:,}",
        f"{limits.users_per_session:,}" if limits and _fills(limits) else "-",
        f"{outcome.session_hours:,.1f}",
        f"{math.floor(round(outcome.wait_p99 * 100, 4)) / 100:,.2f} s",  # 0.996 is on target, and must not read 1.00
        f"{outcome.wait_max:,.1f} s",
        "" if outcome.meets_target else "too slow",
    )


def _table(rows: list[tuple[str, ...]]) -> str:
    lines = [HEADINGS, *rows]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in lines)

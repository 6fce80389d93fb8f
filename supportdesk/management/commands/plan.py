import json
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from supportdesk.management.base import DeskCommand
from supportdesk.pools import planner, policy
from supportdesk.pools.planner import report
from supportdesk.pools.planner.trace_file import LONGEST_TURN, read_trace
from tenants.spreadsheet import SpreadsheetError


def within(kind: type[int] | type[float], low: int, high: int) -> Callable[[str], float]:
    def parse(text: str) -> float:
        with suppress(ValueError):
            if low <= (number := kind(text)) <= high:
                return number
        raise ArgumentTypeError(f"{text!r} is not a {'whole ' if kind is int else ''}number from {low} to {high}")

    return parse


class Command(DeskCommand):
    help = "Replay a trace of turns through the pool's policy, and find the cheapest setting that is quick enough."
    needs_tables = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        usual, seconds = policy.Limits(), within(float, 0, LONGEST_TURN)
        parser.add_argument("trace", type=Path, help="a CSV file with the columns start, member, duration, in seconds")
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument("--strategy", choices=policy.STRATEGIES, help="replay this one, instead of comparing all")
        for flag, kind, default, meaning in (
            ("--max-sessions", within(int, 1, policy.MOST_SESSIONS), usual.max_sessions, "sessions in the pool"),
            ("--users-per-session", within(int, 1, policy.MOST_USERS_PER_SESSION), usual.users_per_session, "members"),
            ("--turns-per-session", within(int, 1, policy.MOST_TURNS_PER_SESSION), usual.turns_per_session, "slots"),
            ("--session-cap", within(int, 1, policy.MOST_SESSIONS), policy.MOST_SESSIONS, "most sessions to recommend"),
            ("--idle-timeout", seconds, planner.IDLE_TIMEOUT, "seconds that a session stays awake after a turn"),
            ("--cold-start", seconds, planner.COLD_START, "seconds that a session takes to wake"),
        ):
            parser.add_argument(flag, type=kind, default=default, metavar="N", help=f"{meaning} (default {default:g})")

    def handle(self, *args: Any, trace: Path, **options: Any) -> None:
        turns = self.read(trace)
        limits = policy.Limits(
            **{each.name: options[each.name] for each in fields(policy.Limits) if options[each.name]}
        )
        timings = {name: options[name] for name in ("idle_timeout", "cold_start")}
        if options["strategy"]:
            row = planner.Row(limits, planner.replay(turns, limits, **timings))
            data, text = report.row_as_data(row), report.row_as_text(row)
        else:
            found = planner.compare(turns, limits, stateless=True, session_cap=options["session_cap"], **timings)
            data, text = report.comparison_as_data(found), report.comparison_as_text(found)
        self.say(json.dumps(data) if options["json"] else text)

    def read(self, path: Path) -> planner.Trace:
        try:
            with path.open("rb") as file:
                return read_trace(file)
        except OSError as error:
            raise CommandError(f"{path}: {error.strerror or 'Give a file, not a pipe'}.") from None
        except SpreadsheetError as error:
            raise CommandError(f"{path}: {error}") from None

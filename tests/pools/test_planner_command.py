"""`supportdesk plan`. No test here may touch the database."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from supportdesk.pools.planner import week
from supportdesk.pools.planner.workload import DAY
from tenants.spreadsheet import export


@pytest.fixture
def plan(tmp_path):
    def run(turns, *flags):
        (path := tmp_path / "trace.csv").write_bytes(b"".join(export(["start", "member", "duration"], turns)))
        call_command("plan", str(path), *flags, stdout=(printed := io.StringIO()))
        return printed.getvalue()

    return run


def test_one_strategy_gives_one_object_that_follows_every_flag(plan):
    flags = "--strategy sticky-fill --max-sessions 2 --users-per-session 1 --turns-per-session 1"
    timings = "--idle-timeout 1788 --cold-start 2 --json"
    found = json.loads(plan([(0, "a", 5), (0, "b", 10), (0, "c", 5)], *flags.split(), *timings.split()))
    assert (found["session_hours"], found["wait_p99"]) == (1, 7)


def test_the_comparison_recommends_flags_that_give_its_figures_for_both_kinds_of_assistant(plan):
    monday = [turn for turn in week(40, seed=1) if turn[0] < DAY]
    found = json.loads(plan(monday, "--turns-per-session=3", "--json"))
    advice = [line.split() for line in plan(monday, "--turns-per-session=3").splitlines() if "--strategy" in line]
    for flags, kind in zip(advice, ("recommended", "recommended_if_stateless"), strict=True):
        assert json.loads(plan(monday, *flags, "--json"))["session_hours"] == found[kind]["session_hours"]
        assert found[kind]["needs_stateless"] == (kind == "recommended_if_stateless")


def test_it_says_so_when_no_setting_is_quick_enough(plan):
    assert "No setting keeps the p99 wait under 1 s." in plan([(0, "a", 5)])


@pytest.mark.parametrize(
    "flag", ["--max-sessions=0", "--turns-per-session=1.5", "--cold-start=-1", "--idle-timeout=nan"]
)
def test_an_impossible_flag_is_refused_with_its_range(plan, flag):
    with pytest.raises(CommandError, match=r"number from \d+ to \d+"):
        plan([(0, "a", 5)], flag)


def test_a_bad_or_missing_file_is_named(plan, tmp_path):
    with pytest.raises(CommandError, match=r"trace\.csv: Line 3: The start 'soon' is not a number"):
        plan([(0, "a", 5), ("soon", "a", 5)])
    with pytest.raises(CommandError, match=r"gone\.csv: No such file"):
        call_command("plan", str(tmp_path / "gone.csv"))

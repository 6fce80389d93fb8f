"""Trace files, as people save them."""

import io

import pytest

from supportdesk.pools.planner.trace_file import read_trace
from tenants.spreadsheet import SpreadsheetError


def read(text):
    return read_trace(io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "start,member,duration\n1234.5,ana,6.125\n2000,bo,7\n",
        "start;member;duration\n1234,5;ana;6,125\n2000;bo;7\n",
        "start;member;duration\n1.234,5;ana;6,125\n2.000;bo;7\n",
        "start;member;duration\n1\u202f234,5;ana;6,125\n2 000;bo;7\n",
        "start;member;duration\n1'234.5;ana;6.125\n2'000;bo;7\n",
        'start,member,duration\n"1,234.5",ana,6.125\n"2,000",bo,7\n',
        'start,member,duration\n"1234,5",ana,"6,125"\n2000,bo,7\n',
        "Duration (s)\tUser\tStart (seconds)\n6.125\tAna \t1.2345E+03\n7\tBO\t2000\n",
    ],
)
def test_every_spelling_of_the_numbers_gives_the_same_turns(text):
    assert read(text) == [(1234.5, "ana", 6.125), (2000, "bo", 7)]


def test_a_number_that_reads_two_ways_is_settled_by_a_later_row_and_keeps_its_place():
    assert read("start;member;duration\n1;a;1,250\n1;b;0,5\n") == [(1, "a", 1.25), (1, "b", 0.5)]


def test_a_point_in_a_file_of_commas_is_a_decimal_point():
    assert read("start,member,duration\n1.250,a,2\n") == [(1.25, "a", 2)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.250;a;2", r"Line 2: In '1.250', '.' could mark thousands or decimals. Write 1250 or 1.2500."),
        ("1,250;a;2", "Line 2: In '1,250', ',' could mark thousands"),
        ("1,5;a;2.5\n1,250;a;2", "Line 3: In '1,250'"),
        ("09:30;a;2", "Line 2: The start '09:30' is not a number of seconds."),
        ("1.2.3;a;2", "not a number"),
        ("nan;a;2", "not a number"),
        ("1;a;inf", "The duration 'inf' is not 0 to 86,400 seconds."),
        ("1;a;-2", "The duration '-2' is not 0 to"),
        ("1767225600000;a;2", "too large. Give it in seconds."),
        ("1;;2", "Line 2: The member is missing."),
        ("1;a", "Line 2: The duration is missing."),
        ("", "a header but no turns"),
    ],
)
def test_a_row_that_is_no_turn_is_refused_with_its_line_and_cause(row, message):
    with pytest.raises(SpreadsheetError, match=message):
        read(f"start;member;duration\n{row}\n")


def test_another_unit_is_not_taken_for_seconds():
    with pytest.raises(SpreadsheetError, match="no column for: duration"):
        read("start,member,duration_ms\n1,a,2000\n")

"""Compares three witnesses: the members' tabs, the gateway and the database."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from benchmarks.chaos.gateway import members_named_in, words_for
from benchmarks.chaos.members import View
from tests.support.clients import ENDED
from tests.support.scripted_foundry import Call


@dataclass
class Evidence:
    asked: dict[str, str]  # text by client_id
    views: list[View]
    rows: list[dict]  # the database's turns
    calls: list[Call]
    slots: int  # in each session
    peaks: dict[str, int]  # the most streams at once, by session
    refilled: dict[str, tuple[int, int]]  # by session, after the havoc: streams reached, and streams due
    drain_statuses: list[int]
    log: list[str]
    havoc: dict[str, int]
    seconds: float


def lost(it: Evidence) -> list[str]:
    stored = {(row["client_id"], row["id"], row["text"]) for row in it.rows}
    told = {(key, turn["id"], it.asked.get(key)) for view in it.views for key, turn in view.turns.items()}
    return sorted(key for key, _, _ in told - stored)


def run_twice(it: Evidence) -> list[str]:
    started = Counter(call.question for call in it.calls if call.response_id)
    stored = Counter(row["text"] for row in it.rows)
    return [question for question, times in (started | stored).items() if times > 1]


def over_the_limit(it: Evidence) -> list[str]:
    return [f"{session}: {peak} of {it.slots}" for session, peak in it.peaks.items() if peak > it.slots]


def leaked(it: Evidence) -> list[str]:
    short = [f"{session}: {reached} of {due}" for session, (reached, due) in it.refilled.items() if reached < due]
    return short + [f"{call.question}: still open" for call in it.calls if call.response_id and not call.ended_at]


def shown_to_the_wrong_member(it: Evidence) -> list[str]:
    named = defaultdict(set)
    for call in it.calls:
        named[call.identity] |= members_named_in(str(call.items))
    mixed = [f"one identity sent the text of {sorted(members)}" for members in named.values() if len(members) > 1]
    return mixed + [f"{view.member} saw {other}" for view in it.views for other in view.members_named - {view.member}]


def unended(it: Evidence) -> list[str]:
    return sorted(it.asked.keys() - {row["client_id"] for row in it.rows if row["status"] in ENDED})


def disagreeing(it: Evidence) -> list[str]:
    stored = {row["client_id"]: (row["status"], row["reply"]) for row in it.rows}
    return [
        f"{key}: shown {turn['status']}, stored {stored[key][0]}"
        for view in it.views
        for key, turn in view.turns.items()
        if key in stored and (turn["status"], turn["reply"]) != stored[key]
    ]


def garbled(it: Evidence) -> list[str]:
    completed = (row for row in it.rows if row["status"] == "completed")
    wrong = [row["client_id"] for row in completed if row["reply"] != "".join(words_for(row["text"]))]
    return wrong + [key for view in it.views for key in view.garbled]


def failed_drains(it: Evidence) -> list[str]:
    return [f"exit status {status}" for status in it.drain_statuses if status]


def text_in_logs(it: Evidence) -> list[str]:
    return [line for line in it.log if members_named_in(line)]


CHECKS = {
    "acknowledged questions lost": lost,
    "turns run twice": run_twice,
    "sessions over their limit": over_the_limit,
    "slots leaked": leaked,
    "texts shown to the wrong member": shown_to_the_wrong_member,
    "turns not ended": unended,
    "views that disagree with the database": disagreeing,
    "replies garbled": garbled,
    "drains that failed": failed_drains,
    "log lines with message text": text_in_logs,
}


def faults_in(evidence: Evidence) -> dict[str, list[str]]:
    return {name: check(evidence) for name, check in CHECKS.items()}


def summary(it: Evidence) -> dict:
    return {
        "seconds": round(it.seconds),
        "turns": len(it.rows),
        "havoc": it.havoc,
        "tabs": len(it.views),
        "connections": sum(view.connections for view in it.views),
        "refused frames": Counter(code for view in it.views for code in view.refusals),
        "calls to the gateway": len(it.calls),
        "most streams in one session": max(it.peaks.values(), default=0),
        "outcomes": dict(Counter(f"{row['status']} {row['problem']}".strip() for row in it.rows).most_common()),
    }

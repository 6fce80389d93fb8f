"""Foundry on a bad day. Each question names its member and its fate, so any text can be traced."""

import re
from collections import Counter

from tests.support.scripted_foundry import HANG_UP, Gate, Refusal, ScriptedFoundry, created, delta, failed, says

SILENCE_SECONDS = 3  # the servers' deadline for the first event and between events
HOLD = "hold"  # the fate of a question that keeps its slot until the gate opens
FATES = {
    "answer": 70,
    "long": 4,
    "no_deltas": 2,
    "not_ready": 2,
    "throttled": 2,
    "unavailable": 2,
    "deploying": 2,
    "chain_gone": 2,
    "history_not_ready": 2,
    "unauthorized": 1,
    "forbidden": 1,
    "filtered": 1,
    "broken": 1,
    "failed": 2,
    "error_event": 1,
    "malformed": 1,
    "cut": 2,
    "cut_at_once": 1,
    "stalled": 1,
    "mute": 1,
}
REFUSED_ONCE = {
    "not_ready": Refusal(424, "session_not_ready"),
    "throttled": Refusal(429, "rate_limit_exceeded", {"retry-after": "1"}),
    "unavailable": Refusal(503, "unavailable"),
    "deploying": Refusal(400, "bad_request"),
    "chain_gone": Refusal(404, "not_found"),
    "history_not_ready": Refusal(500, "history_not_ready"),
    "unauthorized": Refusal(401, "unauthorized"),
    "forbidden": Refusal(403, "forbidden"),
    "filtered": Refusal(400, "content_filter"),
    "broken": Refusal(500, "server_error"),
}
BREAKS_WITH = {
    "failed": failed("server_error"),
    "error_event": {"type": "error", "code": "server_error"},
    "malformed": b"data: {not json\n\n",
    "cut": HANG_UP,
    "stalled": 600,
}


def question(member: int, number: int, fate: str) -> str:
    return f"<m{member}> q{number} {fate}"


def members_named_in(text: str) -> set[int]:
    return {int(number) for number in re.findall(r"<m(\d+)>", text)}


def words_for(asked: str) -> list[str]:
    member, number, fate = asked.split()
    return [f"{member}{number}w{word} " for word in range(150 if fate == "long" else 8)]


class Gateway(ScriptedFoundry):
    def __init__(self) -> None:
        super().__init__()
        self.gate = Gate()
        self.default = self._answer
        self._tries: Counter[str] = Counter()

    def _answer(self, call):
        fate, words = call.question.split()[-1], words_for(call.question)
        self._tries[call.question] += 1
        if fate in REFUSED_ONCE and self._tries[call.question] == 1:
            return REFUSED_ONCE[fate]
        if fate in BREAKS_WITH:
            return [created(), delta(words[0]), 0.2, BREAKS_WITH[fate]]
        match fate:
            case "cut_at_once":
                return [HANG_UP]
            case "mute":
                return [600]
            case "no_deltas":
                return [created(), says(*words)[-1]]
            case "hold":
                return self._held(words)
        return says(*(step for word in words for step in (word, 0.05)))

    def _held(self, words):
        yield created()
        while not self.gate.is_set():
            yield from (0.25, created())  # a sign of life, or the server would give up
        yield says(*words)[-1]

"""Payment card numbers. One number in ten passes the Luhn check by chance, so its issuer and shape must fit too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stdnum import luhn

from supportdesk.chat.masking.spans import SPACER, Span, compact

SHORTEST, LONGEST = 12, 19
RUN = re.compile(rf"\d+(?:{SPACER}{{1,12}}\d+)*")
# These marks also stand between different numbers, so they count only in exactly a card's four fours.
IN_CELLS = re.compile(r"(?<!\d)(?<!\d[,*|])(?<!\d \| )\d{4}(,|\*| ?\| ?)\d{4}\1\d{4}\1\d{4}(?!\d|\1\d{4})")
GROUP = re.compile(r"\d+")
ISSUED = re.compile(
    r"""(?x) 4\d{15}(\d{3})?                                # Visa
    | (5[0-8]|22[2-9]|2[3-6]|27[0-2]|220)\d* (?<=^\d{16})   # Mastercard, Maestro, Mir
    | 3[47]\d{13}                                           # American Express
    | 3(0[0-5]|[689]\d)\d{11}(\d\d)?                        # Diners Club
    | (35|6\d|8[12])\d{14}(\d{3})?                          # JCB, Discover, UnionPay, Maestro, RuPay
    """
)
AS_PRINTED = {(4, 4, 4, 4), (4, 4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (4, 4, 4, 2)}
POSTAL_TRACKING = re.compile(r"9[1-5]\d{18}(\d\d|\d{6})?")  # printed in fours, like a card

_NUMBER_WORDS = r"(\W{0,3}(numbers?|n[uú]meros?|no|nr|n[º°]|id|ref|code|is|es))*\W{0,4}$"
CALLED_A_CARD = re.compile(rf"(?i)\b(card|cc|pan|visa|mastercard|maestro|amex|tarjeta){_NUMBER_WORDS}")
CALLED_SOMETHING_ELSE = re.compile(
    r"(?i)(\+|\b(orders?|pedidos?|tracking|seguimiento|invoice|factura|ticket|imei|serial|phone|mobile|tel|tel[eé]fono"
    rf"|m[oó]vil){_NUMBER_WORDS})$"
)
LABEL_REACH = 40


class Candidate(NamedTuple):
    """Some neighbouring groups of a run of digits."""

    first: int
    last: int
    digits: str
    shape: tuple[int, ...]


def find(text: str) -> Iterator[Span]:
    for run in RUN.finditer(text):
        if len(run[0]) >= SHORTEST and not POSTAL_TRACKING.fullmatch(compact(run[0])):
            yield from _Run(text, run).cards()
    for run in IN_CELLS.finditer(text):
        if not (cells := _Run(text, run)).called_something_else:
            yield from cells.cards()


class _Run:
    """It may hold more than a card: an expiry date, a phone number, a second card."""

    def __init__(self, text: str, run: re.Match[str]) -> None:
        self.groups = list(GROUP.finditer(text, run.start(), run.end()))
        self.parts = [compact(group[0]) for group in self.groups]
        self.spans_lines = "\n" in run[0]
        label = text[max(0, run.start() - LABEL_REACH) : run.start()]
        self.called_a_card = bool(CALLED_A_CARD.search(label))
        self.called_something_else = bool(CALLED_SOMETHING_ELSE.search(label))

    def cards(self) -> Iterator[Span]:
        """They may overlap, when a neighbouring number happens to complete a valid one. All of it is masked then."""
        for first in range(len(self.parts)):
            for candidate in reversed(self._candidates_from(first)):
                if self._is_card(candidate):
                    yield Span(
                        self.groups[first].start(), self.groups[candidate.last].end(), "card", candidate.digits[-4:]
                    )
                    break

    def _candidates_from(self, first: int) -> list[Candidate]:
        if first and len(self.parts[first]) < 4:  # mid-run, only a printed shape or an unbroken number counts
            return []
        candidates, digits, shape = [], "", tuple[int, ...]()
        for last, part in enumerate(self.parts[first : first + LONGEST], first):
            digits, shape = digits + part, (*shape, len(part))
            if len(digits) > LONGEST:
                break
            if len(digits) >= SHORTEST:
                candidates.append(Candidate(first, last, digits, shape))
        return candidates

    def _is_card(self, candidate: Candidate) -> bool:
        digits, shape = candidate.digits, candidate.shape
        opens = candidate.first == 0
        is_whole = opens and candidate.last == len(self.parts) - 1
        is_issued = bool(ISSUED.fullmatch(digits))
        if opens and self.called_a_card:  # even from an issuer that we do not know, or with a typo
            return (is_issued and len(digits) <= 16) or ((is_issued or is_whole) and luhn.is_valid(digits))
        if opens and self.called_something_else and shape not in AS_PRINTED:
            return False
        is_a_column = self.spans_lines and min(shape) > 4
        is_plausible = (
            len(shape) == 1
            or shape in AS_PRINTED
            or (opens and set(shape) in ({1}, {2}))
            or (is_whole and not is_a_column)
        )
        return is_plausible and is_issued and luhn.is_valid(digits)

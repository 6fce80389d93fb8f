from collections.abc import Callable
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from supportdesk.chat.wording import POOL_FULL
from supportdesk.foundry.errors import Fault
from supportdesk.pools.reports.tally import HELD, Tally, percentile


class Series(NamedTuple):
    label: StrOrPromise
    tone: str  # a colour of tokens.css
    read: Callable[[Tally], float | None]


class Chart(NamedTuple):
    title: StrOrPromise
    places: int
    series: list[Series]
    bars: bool = False


def _count(key: str) -> Callable[[Tally], int]:
    return lambda tally: tally.counts[key]


CHARTS = [
    Chart(_("Turns"), 0, [Series(_("Turns"), "accent-text", _count("turns"))], bars=True),
    Chart(
        _("Session-hours"),
        1,
        [
            Series(_("This pool"), "accent-text", lambda tally: tally.session_hours),
            Series(_("A session per member"), "text-muted", lambda tally: tally.unpooled_hours),
        ],
    ),
    Chart(
        _("Wait for a slot, in seconds"),
        2,
        [
            Series(_("99th percentile"), "accent-text", lambda tally: percentile(tally.waits, 99)),
            Series(_("Median"), "text-muted", lambda tally: percentile(tally.waits, 50)),
        ],
    ),
    Chart(
        _("Time to first text, in seconds"),
        2,
        [
            Series(_("99th percentile"), "accent-text", lambda tally: percentile(tally.first_texts, 99)),
            Series(_("Median"), "text-muted", lambda tally: percentile(tally.first_texts, 50)),
        ],
    ),
    Chart(
        _("Failed and delayed turns"),
        0,
        [
            Series(_("Failed"), "bad", _count("failed")),
            Series(_("Model throttled"), "warn", _count(HELD + Fault.THROTTLED)),
            Series(_("Pool full"), "accent-text", _count(HELD + POOL_FULL)),
        ],
    ),
    Chart(
        _("Tokens"),
        0,
        [
            Series(_("Input"), "accent-text", _count("input_tokens")),
            Series(_("Output"), "text-muted", _count("output_tokens")),
        ],
    ),
]

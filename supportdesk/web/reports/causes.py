"""Why turns were held up or failed, and what an admin can do about it."""

from collections import Counter

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from supportdesk.chat import wording
from supportdesk.foundry.errors import Fault
from supportdesk.pools.reports.tally import FAILED, HELD, Tally

NO_ROOM = (
    _("Azure had no room for a session"),
    _("Ask your operator to check the project's quota, region and subnet."),
)
AWAY = (_("The assistant was away"), _("It was being updated or could not be reached. Run the checks on the Live tab."))
DELAYS: dict[str, tuple[StrOrPromise, StrOrPromise]] = {
    wording.POOL_FULL: (
        _("The pool was full"),
        _("They queued for a second or longer. The planner shows whether more sessions would help."),
    ),
    Fault.THROTTLED: (
        _("The model was throttled"),
        _("More sessions will not help. Ask your operator to raise the model's rate limit in Azure."),
    ),
    wording.PAUSED: (_("The pool was paused"), _("They waited until an admin resumed it.")),
    Fault.NOT_READY: (_("A session was slow to wake"), _("If this is frequent, ask your operator to check the agent.")),
    **dict.fromkeys([Fault.SESSION_QUOTA, Fault.REGION_FULL, Fault.SUBNET_FULL], NO_ROOM),
    **dict.fromkeys([Fault.UNREACHABLE, Fault.DEPLOYING, Fault.UNAVAILABLE], AWAY),
}


def delays(tally: Tally) -> list[tuple[int, str, str]]:
    """(turns, cause, advice), the commonest first."""
    causes: Counter[tuple[str, str]] = Counter()
    for reason, turns in tally.under(HELD).items():
        if words := DELAYS.get(reason):
            causes[str(words[0]), str(words[1])] += turns
    return [(turns, *words) for words, turns in causes.most_common()]


def failures(tally: Tally) -> list[tuple[int, str, str]]:
    """(turns, code, what the member was told), the commonest first."""
    return [
        (turns, code, wording.describe_problem(code) if code in wording.PROBLEMS else "")
        for code, turns in tally.under(FAILED).most_common()
    ]

"""The page that says how many members a change moves, and the admin's answer to it."""

from collections.abc import Callable
from dataclasses import dataclass

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from supportdesk.chat.admission import BETWEEN_SHIFTS
from supportdesk.pools.moves import Moves, When
from supportdesk.web.doorway import TenantRequest

ANSWER_FIELDS = {"csrfmiddlewaretoken", "agreed", "when", "delete"}


@dataclass(frozen=True)
class Proposal:
    heading: str
    lead: str
    action: str
    back: str
    count: int
    choices: tuple[When, ...] = (When.NOW,)  # the first is offered as the default
    strands_data: bool = True
    offers_deleting: bool = False

    def answer(self, request: TenantRequest) -> When | None:
        """None unless the admin has agreed to moving at least as many members as would move now."""
        agreed, when = request.POST.get("agreed", ""), request.POST.get("when", "")
        if agreed.isdecimal() and len(agreed) < 10 and int(agreed) >= self.count and when in self.choices:
            return When(when)
        return None

    def ask(self, request: TenantRequest) -> HttpResponse:
        """It renders after the view has returned, and so outside the tenant's lock."""
        context = {
            "proposal": self,
            "carried": [(name, value) for name, value in request.POST.items() if name not in ANSWER_FIELDS],
            "asked_before": "agreed" in request.POST,
            "hours": int(BETWEEN_SHIFTS.total_seconds() // 3600),
        }
        return TemplateResponse(request, "pools/confirm.html", context)

    def settle(self, request: TenantRequest, change: Callable[[When], object], done: str) -> HttpResponse:
        """Ask, or make the change that was agreed. Call it under the lock under which the members were counted."""
        if not (when := self.answer(request)):
            return self.ask(request)
        change(when)
        transaction.on_commit(lambda: report(request, done, self.count, when))
        return redirect(self.back)


def propose(
    request: TenantRequest,
    moves: Moves,
    heading: str,
    lead: str,
    action: str,
    *,
    may_stay: bool = False,
    offers_deleting: bool = False,
) -> Proposal:
    choices: tuple[When, ...] = (When.NOW,)
    if moves.can_wait:
        choices = (When.NEXT_SHIFT, When.NOW, *([When.UNASKED] if may_stay else []))
    stateful = not moves.pool.grant.assistant.stateless
    back = reverse("pool", args=[request.member.tenant.slug, moves.pool.pk])
    return Proposal(heading, lead, action, back, moves.count, choices, stateful, offers_deleting and stateful)


def report(request: TenantRequest, done: str, count: int, when: When) -> None:
    if not count or when is When.UNASKED:
        moved = _("Nobody was moved.")
    elif when is When.NOW:
        moved = ngettext("%d member was moved.", "%d members were moved.", count) % count
    else:
        moved = ngettext("%d member moves at their next shift.", "%d members move at their next shift.", count) % count
    messages.success(request, f"{done} {moved}")

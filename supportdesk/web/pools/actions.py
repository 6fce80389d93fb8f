"""The buttons of a pool's page. Those that move members show the count first, and act on the answer."""

from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from supportdesk.chat.database import Unavailable
from supportdesk.operations import doctor
from supportdesk.operations.demo import busy_shift
from supportdesk.pools import lifecycle, moves
from supportdesk.pools.models import SessionState
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.pools import consent
from supportdesk.web.pools.lookup import back_to, pool_or_404, session_or_404
from supportdesk.web.responses import go_to, refusal_as_message
from tenants.errors import NotFound, Refused
from tenants.scope import locked_tenant


@admin_page
@require_POST
def pause(request: TenantRequest, pk: int, paused: bool) -> HttpResponse:
    lifecycle.set_paused(pool := pool_or_404(pk), paused)
    return back_to(request, pool)


@admin_page
def drain(request: TenantRequest, pk: int, session: int) -> HttpResponse:
    with locked_tenant(request.member.tenant_id):
        row = session_or_404(pool := pool_or_404(pk), session)
        if row.state == SessionState.RETIRED:
            messages.info(request, _("That session has already been retired."))
            return back_to(request, pool)
        proposal = consent.propose(
            request,
            moves.to_close(pool, moves.DRAINED, row),
            _("Drain session %(number)d?") % {"number": row.number + 1},
            _("It takes no new members, and is stopped once it is empty. The pool opens another when it needs one."),
            _("Drain"),
            offers_deleting=True,
        )
        change = partial(lifecycle.drain, row, delete="delete" in request.POST)
        return proposal.settle(request, change, _("The session takes no new members."))


@admin_page
def rotate(request: TenantRequest, pk: int) -> HttpResponse:
    with locked_tenant(request.member.tenant_id):
        pool = pool_or_404(pk)
        proposal = consent.propose(
            request,
            moves.to_close(pool, moves.ROTATED),
            _("Rotate %(pool)s?") % {"pool": pool},
            _("A session keeps the version of the assistant that it began with. Rotating replaces them all."),
            _("Rotate"),
            offers_deleting=True,
        )
        return proposal.settle(request, partial(lifecycle.rotate, pool, delete="delete" in request.POST), _("Rotated."))


@admin_page
def rebalance(request: TenantRequest, pk: int) -> HttpResponse:
    with locked_tenant(request.member.tenant_id):
        pool = pool_or_404(pk)
        proposal = consent.propose(
            request,
            moves.to_fit(pool, pool.limits),
            _("Rebalance %(pool)s?") % {"pool": pool},
            _("This moves the fewest members that will make the sessions agree with the pool's settings."),
            _("Rebalance"),
        )
        return proposal.settle(request, partial(lifecycle.rebalance, pool), _("Rebalanced."))


@admin_page
@require_POST
def discard(request: TenantRequest, pk: int, session: int) -> HttpResponse:
    with refusal_as_message(request):
        lifecycle.discard(session_or_404(pool_or_404(pk), session))
        messages.success(request, _("The session will be deleted within a few minutes."))
    return go_to(request, "pool-session", pk, session)


@admin_page
@require_POST
def examine(request: TenantRequest, pk: int) -> HttpResponse:
    doctor.start_examining((pool := pool_or_404(pk)).grant)
    return back_to(request, pool)


@admin_page
@require_POST
def simulate(request: TenantRequest, pk: int) -> HttpResponse:
    try:
        busy_shift.start(pool := pool_or_404(pk))
    except NotFound:
        raise
    except Unavailable:
        messages.error(request, _("The desk is starting or stopping. Try again in a moment."))
    except Refused as refusal:
        messages.error(request, refusal.message)
    return back_to(request, pool)

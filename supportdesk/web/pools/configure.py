"""Creating a pool and changing its settings."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from supportdesk.pools import capacity, configuration, routing
from supportdesk.pools.configuration import LIMIT_FIELDS
from supportdesk.pools.models import Pool
from supportdesk.pools.moves import ASSISTANT_CHANGED, When
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.pools import consent
from supportdesk.web.pools.forms import PoolForm, SizeForm, sessions_for
from supportdesk.web.pools.lookup import back_to, pool_or_404
from supportdesk.web.responses import go_to
from tenants.scope import locked_tenant


@admin_page
def create(request: TenantRequest) -> HttpResponse:
    pool = Pool(tenant=request.member.tenant, is_default=not Pool.objects.exists())
    if request.method != "POST":
        members = max(routing.head_counts().get(None, 0), 1) if pool.is_default else None
        form = PoolForm(pool, initial={"head_count": members, "name": _("General") if pool.is_default else ""})
        form.initial["max_sessions"] = members and sessions_for(members, pool.users_per_session, form.room)
    elif (form := PoolForm(pool, request.POST)).is_valid():
        try:
            configuration.save_pool(form.filled_in(pool))
        except ValidationError as error:
            form.add_error(None, error.messages)
        else:
            untested = _("The pool is ready. Test its assistant before members rely on it.")
            messages.success(request, _("The pool is ready.") if hasattr(pool.grant, "checkup") else untested)
            return back_to(request, pool)
    return render(request, "pools/new.html", {"form": form})


@admin_page
def size(request: TenantRequest) -> HttpResponse:
    """The number of sessions for a head count, which the form fills in as it is typed."""
    form = SizeForm(request.GET)
    if not form.is_valid() or not form.cleaned_data["head_count"]:
        return JsonResponse({"sessions": None}, status=400)
    values = form.cleaned_data
    return JsonResponse({"sessions": sessions_for(values["head_count"], values["users_per_session"], None)})


@admin_page
def edit(request: TenantRequest, pk: int) -> HttpResponse:
    pool = pool_or_404(pk)
    if request.method == "POST":
        return _save(request, pool, request.POST, always_tell=True)
    suggested = {name: request.GET[name] for name in LIMIT_FIELDS if name in request.GET}
    members = routing.members_of(pool.pk, pool.is_default).count()
    form = PoolForm(pool, initial={"head_count": members or None, **suggested})
    return _settings_page(request, form, suggested=bool(suggested))


@admin_page
@require_POST
def apply_limits(request: TenantRequest, pk: int) -> HttpResponse:
    """The planner's one click."""
    pool = pool_or_404(pk)
    given = {name: request.POST[name] for name in LIMIT_FIELDS if name in request.POST}
    return _save(request, pool, PoolForm.values_of(pool) | given, always_tell=False)


def _save(request: TenantRequest, pool: Pool, data: Any, *, always_tell: bool) -> HttpResponse:
    form = PoolForm(pool, data)
    if not form.is_valid():
        return _settings_page(request, form)
    try:
        with capacity.within_limits(), locked_tenant(pool.tenant_id):
            wanted = form.filled_in(pool_or_404(pool.pk))  # afresh, in case it was paused meanwhile
            configuration.check_pool(wanted)
            moves = configuration.moves_on_saving(wanted)
            lead = (
                _("Sessions belong to one assistant, so everyone starts in a new one. Conversations are kept.")
                if moves.because == ASSISTANT_CHANGED
                else _("With the new settings, some members belong in another session.")
            )
            heading = _("Change %(pool)s?") % {"pool": pool}
            proposal = consent.propose(request, moves, heading, lead, _("Save"), may_stay=True)
            must_ask = moves.count if always_tell else moves.needs_consent
            if not (when := proposal.answer(request) if must_ask else When.NOW):
                capacity.rehearse(lambda: configuration.save_pool(wanted))
                return proposal.ask(request)
            configuration.save_pool(wanted, when)
    except ValidationError as error:
        form.add_error(None, error.messages)
        return _settings_page(request, form)
    consent.report(request, _("Saved."), moves.count, when)
    return back_to(request, pool)


def _settings_page(request: TenantRequest, form: PoolForm, *, suggested: bool = False) -> HttpResponse:
    pool = form.pool
    context = {
        "form": form,
        "pool": pool,
        "suggested": suggested,
        "post_to": reverse("pool-edit", args=[pool.tenant.slug, pool.pk]),
        "unused": configuration.is_unused(pool),
    }
    return render(request, "pools/settings.html", context)


@admin_page
@require_POST
def delete(request: TenantRequest, pk: int) -> HttpResponse:
    pool = pool_or_404(pk)
    try:
        configuration.delete_pool(pool)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return back_to(request, pool)
    messages.success(request, _("The pool was deleted."))
    return go_to(request, "console")

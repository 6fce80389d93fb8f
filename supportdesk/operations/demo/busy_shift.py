"""The demo's busy shift: made-up members ask real questions through the engine, for a bounded time."""

import asyncio
import logging
import random
import secrets
import time

from asgiref.sync import async_to_sync
from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.chat import conversations, engine
from supportdesk.chat.database import Unavailable
from supportdesk.chat.questions import Question
from supportdesk.operations.background import on_a_thread
from supportdesk.pools import configuration
from supportdesk.pools.models import Pool
from tenants.audit import Action
from tenants.errors import NotFound, Refused
from tenants.models import Membership, Team, Tenant
from tenants.scope import locked_tenant

log = logging.getLogger(__name__)

STARTED = Action("demo.busy_shift", gettext_noop("Simulated a busy shift in the pool %(subject)s"))

TEAM = "Simulated shift (made up)"
MEMBERS = 30
TURNS_EACH = 6
SECONDS = 40.0  # no question is asked after this
OVERTIME_SECONDS = 20.0  # and then what has not ended is stopped
THINKING_SECONDS = 4.0
QUESTIONS = (
    "How long does a refund take to reach the customer's card?",
    "Can a customer return an item without the receipt?",
    "What do I tell a customer whose parcel is late?",
    "A customer was charged twice. What should I do?",
    "Can the delivery address be changed after the order is placed?",
    "What does the warranty cover?",
)

_running: dict[int, int] = {}  # pool by tenant; the demo is one process


def is_offered(tenant: Tenant) -> bool:
    return bool(settings.DEMO and tenant.is_demo)


def is_running(pool: Pool) -> bool:
    return _running.get(pool.tenant_id) == pool.pk


def start(pool: Pool) -> None:
    """Call it from a request's thread. The shift itself runs on the server's event loop."""
    if not is_offered(pool.tenant):
        raise NotFound
    if pool.paused:
        raise Refused("paused", _("The pool is paused. Resume it first."))
    desk = engine.current()
    with locked_tenant(pool.tenant_id):
        if pool.tenant_id in _running:
            raise Refused("busy", _("A simulated shift is already running. It ends within a minute."))
        members = _clock_in(pool)
        STARTED.record(pool.tenant_id, pool)
        _running[pool.tenant_id] = pool.pk

    async def spawn() -> None:
        desk.spawn(_shift(desk, pool.tenant_id, members))

    async_to_sync(spawn)()


def _clock_in(pool: Pool) -> list[Membership]:
    team = Team.objects.get_or_create(tenant_id=pool.tenant_id, name=TEAM)[0]
    configuration.route_team(team, pool)
    emails = [f"simulated-{number:02}@made-up.example" for number in range(1, MEMBERS + 1)]
    newcomers = [Membership(tenant_id=pool.tenant_id, email=email) for email in emails]
    Membership.objects.bulk_create(newcomers, ignore_conflicts=True)
    members = Membership.objects.filter(email__in=emails, user=None)
    members.update(team=team, active=True)
    return list(members.select_related("tenant"))


def _clock_out(tenant_id: int, members: list[Membership]) -> None:
    """So that they take up no room in the pool until the next shift."""
    with locked_tenant(tenant_id):
        Membership.objects.filter(pk__in=[member.pk for member in members]).update(active=False, team=None)
        Team.objects.filter(name=TEAM, members=None).delete()


async def _shift(desk: engine.Engine, tenant_id: int, members: list[Membership]) -> None:
    closing_time = time.monotonic() + SECONDS
    try:
        await asyncio.gather(*(_work(desk, member, closing_time) for member in members))
        await on_a_thread(_clock_out, tenant_id, members)
    except Exception:
        log.exception("busy shift failed", extra={"tenant": tenant_id})
    finally:
        del _running[tenant_id]


async def _work(desk: engine.Engine, member: Membership, closing_time: float) -> None:
    conversation = None
    for text in random.sample(QUESTIONS, TURNS_EACH):
        await asyncio.sleep(random.uniform(0, THINKING_SECONDS))
        if time.monotonic() > closing_time:
            return
        try:
            turn = (await desk.ask(member, conversation, Question(client_id=secrets.token_hex(16), text=text)))[0]
            conversation = turn.conversation_id
            while not turn.ended:
                if time.monotonic() > closing_time + OVERTIME_SECONDS:
                    await desk.stop(member, turn.id)
                    return
                await asyncio.sleep(0.5)
                if turn.id not in desk.runners:
                    turn = await on_a_thread(conversations.turn_of, member, turn.id)
        except (Refused, Unavailable):
            return

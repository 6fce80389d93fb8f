"""The transactions that change turns. The database is the truth: frames and memory only follow it."""

from datetime import datetime
from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _

from supportdesk.chat import conversations, limits, prompts, sql
from supportdesk.chat.admission import admit
from supportdesk.chat.deletion import delete_responses_later
from supportdesk.chat.ending import UNCLAIMED, end_turn, state_of
from supportdesk.chat.masking import mask
from supportdesk.chat.masking.own_numbers import OwnNumber
from supportdesk.chat.models import Status, Turn
from supportdesk.chat.questions import Asked, title_for
from supportdesk.chat.state import Changes, Ending, Job, TurnState
from supportdesk.pools import sessions
from supportdesk.pools.models import PooledSession, SessionState
from tenants.errors import NotFound, Refused
from tenants.models import Membership
from tenants.scope import locked_tenant


def store(member: Membership, conversation: int | None, question: Asked, server: str | None) -> Changes:
    """Queue a question, and start it at once if it can have a slot."""
    tenant = member.tenant_id
    changes = Changes(tenant)
    with locked_tenant(tenant) as now:
        asker = sql.run(sql.ASKER, tenant, member=member.pk, client_id=question.client_id)
        if not asker or not asker[0].admitted:
            raise NotFound
        if asker[0].repeats:
            changes.subject = TurnState.of(Turn.objects.get(pk=asker[0].repeats))
            return changes
        if asker[0].unfinished >= limits.UNFINISHED_TURNS_PER_MEMBER:
            message = _("You already have %(count)d questions under way. Wait for one to finish, or stop one.")
            raise Refused("too_many_turns", message % {"count": asker[0].unfinished})

        turn = _insert(member, conversation, question, now)
        changes.turns[turn.id] = turn
        admit(changes, server, now)
        changes.subject = changes.turns[turn.id]
        if len(changes.waits) > limits.QUEUED_TURNS_PER_POOL and turn.id in changes.waits:
            _refuse_if_queue_is_full(turn.id)
    return changes


def _insert(member: Membership, conversation: int | None, question: Asked, now: datetime) -> TurnState:
    tenant, replaces = member.tenant_id, question.replaces
    values = _worded(member, question)
    values |= {"member": member.pk, "now": now, "client_id": question.client_id}
    if conversation is None:
        conversation = sql.run(sql.NEW_CONVERSATION, tenant, **values)[0].id
    elif conversation <= limits.LARGEST_ID and (
        found := sql.run(sql.CONTINUE_CONVERSATION, tenant, conversation=conversation, **values)
    ):
        replaces = replaces or found[0].failed_twin  # sending a failed question again is a retry too
    else:
        raise NotFound
    values |= {"conversation": conversation, "replaces": replaces, "retries": 0}
    if replaces and (old := _set_aside(conversation, replaces)).text == values["text"]:
        values |= {name: getattr(old, name) for name in ("masked", "action", "typed_from", "is_rewrite")}
        values["retries"] = old.retries + 1
    elif replaces:
        conversations.retitle_after_edit(old, values["title"])
    return state_of(sql.run(sql.NEW_TURN, tenant, **values)[0])


def _worded(member: Membership, question: Asked) -> dict[str, Any]:
    """The question as it is stored and sent: masked, and after its action's prompt."""
    own_numbers = [OwnNumber(**vars(row)) for row in sql.run(sql.OWN_NUMBERS, member.tenant_id)]
    typed, own_kinds = mask(question.text, own_numbers)
    prompt = prompts.named(prompts.for_member(member), question.action) if question.action else None
    text = "\n\n".join(filter(None, [prompt.text, typed])) if prompt else typed
    return {
        "text": text,
        "title": title_for(typed) or (prompt.name if prompt else ""),
        "masked": "\n".join(question.masked + own_kinds),
        "action": prompt.name if prompt else "",
        "typed_from": len(text) - len(typed),
        "is_rewrite": bool(prompt and prompt.is_rewrite),
    }


def _set_aside(conversation: int, turn_id: int) -> Turn:
    """Make way for a turn's retry or edit."""
    turns = Turn.objects.filter(conversation=conversation)
    if not (old := turns.filter(pk=turn_id).first()):
        raise NotFound
    if old.replaced or not old.ended_at:
        raise Refused("not_replaceable", _("That question is already being answered again."))
    if old.status == Status.COMPLETED and turns.filter(pk__gt=turn_id, replaced=False).exists():
        raise Refused("not_replaceable", _("Later replies build on that one. Ask it again as a new question."))
    turns.filter(pk=turn_id).update(replaced=True)
    return old


def _refuse_if_queue_is_full(turn_id: int) -> None:
    pool = Turn.objects.filter(pk=turn_id).values("pool")
    if Turn.objects.filter(ended_at=None, status=Status.QUEUED, pool__in=pool).count() > limits.QUEUED_TURNS_PER_POOL:
        raise Refused("queue_full", _("Too many questions are waiting for the assistant. Try again in a moment."))


def stop(member: Membership, turn_id: int, server: str | None) -> Changes:
    """End a queued turn now, or ask a running turn's server to end it."""
    changes = Changes(member.tenant_id)
    with locked_tenant(member.tenant_id) as now:
        if not (turn := Turn.objects.filter(pk=turn_id, member=member).first()):
            raise NotFound
        changes.subject = TurnState.of(turn)
        if turn.status == Status.QUEUED:
            changes.subject = end_turn(changes, turn_id, UNCLAIMED, Ending(Status.STOPPED), now)
            admit(changes, server, now)
        elif turn.status == Status.RUNNING:
            Turn.objects.filter(pk=turn_id).update(stop_requested=True)
    return changes


def finish(job: Job, ending: Ending, server: str | None) -> Changes:
    """Store a reply, and hand its slot on. Safe to repeat after a commit whose answer was lost."""
    turn = job.turn
    changes = Changes(turn.tenant_id)
    with locked_tenant(turn.tenant_id) as now:
        if not end_turn(changes, turn.id, turn.server, ending, now):
            # It has ended already, or was deleted. Either way its responses must not be forgotten in Foundry.
            row = Turn.objects.filter(pk=turn.id)
            if ending.response_ids and not row.update(response_ids=ending.response_ids):
                made = (job.assistant_id, job.caller.identity, ending.response_ids)
                delete_responses_later(turn.tenant_id, [(*made, now)])
            changes.turns = {each.pk: TurnState.of(each) for each in row}
        admit(changes, server, now)
    return changes


def unfinished_turns(member: Membership) -> list[TurnState]:
    rows = sql.run(sql.UNFINISHED, member.tenant_id, member=member.pk)
    return sorted(map(state_of, rows), key=lambda turn: turn.id)


def admit_waiting(tenant: int, server: str | None) -> Changes:
    changes = Changes(tenant)
    with locked_tenant(tenant) as now:
        admit(changes, server, now)
    return changes


def report_unready_session(job: Job, failed: bool) -> PooledSession | None:
    """Count a turn that its session never woke for. Returns the turn's new session, if the old one was replaced."""
    with locked_tenant(job.turn.tenant_id) as now:
        PooledSession.objects.filter(pk=job.session_id).update(unready_turns=F("unready_turns") + 1)
        session = PooledSession.objects.get(pk=job.session_id)
        hopeless = failed or session.unready_turns >= sessions.UNREADY_TURNS_BEFORE_REPLACING
        if hopeless and session.state != SessionState.RETIRED:
            successor = sessions.replace(session, "failed" if failed else "never_ready", now)
            # Turns that are still trying keep their slots, so the successor cannot be overfilled.
            Turn.objects.filter(ended_at=None, session=session).update(session=successor)
        turn = Turn.objects.filter(pk=job.turn.id).select_related("session").first()
        return turn.session if turn and turn.session_id != job.session_id else None

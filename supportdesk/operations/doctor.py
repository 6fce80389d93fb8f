"""Checks a tenant's assistant, keeps the result, and blocks an assistant that lets one person use another's chain."""

import logging
import threading
from dataclasses import asdict, dataclass
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from supportdesk.chat import limits
from supportdesk.foundry.agents import HostedAgent
from supportdesk.foundry.errors import Fault
from supportdesk.foundry.probe import Findings, Observation, Outcome, Probe
from supportdesk.operations import doctor_wording
from supportdesk.pools.connection import connect_to_foundry
from supportdesk.pools.models import Assistant, Checkup, Grant
from tenants.audit import Action
from tenants.scope import across_tenants, locked_tenant, tenant_scope

log = logging.getLogger(__name__)

STARTED = Action("doctor.started", gettext_noop("Started a test of the assistant %(subject)s"))
EXAMINED = Action("doctor.examined", gettext_noop("Tested the assistant %(subject)s"))
BLOCKED = Action("doctor.blocked", gettext_noop("Blocked the assistant %(subject)s, which failed the isolation test"))
UNBLOCKED = Action("doctor.unblocked", gettext_noop("Unblocked the assistant %(subject)s"))

LONGEST_RUN = timedelta(minutes=10)  # after this, the server that ran it is taken to have died
_background_runs = threading.BoundedSemaphore(4)

PASSED, FAILED, INCONCLUSIVE, UNTRIED, MISSING = "passed", "failed", "inconclusive", "untried", "missing"

# A first turn passes these gates in order, so its fault says which one was shut.
GATES = {
    "credential": {Fault.CREDENTIAL, Fault.UNAUTHORIZED},
    "endpoint": {Fault.UNREACHABLE, Fault.NOT_FOUND, Fault.FORBIDDEN, Fault.PREVIEW_REQUIRED},
    "impersonation": {Fault.DELEGATION},
    "turn": set(Fault),
}
REQUIRED = (*GATES, "isolation")
ABILITIES = ("chain_crosses_sessions", "delete_responses", "stop_sessions", "delete_sessions")


@dataclass(frozen=True)
class Check:
    name: str
    result: str
    answer: str = ""  # what Foundry said
    advice: str = ""  # a key of `doctor_wording.ADVICE`

    @property
    def title(self) -> str:
        return doctor_wording.title(self.name)

    @property
    def verdict(self) -> str:
        return doctor_wording.verdict(self.result)

    @property
    def fix(self) -> str:
        return doctor_wording.advice(self.advice) if self.advice else ""


def checks_of(checkup: Checkup) -> list[Check]:
    return [Check(**stored) for stored in checkup.checks]


def examine(grant: Grant) -> Checkup:
    """Takes a few seconds, or a minute or two if the assistant is slow to wake. Call it outside any transaction."""
    findings = async_to_sync(_probe)(grant.assistant.agent)
    checks = _as_checks(findings)
    if findings.isolation and findings.isolation.outcome is not Outcome.UNKNOWN:
        _set_blocked(grant.assistant.agent, findings.isolation.outcome is Outcome.NO)
    values = {
        "passed": all(check.result == PASSED for check in checks if check.name in REQUIRED),
        "checks": [asdict(check) for check in checks],
        "made_at": timezone.now(),
    }
    with locked_tenant(grant.tenant_id):
        checkup: Checkup = Checkup.objects.update_or_create(tenant_id=grant.tenant_id, grant=grant, defaults=values)[0]
        EXAMINED.record(grant.tenant_id, grant.assistant, details={"passed": checkup.passed})
    return checkup


def _set_blocked(agent: HostedAgent, blocked: bool) -> None:
    # By address, since the same agent may be defined under several names.
    changing = Assistant.objects.filter(
        project_endpoint=agent.project_endpoint, agent_name=agent.name, blocked=not blocked
    )
    with transaction.atomic(), across_tenants():
        for tenant, name in Grant.objects.filter(assistant__in=changing).values_list("tenant", "assistant__name"):
            (BLOCKED if blocked else UNBLOCKED).record(tenant, name)
        changing.update(blocked=blocked)


def is_examining(grant: Grant) -> bool:
    return bool(grant.examining_since and timezone.now() - grant.examining_since < LONGEST_RUN)


def start_examining(grant: Grant) -> bool:
    """Run `examine` on a thread of its own. False if a run for this grant is under way on any server."""
    with locked_tenant(grant.tenant_id) as now:
        grant = Grant.objects.select_related("assistant").get(pk=grant.pk)
        if is_examining(grant):
            return False
        Grant.objects.filter(pk=grant.pk).update(examining_since=now)
        STARTED.record(grant.tenant_id, grant.assistant)
        transaction.on_commit(threading.Thread(target=_examine_in_background, args=[grant], daemon=True).start)
    return True


def _examine_in_background(grant: Grant) -> None:
    try:
        with _background_runs:
            examine(grant)
    except Exception:
        log.exception("doctor failed", extra={"tenant": grant.tenant_id})
    finally:
        try:
            with tenant_scope(grant.tenant_id):
                Grant.objects.filter(pk=grant.pk).update(examining_since=None)
        finally:
            connection.close()


async def _probe(agent: HostedAgent) -> Findings:
    foundry = connect_to_foundry()
    try:
        return await Probe(foundry, agent, settings.RETRY_SECONDS, limits.FOLLOW_UP_SECONDS).run()
    finally:
        await foundry.close()


def _as_checks(findings: Findings) -> list[Check]:
    assert findings.first_turn
    error = findings.first_turn.error
    checks, result = [], PASSED
    for name, faults in GATES.items():
        if error and result == PASSED and error.fault in faults:
            checks.append(Check(name, FAILED, error.answer, error.fault.value))
            result = UNTRIED
        else:
            checks.append(Check(name, result))
    checks.append(_check("streaming", findings.streaming, MISSING))
    checks.append(_check("isolation", findings.isolation, FAILED))
    checks += [_check(name, getattr(findings, name), MISSING) for name in ABILITIES]
    if findings.left_behind:
        checks.append(Check("clean_up", MISSING, ", ".join(findings.left_behind), "clean_up"))
    return checks


def _check(name: str, seen: Observation | None, if_not: str) -> Check:
    if not seen:
        return Check(name, UNTRIED)
    answer = seen.error.answer if seen.error else ""
    if seen.outcome is Outcome.YES:
        return Check(name, PASSED, answer)
    if seen.outcome is Outcome.NO:
        return Check(name, if_not, answer, name)
    return Check(name, INCONCLUSIVE, answer, seen.step or "inconclusive")

"""What `doctor` says of each check, and how to fix what it finds."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.foundry.errors import Fault

TITLES = {
    "credential": gettext_noop("The desk can sign in to Azure"),
    "endpoint": gettext_noop("The agent is found at its endpoint"),
    "impersonation": gettext_noop("The desk may act for its members"),
    "turn": gettext_noop("The agent answers"),
    "streaming": gettext_noop("Replies stream"),
    "isolation": gettext_noop("One person cannot continue another's conversation"),
    "chain_crosses_sessions": gettext_noop("A conversation can continue in another session"),
    "delete_responses": gettext_noop("The desk may delete responses"),
    "stop_sessions": gettext_noop("The desk may stop sessions"),
    "delete_sessions": gettext_noop("The desk may delete sessions"),
    "clean_up": gettext_noop("The test's sessions were removed"),
}
VERDICTS = {
    "passed": gettext_noop("Yes"),
    "failed": gettext_noop("Failed"),
    "inconclusive": gettext_noop("Unclear"),
    "untried": gettext_noop("Not tried"),
    "missing": gettext_noop("No"),
}
_SEE_LOGS = gettext_noop("The agent itself failed. Read its logs in the Foundry portal, fix it, and test again.")
_NO_ROOM = gettext_noop("Azure has no room for another session. Stop unused sessions, or ask Azure for more quota.")
ADVICE: dict[str, str] = {
    Fault.CREDENTIAL: gettext_noop(
        "The desk got no token. Check SUPPORTDESK_AZURE_CREDENTIAL and the AZURE_ variables that it needs."
    ),
    Fault.UNAUTHORIZED: gettext_noop("The token was refused. The desk's identity must be in the project's directory."),
    Fault.UNREACHABLE: gettext_noop("No connection was made. Check the endpoint's spelling, DNS and any firewall."),
    Fault.NOT_FOUND: gettext_noop("Check the project's name at the end of the endpoint, and the agent's name."),
    Fault.FORBIDDEN: gettext_noop("Give the desk's identity the Foundry Agent Consumer role on the project."),
    Fault.PREVIEW_REQUIRED: gettext_noop(
        "This Foundry wants a preview flag. Set SUPPORTDESK_FOUNDRY_HEADERS=Foundry-Features=HostedAgents=V1Preview."
    ),
    Fault.DELEGATION: gettext_noop(
        "Give the desk's identity a custom role with the UserIdentityImpersonation action, on the Foundry account. "
        "No built-in role has it, not even Owner. It takes a few minutes to apply."
    ),
    Fault.NOT_READY: gettext_noop(
        "The agent's container never became ready. Check that it starts, listens on port 8088 and answers /readiness."
    ),
    Fault.DEPLOYING: gettext_noop("A version of the agent is still being deployed. Test again when it is active."),
    Fault.SESSION_QUOTA: _NO_ROOM,
    Fault.REGION_FULL: _NO_ROOM,
    Fault.SUBNET_FULL: gettext_noop("The agent's subnet has no free address. Enlarge it, or stop unused sessions."),
    Fault.THROTTLED: gettext_noop("The model is being throttled. Raise its deployment's rate limit, or test later."),
    Fault.FILTERED: gettext_noop("A content filter blocked a harmless test question. Review the agent's guardrail."),
    "streaming": gettext_noop(
        "The agent sends each reply in one piece. It works, but members see nothing until the end."
    ),
    "isolation": gettext_noop(
        "One test person continued the other's conversation. The assistant takes no turns until this test passes. "
        "Deploy the agent on protocol 2.0.0 with Foundry's own storage, and let no proxy drop x-ms-user-identity."
    ),
    "continue": gettext_noop(
        "The first test person could not continue her own conversation, so the test proves nothing. "
        "Check that the agent stores its responses, then test again."
    ),
    "second_person": gettext_noop(
        "The second test person could not use the session at all, so the test proves nothing. "
        "Check that the agent uses protocol 2.0.0, then test again."
    ),
    "borrow": gettext_noop("The borrowed conversation was neither accepted nor plainly refused. Test again."),
    "inconclusive": gettext_noop("Foundry gave no clear answer. Test again."),
    "chain_crosses_sessions": gettext_noop(
        "When a member changes session, the desk sends their transcript again. That costs tokens, so prefer a "
        "strategy that keeps members in one session."
    ),
    "delete_responses": gettext_noop(
        "Deleted conversations stay in Foundry until the desk's identity is allowed to delete responses."
    ),
    "stop_sessions": gettext_noop("A retired session is paid for until it falls idle by itself."),
    "delete_sessions": gettext_noop("Foundry removes an unused session by itself after 30 days."),
    "clean_up": gettext_noop("They hold nothing of value, and Foundry removes them after 30 days."),
}


def title(name: str) -> str:
    return _(TITLES[name])


def verdict(result: str) -> str:
    return _(VERDICTS[result])


def advice(key: str) -> str:
    return _(ADVICE.get(key, _SEE_LOGS))

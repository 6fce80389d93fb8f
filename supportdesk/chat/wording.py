"""What a member is told when a turn waits, fails or ends oddly: what happened, and what to do."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.foundry.errors import Fault

INTERRUPTED = "interrupted"
NO_POOL = "no_pool"
BLOCKED = "assistant_blocked"
INCOMPLETE = "incomplete"
UNHANDLED = "unhandled_item"
EMPTY = "empty_reply"
INTERNAL = "internal_error"

PROBLEMS: dict[str, str] = {
    Fault.UNREACHABLE: gettext_noop("The assistant could not be reached. Try again; if it lasts, tell your admin."),
    Fault.NOT_READY: gettext_noop("The assistant did not wake up in time. Try again; if it lasts, tell your admin."),
    Fault.DEPLOYING: gettext_noop("The assistant is being updated. Try again in a few minutes."),
    Fault.UNAVAILABLE: gettext_noop("The assistant is restarting. Try again in a moment."),
    Fault.SESSION_QUOTA: gettext_noop(
        "Your organisation's Azure quota of assistant sessions is used up. Try again later, and tell your admin."
    ),
    Fault.REGION_FULL: gettext_noop("Azure has no room to wake the assistant right now. Try again in a few minutes."),
    Fault.SUBNET_FULL: gettext_noop("The assistant's network has no room for another session. Tell your admin."),
    Fault.THROTTLED: gettext_noop("The assistant's model is getting too many requests. Try again in a minute."),
    Fault.NOT_FOUND: gettext_noop("The assistant was not found at its address. Tell your admin."),
    Fault.SESSION_NOT_ACCESSIBLE: gettext_noop("The assistant refused entry to your team's session. Tell your admin."),
    Fault.HISTORY_NOT_READY: gettext_noop("The assistant could not load this conversation. Try again."),
    Fault.CREDENTIAL: gettext_noop("The desk could not sign in to Azure. Tell your admin."),
    Fault.UNAUTHORIZED: gettext_noop("Azure did not accept the desk's sign-in. Tell your admin."),
    Fault.DELEGATION: gettext_noop(
        "The desk is not allowed to ask on your behalf. Tell your admin that its Azure identity needs the "
        "UserIdentityImpersonation permission."
    ),
    Fault.FORBIDDEN: gettext_noop("The desk is not allowed to use this assistant. Tell your admin."),
    Fault.PREVIEW_REQUIRED: gettext_noop(
        "Azure wants a preview feature switched on for this assistant. Tell your admin."
    ),
    Fault.FILTERED: gettext_noop("A content filter blocked this. Reword the question and send it again."),
    Fault.TOO_LARGE: gettext_noop("This is more than the assistant can read. Shorten it, or start a new conversation."),
    Fault.REJECTED: gettext_noop("The assistant rejected the request. Try again; if it lasts, tell your admin."),
    Fault.SESSION_FAILED: gettext_noop("The assistant could not start. Try again; if it lasts, tell your admin."),
    Fault.STORAGE: gettext_noop("The assistant could not save this turn. Try again; if it lasts, tell your admin."),
    Fault.AGENT_ERROR: gettext_noop("The assistant ran into an error. Try again; if it lasts, tell your admin."),
    Fault.CUT: gettext_noop("The connection to the assistant broke before it finished. Try again."),
    Fault.NO_FIRST_EVENT: gettext_noop("The assistant did not start to answer in time. Try again."),
    Fault.STALLED: gettext_noop("The assistant went silent before it finished. Try again."),
    Fault.TOO_SLOW: gettext_noop("The reply took too long, so it was cut off. Try asking for less at once."),
    Fault.REPLY_TOO_LONG: gettext_noop("The reply grew too long, so it was cut off. Try asking for less at once."),
    INTERRUPTED: gettext_noop("The desk was interrupted during this reply. Try again."),
    NO_POOL: gettext_noop("No assistant is set up for you yet. Ask your admin to give your team a pool."),
    BLOCKED: gettext_noop("The assistant is switched off because it failed a privacy check. Tell your admin."),
    INTERNAL: gettext_noop("The desk ran into an error. Try again; if it lasts, tell your admin."),
    # These three accompany a completed reply.
    INCOMPLETE: gettext_noop("The assistant stopped before it had finished. Ask it to continue."),
    UNHANDLED: gettext_noop("The assistant also sent something that the desk cannot handle: %(detail)s."),
    EMPTY: gettext_noop("The assistant finished without writing anything. Try again."),
}

POOL_FULL = "pool_full"
PAUSED = "paused"
FOLLOW_UP = "follow_up"
WAKING = "waking"

WAITS: dict[str, str] = {
    POOL_FULL: gettext_noop("Waiting for a free slot"),
    PAUSED: gettext_noop("An admin has paused the assistant"),
    FOLLOW_UP: gettext_noop("Waiting for the previous reply"),
    WAKING: gettext_noop("Waking the assistant"),
    Fault.NOT_READY: gettext_noop("Waking the assistant"),
    Fault.UNREACHABLE: gettext_noop("Trying to reach the assistant"),
    Fault.DEPLOYING: gettext_noop("The assistant is being updated"),
    Fault.UNAVAILABLE: gettext_noop("The assistant is restarting"),
    Fault.THROTTLED: gettext_noop("The assistant's model is busy"),
}
NO_ROOM = gettext_noop("Waiting for room in Azure")


def describe_problem(code: str, detail: str = "") -> str:
    return _(PROBLEMS[code]) % {"detail": detail}


def catalog() -> dict[str, dict[str, str]]:
    """In the current language. Frames go to all of a member's tabs in English, so a page words them by their codes."""
    waits = {code: describe_wait(code) for code in (*WAITS, Fault.SESSION_QUOTA, Fault.REGION_FULL, Fault.SUBNET_FULL)}
    return {"problems": {code: describe_problem(code, "{detail}") for code in PROBLEMS}, "waits": waits}


def describe_wait(reason: str) -> str:
    return _(WAITS.get(reason, NO_ROOM))

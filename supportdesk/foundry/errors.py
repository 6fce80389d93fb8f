"""Foundry's many ways to fail, sorted by what we should do about them."""

import re
from enum import StrEnum
from typing import Any


class Fault(StrEnum):
    # As a refusal, these mean that the turn did not start. `may_retry` tells that from one in mid-stream.
    UNREACHABLE = "unreachable"
    NOT_READY = "session_not_ready"
    DEPLOYING = "deploying"
    UNAVAILABLE = "assistant_unavailable"
    SESSION_QUOTA = "session_quota"
    REGION_FULL = "region_full"
    SUBNET_FULL = "subnet_full"
    THROTTLED = "model_throttled"
    # On a continued chain, these mean that the chain is gone.
    NOT_FOUND = "assistant_not_found"
    SESSION_NOT_ACCESSIBLE = "session_not_accessible"
    HISTORY_NOT_READY = "history_not_ready"
    # The rest end the turn.
    CREDENTIAL = "credential"
    UNAUTHORIZED = "unauthorized"
    DELEGATION = "delegation_forbidden"
    FORBIDDEN = "forbidden"
    PREVIEW_REQUIRED = "preview_required"
    FILTERED = "content_filter"
    TOO_LARGE = "too_large_for_model"
    REJECTED = "rejected"
    SESSION_FAILED = "session_failed"
    STORAGE = "storage_error"
    AGENT_ERROR = "assistant_error"
    CUT = "connection_lost"
    NO_FIRST_EVENT = "no_answer"
    STALLED = "stalled"
    TOO_SLOW = "too_slow"
    REPLY_TOO_LONG = "reply_too_long"


CHAIN_FAULTS = {Fault.NOT_FOUND, Fault.SESSION_NOT_ACCESSIBLE, Fault.HISTORY_NOT_READY}

BY_CODE = {
    "session_quota_exceeded": Fault.SESSION_QUOTA,
    "regional_session_quota_exceeded": Fault.REGION_FULL,
    "subnet_exhausted": Fault.SUBNET_FULL,
    "rate_limit_exceeded": Fault.THROTTLED,
    "session_not_accessible": Fault.SESSION_NOT_ACCESSIBLE,
    "history_not_ready": Fault.HISTORY_NOT_READY,
    "preview_feature_required": Fault.PREVIEW_REQUIRED,
    "content_filter": Fault.FILTERED,
    "context_length_exceeded": Fault.TOO_LARGE,
    "session_creation_failed": Fault.SESSION_FAILED,
    "storage_error": Fault.STORAGE,
}
BY_STATUS_AND_CODE = {(400, "bad_request"): Fault.DEPLOYING, (403, "forbidden"): Fault.DELEGATION}
BY_STATUS = {
    401: Fault.UNAUTHORIZED,
    403: Fault.FORBIDDEN,
    404: Fault.NOT_FOUND,
    413: Fault.TOO_LARGE,
    424: Fault.NOT_READY,
    429: Fault.THROTTLED,
    503: Fault.UNAVAILABLE,
}


class FoundryError(Exception):
    """Holds no message from upstream, because those can quote the question."""

    def __init__(self, fault: Fault, *, status: int = 0, code: str = "", retry_after: float = 0) -> None:
        super().__init__(fault)
        self.fault = fault
        self.status = status
        self.code = code
        self.retry_after = retry_after

    @property
    def may_retry(self) -> bool:
        """Whether the turn certainly did not start, and a later try could succeed."""
        if self.fault is Fault.SESSION_FAILED:
            return False
        return self.status in (424, 429, 503) or self.fault in (Fault.UNREACHABLE, Fault.DEPLOYING)

    @property
    def answer(self) -> str:
        """What Foundry said, for an admin."""
        return f"{self.status or ''} {self.code}".strip() or self.fault.value


def label(value: Any) -> str:
    """A code or id from upstream, made safe to store and log."""
    return re.sub(r"[^\w.:-]", "", value, flags=re.ASCII)[:128] if isinstance(value, str) else ""


def _code_of(error: Any) -> str:
    return label(error.get("code")) if isinstance(error, dict) else ""


def from_refusal(status: int, error: Any, retry_after: float = 0) -> FoundryError:
    """An HTTP error, with the inner object of its envelope."""
    code = _code_of(error)
    otherwise = Fault.REJECTED if 400 <= status < 500 else Fault.AGENT_ERROR
    fault = BY_CODE.get(code) or BY_STATUS_AND_CODE.get((status, code)) or BY_STATUS.get(status, otherwise)
    return FoundryError(fault, status=status, code=code, retry_after=retry_after)


def from_event(error: Any) -> FoundryError:
    """A failure that arrived inside a stream, after HTTP 200."""
    code = _code_of(error)
    return FoundryError(BY_CODE.get(code, Fault.AGENT_ERROR), code=code)

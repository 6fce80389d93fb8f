"""Foundry's error envelope."""

from typing import Any


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, *, session_id: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.session_id = session_id

    @property
    def body(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"code": self.code, "message": str(self), "type": kind, "param": None}}


def not_found(what: str) -> Refusal:
    """One answer for what is missing and what is someone else's."""
    return Refusal(404, "not_found", f"The {what} was not found.")


def invalid(message: str) -> Refusal:
    return Refusal(400, "invalid_parameters", message)

import logging
import traceback
from typing import Any

from pythonjsonlogger.json import JsonFormatter


class TextFreeFormatter(JsonFormatter):
    """One JSON object a line, without the parts of a record that can quote a message or a secret."""

    def __init__(self) -> None:
        super().__init__("%(levelname)s %(name)s %(message)s", timestamp=True)

    def formatException(self, ei: Any) -> str:
        # An exception's own message can quote the row or the request that caused it.
        return "".join(traceback.format_tb(ei[2])) + f"{ei[0].__module__}.{ei[0].__qualname__}"

    def add_fields(self, log_data: dict[str, Any], record: logging.LogRecord, message_dict: dict[str, Any]) -> None:
        super().add_fields(log_data, record, message_dict)
        if request := log_data.pop("request", None):
            log_data["message"] = "request failed"
            log_data["route"] = getattr(getattr(request, "resolver_match", None), "route", None)
        elif record.exc_info and not record.name.startswith("supportdesk"):
            log_data["message"] = "unexpected error"

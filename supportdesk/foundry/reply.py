"""Builds a reply from the raw events of a Responses stream. The SDK's typed events cost more CPU than all else."""

from dataclasses import dataclass, field
from typing import Any

from supportdesk.foundry.errors import Fault, FoundryError, from_event, label

Json = dict[str, Any]

MAX_REPLY_CHARACTERS = 200_000
BETWEEN_ITEMS = "\n\n"
# Work that the agent did by itself on the way to its answer.
BACKSTAGE_ITEMS = {
    "a2a_preview_call",
    "azure_ai_search_call",
    "azure_function_call",
    "bing_custom_search_preview_call",
    "bing_grounding_call",
    "code_interpreter_call",
    "compaction",
    "fabric_dataagent_preview_call",
    "file_search_call",
    "mcp_call",
    "mcp_list_tools",
    "memory_search_call",
    "openapi_call",
    "reasoning",
    "sharepoint_grounding_preview_call",
    "web_search_call",
    "workflow_action",
}


def text_of(output: list[Json]) -> str:
    messages = (item for item in output if item.get("type") == "message")
    texts = ("".join(p.get("text") or p.get("refusal") or "" for p in item.get("content") or ()) for item in messages)
    return BETWEEN_ITEMS.join(filter(None, texts))


def unhandled_in(output: list[Json]) -> list[str]:
    """The kinds of item that ask something of the caller, or that we cannot show."""
    results = [item for item in output if item.get("type", "").endswith("_output")]
    answered = {item["call_id"] for item in results if item.get("call_id")}
    kinds = (item.get("type", "") for item in output if item not in results and item.get("call_id") not in answered)
    return list(dict.fromkeys(label(kind) for kind in kinds if kind != "message" and kind not in BACKSTAGE_ITEMS))


@dataclass(slots=True)
class Reply:
    response_id: str = ""
    request_id: str = ""
    events: int = 0
    deltas: int = 0
    finished: bool = False
    incomplete: str = ""  # why the model stopped early
    unhandled: list[str] = field(default_factory=list)
    output: list[Json] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    pieces: list[str] = field(default_factory=list)  # only appended to, or replaced by a new list
    _length: int = 0
    _item: object = None  # the output index that the last text came from

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def feed(self, event: Json) -> None:
        """Take in one event. Raises FoundryError if it says that the turn failed."""
        self.events += 1
        kind = event.get("type")
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            self.deltas += 1
            self._append(event["delta"], event.get("output_index", 0))
        elif kind == "response.output_item.done":
            if event.get("output_index", 0) != self._item:  # a message that came with no deltas
                self._append(text_of([event["item"]]), event.get("output_index", 0))
        elif kind in ("response.created", "response.in_progress"):
            self.response_id = label(event["response"]["id"])
            if self.pieces:  # the agent resumed from a snapshot, which replaces what it had sent
                output = event["response"].get("output") or []
                self._replace(text_of(output))
                self._item = len(output) - 1
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            self._finish(event["response"])
        elif kind == "error" or event.get("error"):
            raise from_event(event.get("error") or event)

    def _append(self, text: str, item: object) -> None:
        if not text:
            return
        if item != self._item and self.pieces:
            text = BETWEEN_ITEMS + text
        self._item = item
        room = MAX_REPLY_CHARACTERS - self._length
        self.pieces.append(text[:room])
        self._length += len(text)
        if len(text) > room:
            raise FoundryError(Fault.REPLY_TOO_LONG)

    def _replace(self, text: str) -> None:
        self.pieces, self._length = [], 0
        self._append(text, self._item)

    def _finish(self, response: Json) -> None:
        self.response_id = label(response.get("id")) or self.response_id
        usage = response.get("usage") or {}
        self.input_tokens = int(usage.get("input_tokens") or 0)
        self.output_tokens = int(usage.get("output_tokens") or 0)
        self.output = response.get("output") or []
        whole = text_of(self.output)
        if whole and (response.get("status") == "completed" or len(whole) > self._length):
            self._replace(whole)
        if response.get("status") == "incomplete":
            self.incomplete = label((response.get("incomplete_details") or {}).get("reason")) or "unknown"
            if self.incomplete == "content_filter":
                raise FoundryError(Fault.FILTERED, code=self.incomplete)
        elif response.get("status") != "completed":
            raise from_event(response.get("error"))
        self.unhandled = unhandled_in(self.output)
        self.finished = True

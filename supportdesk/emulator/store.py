"""Foundry's response storage, as the server SDK sees it: partitioned by user, and strict about unknown ids."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from azure.ai.agentserver.responses import FoundryBadRequestError, FoundryResourceNotFoundError, PlatformContext

from . import files
from .callers import user_of_call
from .errors import not_found
from .switches import Switches

if TYPE_CHECKING:
    from azure.ai.agentserver.responses.models import OutputItem, ResponseObject


class ResponseStore:
    """Each write runs on the event loop without a pause, so none can interleave with a delete."""

    def __init__(self, folder: Path, switches: Switches) -> None:
        self._folder = folder
        self._switches = switches

    def find(self, user_id: str, response_id: str) -> dict[str, Any] | None:
        """For the gateway, which routes by a response's session."""
        record = files.read(self._path(user_id, "responses", response_id))
        return record["response"] if record else None

    async def create_response(
        self,
        response: ResponseObject,
        input_items: Iterable[OutputItem] | None,
        history_item_ids: Iterable[str] | None,
        *,
        context: PlatformContext | None = None,
    ) -> None:
        inputs = list(input_items or ())
        record = {"history": list(history_item_ids or ()), "inputs": _ids(inputs), "outputs": []}
        self._save(_user(context), record, response, inputs)

    async def update_response(self, response: ResponseObject, *, context: PlatformContext | None = None) -> None:
        await asyncio.sleep(self._switches.storage_delay)
        user_id = _user(context)
        # A response deleted meanwhile stays deleted. After an error the SDK would keep its text in memory.
        if record := files.read(self._path(user_id, "responses", response["id"])):
            self._save(user_id, record, response, [])

    async def get_response(self, response_id: str, *, context: PlatformContext | None = None) -> ResponseObject:
        return cast("ResponseObject", self._record(_user(context), response_id)["response"])

    async def delete_response(self, response_id: str, *, context: PlatformContext | None = None) -> None:
        user_id = _user(context)
        record = self._record(user_id, response_id)
        for item_id in record["inputs"] + record["outputs"]:
            files.remove(self._path(user_id, "items", item_id))
        files.remove(self._path(user_id, "responses", response_id))

    async def get_input_items(
        self,
        response_id: str,
        limit: int = 20,
        ascending: bool = False,
        after: str | None = None,
        before: str | None = None,
        *,
        context: PlatformContext | None = None,
    ) -> list[OutputItem]:
        record = self._record(_user(context), response_id)
        ids = (record["history"] + record["inputs"])[:: 1 if ascending else -1]
        start = ids.index(after) + 1 if after in ids else 0
        end = ids.index(before) if before in ids else len(ids)
        return [item for item in await self.get_items(ids[start:end], context=context) if item][:limit]

    async def get_items(
        self, item_ids: Iterable[str], *, context: PlatformContext | None = None
    ) -> list[OutputItem | None]:
        user_id = _user(context)
        return await asyncio.to_thread(lambda: [files.read(self._path(user_id, "items", one)) for one in item_ids])

    async def get_history_item_ids(
        self,
        previous_response_id: str | None,
        conversation_id: str | None,
        limit: int,
        *,
        context: PlatformContext | None = None,
    ) -> list[str]:
        if previous_response_id is None:
            return []
        record = self._record(_user(context), previous_response_id)
        ids: list[str] = record["history"] + record["inputs"] + record["outputs"]
        return ids[-limit:] if limit > 0 else ids

    def _path(self, user_id: str, kind: str, identifier: str) -> Path:
        return self._folder / files.name_for(user_id) / kind / f"{files.name_for(identifier)}.json"

    def _record(self, user_id: str, response_id: str) -> dict[str, Any]:
        record: dict[str, Any] | None = files.read(self._path(user_id, "responses", response_id))
        if record is None:
            refusal = not_found("response")
            raise FoundryResourceNotFoundError(str(refusal), response_body=refusal.body)
        return record

    def _save(self, user_id: str, record: dict[str, Any], response: ResponseObject, inputs: list[OutputItem]) -> None:
        outputs = response.get("output") or []
        for item_id in set(record["outputs"]) - set(_ids(outputs)):
            files.remove(self._path(user_id, "items", item_id))
        # The record goes first, so that a crash leaves no item that a delete would not find.
        record = {**record, "response": response, "outputs": _ids(outputs)}
        files.write(self._path(user_id, "responses", response["id"]), record)
        items = [*inputs, *outputs]
        for item_id, item in zip(_ids(items), items, strict=True):
            files.write(self._path(user_id, "items", item_id), item)


def _user(context: PlatformContext | None) -> str:
    """As in Foundry, storage learns the user from the call id alone."""
    if not (context and context.call_id and (user_id := user_of_call(context.call_id))):
        raise FoundryBadRequestError("Storage needs the call id of a request.")
    return user_id


def _ids(items: Iterable[OutputItem]) -> list[str]:
    return [cast(dict[str, Any], item)["id"] for item in items]

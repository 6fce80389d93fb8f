from dataclasses import asdict

from ninja import Router, Status
from pydantic import BaseModel

from supportdesk.api import schemas
from supportdesk.api.auth import MemberRequest
from supportdesk.chat import prompts
from supportdesk.chat.state import Json

router = Router(tags=["actions"])


class OwnAction(BaseModel):
    name: str
    text: str
    is_rewrite: bool = False


@router.get("/actions", response=schemas.Actions)
def list_actions(request: MemberRequest) -> Json:
    """To run one, give its `id` as a question's `action`."""
    return {"results": [asdict(prompt) for prompt in prompts.for_member(request.auth)]}


@router.post("/actions", response={201: schemas.Action})
def add_action(request: MemberRequest, action: OwnAction) -> Status[Json]:
    return Status(201, asdict(prompts.save(request.auth.tenant_id, request.auth, None, **action.model_dump())))


@router.put("/actions/{id}", response=schemas.Action)
def change_action(request: MemberRequest, id: str, action: OwnAction) -> Json:
    """Only the member's own."""
    return asdict(prompts.save(request.auth.tenant_id, request.auth, id, **action.model_dump()))


@router.delete("/actions/{id}", response={204: None})
def remove_action(request: MemberRequest, id: str) -> Status[None]:
    prompts.remove(request.auth.tenant_id, request.auth, id)
    return Status(204, None)

"""A few made-up help passages, which go with every question of a demo tenant."""

import html
import re

from channels.db import database_sync_to_async

from supportdesk.chat.state import TurnState
from tenants.models import Tenant

PASSAGES = {
    "acme": {
        "Refunds": "A refund reaches the original card within 5 working days of the return arriving at our warehouse.",
        "Returns": "Customers can return unused gear within 60 days. Return labels are free.",
        "Late deliveries": "If a parcel is more than 3 working days late, send a replacement by express at no cost.",
    },
    "globex": {
        "Refunds": "We refund by crediting the next bill. A refund to a bank account takes up to 14 days.",
        "Cancelling": "Customers can cancel with 30 days' notice. The router must come back within 21 days.",
    },
}


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}


async def brief(turn: TurnState) -> str:
    tenant = await database_sync_to_async(Tenant.objects.get)(pk=turn.tenant_id)
    passages = PASSAGES.get(tenant.slug, {}).items()
    fitting = [(title, text) for title, text in passages if _words(turn.text) & _words(f"{title} {text}")]
    return "\n".join(
        f'<passage number="{number}" title="{html.escape(title)}">{html.escape(text)}</passage>'
        for number, (title, text) in enumerate(fitting, 1)
    )

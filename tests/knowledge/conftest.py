import asyncio

import pytest

from supportdesk.chat.database import TurnDatabase
from supportdesk.knowledge.articles import draft, write_article
from supportdesk.knowledge.briefing import librarian


@pytest.fixture
def write(cast):
    return lambda title, body, tenant=cast.acme, **more: write_article(tenant.pk, draft(title, body), **more)


@pytest.fixture
def brief(cast):
    """Asks as a turn does. `brief.trips` counts the last call's trips to the database."""
    database = TurnDatabase()

    async def run(work):
        ask.trips += 1
        return await database.run(work)

    def ask(question, *earlier, reuse=None, tenant=cast.acme):
        ask.trips = 0
        return asyncio.run(librarian.brief(tenant.pk, question, earlier, reuse=reuse, run=run))

    yield ask
    asyncio.run(database.close())

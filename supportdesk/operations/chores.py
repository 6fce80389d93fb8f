"""What every server does in the background, and how many seconds apart."""

from functools import partial

from supportdesk.chat.engine import Engine
from supportdesk.knowledge.briefing import librarian
from supportdesk.operations import erasure, purge
from supportdesk.operations.background import every, in_child_process, on_a_thread
from supportdesk.operations.janitor import tend_sessions
from supportdesk.operations.leftovers import clear_leftovers
from supportdesk.pools.reports.rollup import roll_up
from tenants.sessions import clear_expired

WITH_FOUNDRY = {clear_leftovers: 5, tend_sessions: 15}
ON_A_THREAD = {
    roll_up: 30,
    purge.advance_purges: 60,
    erasure.enforce_retention: 300,
    erasure.empty_write_ahead_log: 300,
    clear_expired: 3600,
}


def schedule(engine: Engine) -> None:
    engine.spawn(librarian.warm(in_child_process))
    for call, seconds in WITH_FOUNDRY.items():
        engine.spawn(every(seconds, partial(call, engine.foundry)))
    for work, seconds in ON_A_THREAD.items():
        engine.spawn(every(seconds, partial(on_a_thread, work)))

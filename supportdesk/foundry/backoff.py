import random
import time

from supportdesk.foundry.errors import FoundryError

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8.0


class Backoff:
    """Paces the tries of one turn that has not started."""

    def __init__(self, patience: float) -> None:
        self._give_up_at = time.monotonic() + patience
        self.tries = 0

    def pause_after(self, error: FoundryError) -> float | None:
        """Seconds to wait before the next try, or None to give up."""
        left = self._give_up_at - time.monotonic()
        if not error.may_retry or left <= error.retry_after:
            return None
        jitter = random.uniform(0.5, 1) * min(LONGEST_PAUSE, FIRST_PAUSE * 2.0**self.tries)
        self.tries += 1
        return min(left, error.retry_after + jitter)

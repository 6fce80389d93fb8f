import asyncio


class Ticker:
    """One beat for all streams, so that the loop wakes once for them all. It is silent while nobody waits."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._waiters: list[asyncio.Future[None]] = []

    def next(self) -> asyncio.Future[None]:
        loop = asyncio.get_running_loop()
        if not self._waiters:
            loop.call_later(self._seconds, self._beat)
        self._waiters.append(waiter := loop.create_future())
        return waiter

    def _beat(self) -> None:
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

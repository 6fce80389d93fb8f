import heapq
from collections import deque

from supportdesk.pools.policy import Member, Waiter


class Line:
    """Turns that wait for the same slots. It finds the first of `policy.in_fair_order` without sorting them all."""

    def __init__(self) -> None:
        self._turns: dict[Member, deque[Waiter]] = {}
        self._members: list[tuple[float, int, Member]] = []

    def __bool__(self) -> bool:
        return bool(self._turns)

    def join(self, waiter: Waiter) -> None:
        if turns := self._turns.get(waiter.member):
            turns.append(waiter)
        else:
            self._turns[waiter.member] = deque([waiter])
            heapq.heappush(self._members, (waiter.member.served_at, waiter.turn, waiter.member))

    def serve_first(self, now: float) -> Waiter:
        member = heapq.heappop(self._members)[-1]
        turns = self._turns[member]
        first = turns.popleft()
        if turns:
            heapq.heappush(self._members, (now, turns[0].turn, member))
        else:
            del self._turns[member]
        return first

    def take_all(self) -> list[Waiter]:
        waiters = [waiter for turns in self._turns.values() for waiter in turns]
        self._turns, self._members = {}, []
        return sorted(waiters, key=lambda waiter: waiter.turn)

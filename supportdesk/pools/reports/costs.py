"""Estimates, at the prices that the operator has set on the assistant."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from supportdesk.pools.models import Assistant
from supportdesk.pools.reports.awake import HOUR_MS
from supportdesk.pools.reports.tally import Tally


@dataclass(frozen=True, slots=True)
class Cost:
    sessions: Decimal
    unpooled_sessions: Decimal
    tokens: Decimal

    @classmethod
    def of(cls, tally: Tally, prices: Assistant) -> Self:
        counts = tally.counts
        tokens = counts["input_tokens"] * prices.input_token_price + counts["output_tokens"] * prices.output_token_price
        return cls(
            sessions=counts["session_ms"] * prices.session_hour_price / HOUR_MS,
            unpooled_sessions=counts["unpooled_ms"] * prices.session_hour_price / HOUR_MS,
            tokens=tokens / 1_000_000,
        )

    @property
    def total(self) -> Decimal:
        return self.sessions + self.tokens

    @property
    def unpooled_total(self) -> Decimal:
        return self.unpooled_sessions + self.tokens

    @property
    def saved(self) -> Decimal:
        return self.unpooled_sessions - self.sessions

"""Figures as a person reads them."""

from decimal import Decimal

from django.utils.formats import number_format

NOTHING = "\N{EN DASH}"


def number(value: float | Decimal | None, places: int = 0) -> str:
    if value is None:
        return NOTHING
    return number_format(Decimal(f"{value:z.{places}f}"), places, force_grouping=True)


def seconds(value: float | None) -> str:
    return NOTHING if value is None else f"{number(value, 2 if 0 < value < 1 else 1)} s"


def money(amount: Decimal, currency: str) -> str:
    return f"{number(amount, 2)} {currency}"

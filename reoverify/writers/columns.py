"""Counts and lists, fitted to a terminal."""

from collections.abc import Iterable
from decimal import Decimal

from .captions import packed

WIDTH = 100
_MOST_LINES = 12
_LONGEST_COUNT = 10**21


def amount(count: int) -> str:
    return f"{count:,}" if count < _LONGEST_COUNT else f"about {Decimal(count):.2e}".replace("e+", "e")


def counted(count: int, noun: str) -> str:
    return f"{amount(count)} {noun}{'' if count == 1 else 's'}"


def filled(items: Iterable[str], width: int) -> list[str]:
    return packed(items, width, _MOST_LINES).split("\n")

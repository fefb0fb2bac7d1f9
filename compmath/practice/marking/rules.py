"""The arithmetic of a mark: the scale and the penalty for lateness. It is exact."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple


def rounded(value: Fraction, decimals: int) -> Decimal:
    """With halves rounded up."""
    return Decimal(math.floor(value * 10**decimals + Fraction(1, 2))).scaleb(-decimals)


def shortest(value: Fraction | Decimal) -> Decimal:
    """With no trailing zeros, and at most four decimals."""
    return Decimal(f"{rounded(Fraction(value), 4).normalize():f}")


@dataclass(frozen=True)
class Scale:
    low: Fraction = Fraction(0)
    high: Fraction = Fraction(100)
    decimals: int = 0
    bend: tuple[Fraction, Fraction] | None = None
    """The share of the points that earns the pass mark, and that mark."""

    def mark(self, share: Fraction) -> Decimal:
        """Linear on each side of the pass mark. Only full points get the top mark."""
        at, mark = self.bend or (Fraction(0), self.low)
        if share < at:
            value = self.low + (mark - self.low) * share / at
        else:
            value = mark + (self.high - mark) * (share - at) / (1 - at)
        if share < 1:
            value = max(min(value, self.high - Fraction(1, 10**self.decimals)), self.low)
        return rounded(value, self.decimals)


class Timing(NamedTuple):
    """What a platform tells of when work came in."""

    is_late: bool | None = None
    by: timedelta | None = None
    at: datetime | None = None


@dataclass(frozen=True)
class Late:
    penalty: Fraction
    per_day: Fraction
    due: datetime | None = None
    days: dict[str, int] = field(default_factory=dict)
    """Days begun by student, as the instructor gives them."""

    def days_late(self, timing: Timing) -> int | None:
        """The days begun, or None if they matter and are not known."""
        by = timing.by
        if self.due and timing.at:
            # A time with no zone is the other's clock; a due time with none is this machine's.
            due = self.due.astimezone() if timing.at.tzinfo else self.due.replace(tzinfo=None)
            by = timing.at - due
        if by is not None:
            return max(math.ceil(by / timedelta(days=1)), 0)
        return (
            None
            if timing.is_late is None or (timing.is_late and self.per_day)
            else int(timing.is_late)
        )

    def lost(self, days: int) -> Fraction:
        """The share of the earned points that is taken away."""
        return min(self.penalty + self.per_day * days, Fraction(1)) if days else Fraction(0)

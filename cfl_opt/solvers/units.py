"""Costs as 64-bit integers."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from .._support.arrays import Ints
from ..core.problem import Problem

MAX_STEPS = 2**56  # of price, in the dearest cover that matters: sums of prices then fit 64 bits


@dataclass(frozen=True)
class Units:
    """Costs count multiples of `unit`, and prices multiples of `unit / scale`.

    The unit is the problem's grid, unless `top` is over 2⁵⁶ times that. Then costs are rounded
    down, so that bounds still hold. An optimum costs at most `top`, and dearer costs are capped
    just above it, so that a prohibitive one blurs no other.
    """

    unit: Fraction
    scale: int
    top: Fraction
    is_rounded: bool
    is_coarse: bool  # whether a lower `top` would give finer units

    @classmethod
    def of(cls, problem: Problem, known_cost: Fraction | None) -> Units:
        tokens, grid = problem.corpus.token_count, problem.grid
        if (top := known_cost) is None:
            strings, pointers = problem.effective_costs.dearest
            top = strings + problem.lam * pointers
        steps = math.ceil(top / grid) + 1
        unit = grid if steps <= MAX_STEPS else _power_of_two_above(top / (MAX_STEPS - 2))
        # Rounding a price loses under one step a token, which must add up to well under a unit.
        wanted = max(8 * tokens, 2**10)
        scale = 1 << max(1, min(wanted, MAX_STEPS // steps)).bit_length() - 1
        return cls(unit, scale, top, unit != grid, 2 * scale <= wanted)

    @property
    def cap(self) -> int:
        return self.top // self.unit + 1

    @property
    def step(self) -> Fraction:
        return self.unit / self.scale

    def could_be_finer(self, cost: Fraction) -> bool:
        """Whether it pays to count again, now that a cover of this cost is known."""
        return self.is_coarse and 0 < 16 * cost < self.top

    def count(self, costs: Iterable[Fraction | int], factor: Fraction | int = 1) -> Ints:
        """Each cost × `factor`, in whole units."""
        (above, below), cap = (factor / self.unit).as_integer_ratio(), self.cap
        units = [min(c.numerator * above // (c.denominator * below), cap) for c in costs]
        return np.array(units, dtype=np.int64)


def _power_of_two_above(value: Fraction) -> Fraction:
    return Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() + 1)

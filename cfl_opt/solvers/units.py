"""Costs as 64-bit integers, and the table of them that a `Model` holds."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from .._support.arrays import Ints, ranges
from .._support.trie import tokens_to_end
from ..core.costs import AffineCosts, TableCosts
from ..core.problem import Problem
from ..kernels.model import ESCAPE, KINDS, PLAIN, WITH_STRING
from .arrangement import Arrangement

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

    @cached_property
    def cap(self) -> int:
        return self.top // self.unit + 1

    @cached_property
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


def cost_table(problem: Problem, text: Arrangement, units: Units) -> tuple[Ints, Ints]:
    """`Model.cost_offset` and `Model.cost`."""
    weights = np.array(sorted(set(text.weights.tolist())))
    by_weight = weights.searchsorted(text.weights)

    def weighted(cost: Fraction | int) -> Ints:
        return units.count(weights.tolist(), problem.lam * cost)

    # Each offset has `rows` rows, one for each length, with a pointer's cost and its string's.
    if isinstance(costs := problem.costs, AffineCosts):
        rows = np.zeros(len(weights), dtype=np.int64)
        np.maximum.at(rows, by_weight, np.minimum(text.lengths, problem.longest))
        by_length = units.count(costs.string_cost((0,) * n) for n in range(problem.longest + 1))
        pointer = np.repeat(weighted(costs.per_pointer), rows)
        string = by_length[ranges(np.ones_like(rows), rows)]
        row_weight = np.repeat(np.arange(len(weights)), rows)
        starts = (KINDS * (np.cumsum(rows) - rows)).astype(np.uint32)
        cost_offset = np.repeat(starts[by_weight], text.lengths)
    else:
        rows = np.minimum(tokens_to_end(text.lengths), problem.longest)
        row_weight = np.repeat(np.repeat(by_weight, text.lengths), rows)
        pointer, string = _custom(problem, costs, text, units, weights, row_weight)
        cost_offset = (KINDS * (np.cumsum(rows) - rows)).astype(np.uint32)

    table = np.zeros((1 + len(pointer), KINDS), dtype=np.int64)  # no pointer has length 0
    table[1:, PLAIN], table[1:, WITH_STRING] = pointer, pointer + string
    if problem.escape is not None:
        table[1:, ESCAPE] = weighted(problem.escape)[row_weight]
    return cost_offset, table.ravel()


def _custom(
    problem: Problem,
    costs: TableCosts,
    text: Arrangement,
    units: Units,
    weights: Ints,
    row_weight: Ints,
) -> tuple[Ints, Ints]:
    """The cost of each pointer and of its string. Each distinct one is worked out once."""
    reach = np.minimum(tokens_to_end(problem.corpus.lengths), problem.longest)
    source = text.source()
    entries = ranges((np.cumsum(reach) - reach)[source], reach[source])
    (string_values, string_codes), (values, codes) = costs.coded
    pairs, by_pair = np.unique(row_weight * len(values) + codes[entries], return_inverse=True)
    factors, which = weights[pairs // len(values)].tolist(), (pairs % len(values)).tolist()
    distinct = (values[i] * n if n > 1 else values[i] for n, i in zip(factors, which, strict=True))
    pointer = units.count(distinct, problem.lam)[by_pair]
    return pointer, units.count(string_values)[string_codes[entries]]

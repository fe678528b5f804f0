"""The pointers' costs in whole units, as the table of tariffs that a `Model` holds."""

from fractions import Fraction

import numpy as np

from .._support.arrays import Ints, ranges
from .._support.trie import tokens_to_end
from ..core.costs import AffineCosts, TableCosts
from ..core.problem import Problem
from ..kernels.model import ALONE, ESCAPE, FORMS, PLAIN
from .arrangement import Arrangement
from .units import Units


def tariffs(problem: Problem, text: Arrangement, units: Units) -> tuple[Ints, Ints]:
    """`Model.tariff` and `Model.cost`."""
    weights, by_weight = np.unique(text.weights, return_inverse=True)

    def weighted(cost: Fraction | int) -> Ints:
        return units.count(weights.tolist(), problem.lam * cost)

    # A tariff has `rows` rows, one for each length. Each row has a pointer's cost and its string's.
    if isinstance(costs := problem.costs, AffineCosts):
        rows = np.zeros(len(weights), dtype=np.int64)
        np.maximum.at(rows, by_weight, np.minimum(text.lengths, problem.longest))
        by_length = units.count(costs.string_cost((0,) * n) for n in range(problem.longest + 1))
        pointer = np.repeat(weighted(costs.per_pointer), rows)
        string = by_length[ranges(np.ones_like(rows), rows)]
        row_weight = np.repeat(np.arange(len(weights)), rows)
        starts = (FORMS * (np.cumsum(rows) - rows)).astype(np.uint32)
        tariff = np.repeat(starts[by_weight], text.lengths)
    else:
        rows = np.minimum(tokens_to_end(text.lengths), problem.longest)
        row_weight = np.repeat(np.repeat(by_weight, text.lengths), rows)
        pointer, string = _custom(problem, costs, text, units, weights, row_weight)
        tariff = (FORMS * (np.cumsum(rows) - rows)).astype(np.uint32)

    table = np.zeros((1 + len(pointer), FORMS), dtype=np.int64)  # no pointer has length 0
    table[1:, PLAIN], table[1:, ALONE] = pointer, pointer + string
    if problem.escape is not None:
        table[1:, ESCAPE] = weighted(problem.escape)[row_weight]
    return tariff, table.ravel()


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
    values, codes = costs.coded_pointers
    pairs, by_pair = np.unique(row_weight * len(values) + codes[entries], return_inverse=True)
    factors, which = weights[pairs // len(values)].tolist(), (pairs % len(values)).tolist()
    distinct = (values[i] * n if n > 1 else values[i] for n, i in zip(factors, which, strict=True))
    pointer = units.count(distinct, problem.lam)[by_pair]
    values, codes = costs.coded_strings(problem.corpus)
    return pointer, units.count(values)[codes[entries]]

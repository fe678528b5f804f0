"""From a problem to the arrays that kernels work on, and from their answers back."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import psutil

from .._support.arrays import Bools, Ints
from .._support.trie import tokens_to_end
from ..costs import AffineCosts, TableCosts
from ..cover import Cover, Spans, first_cover, tiling
from ..errors import InputError
from ..kernels.encode import cheapest_cover, costs_given, score
from ..kernels.index import BLOCKED, ONCE, Index, Model, build_index
from ..problem import Problem
from ..tokenizer import String

BYTES_PER_POINTER = 32
BYTES_PER_TOKEN = 100
PLAIN_COST = 2**12
MAX_COST = 2**30  # a pointer and its string together stay well under BLOCKED


class Encoding(NamedTuple):
    """A cover of the model, its cost, and which repeated strings it uses."""

    cost: int
    used: Bools
    spans: Spans


@dataclass(frozen=True, eq=False)
class Folded:
    """A problem as a `Model`, with its documents sorted so that their order cannot matter.

    Costs count multiples of `unit`. That is the problem's grid, unless the grid is too fine for
    machine integers; then costs are rounded down, so that bounds still hold. No cost is above
    `ceiling`, which is more than some whole cover costs, so a prohibitive one blurs no other.
    """

    problem: Problem
    model: Model
    unit: Fraction
    ceiling: Fraction | None
    source: Ints  # for each of the model's positions, one position of the corpus that it stands for
    target: Ints  # for each position of the corpus, the model's
    copies: Ints  # for each of the model's positions, how many equal documents share it

    @property
    def is_rounded(self) -> bool:
        return self.unit != self.problem.grid

    def exact_cost(self, cost: int) -> Fraction | None:
        """What a cover really costs, if its cost in the model tells."""
        is_capped = self.ceiling is not None and cost * self.unit >= self.ceiling
        return None if self.is_rounded or is_capped else cost * self.unit

    def encode(self, chosen: Bools) -> Encoding:
        """The cheapest cover given the `chosen` repeated strings."""
        spans = Spans(*cheapest_cover(costs_given(self.model, chosen)))
        return Encoding(*score(self.model, *spans), spans)

    def unfold(self, spans: Spans) -> Spans:
        """The model's pointers as the corpus's. No two may start at one position."""
        length_at = np.zeros(len(self.source), dtype=np.int16)
        length_at[spans.positions] = spans.lengths
        length_at = length_at[self.target]
        positions = np.flatnonzero(length_at)
        return Spans(positions, length_at[positions])

    def strings_of(self, cover: Cover) -> Bools:
        """Which repeated strings a cover of the corpus uses."""
        strings = self.model.string[self.target[cover.positions], cover.lengths - 1]
        used = np.zeros(len(self.model.length), dtype=np.bool_)
        used[strings[strings != ONCE]] = True
        return used

    def tokens_of(self, string: int) -> String:
        start = self.model.starts[self.model.first[string]]
        return self.problem.corpus.string_at(self.source[start], self.model.length[string])


def fold(problem: Problem, *, merge: bool = False) -> Folded:
    """Index the corpus and scale the costs. With `merge`, equal documents are covered as one."""
    require_memory(problem)
    costs = problem.costs
    source, target, copies, room = _arrange(problem, merge and isinstance(costs, AffineCosts))
    index = build_index(problem.corpus.codes[source], room, problem.longest)
    ceiling = _ceiling(problem)
    unit = _unit(problem, int(copies.max(initial=1)), ceiling)
    if isinstance(costs, AffineCosts):
        string_cost, pointer_cost = _affine_costs(problem, costs, index, copies, unit)
    else:
        string_cost, pointer_cost = _table_costs(problem, costs, index, source, unit, ceiling)
    pointer_cost[room[:, None] <= np.arange(problem.longest)] = BLOCKED
    model = Model(*index, string_cost, pointer_cost)
    return Folded(problem, model, unit, ceiling, source, target, copies)


def require_memory(problem: Problem) -> None:
    tokens = problem.corpus.token_count
    needed = tokens * (BYTES_PER_TOKEN + BYTES_PER_POINTER * problem.longest)
    if needed > 1e8 and needed > (available := psutil.virtual_memory().available):
        raise InputError(
            f"{tokens:,} tokens at k = {problem.k} need about {needed / 1e9:.1f} GB of memory, "
            f"and {available / 1e9:.1f} GB is free: lower k or use less text"
        )


def _arrange(problem: Problem, merge: bool) -> tuple[Ints, Ints, Ints, Ints]:
    """`source`, `target` and `copies` for the sorted documents, and the room at each position."""
    corpus = problem.corpus
    codes = corpus.codes.astype(">i4")
    # Equal documents are told apart by their pointers' costs, where those can differ.
    rows = problem.costs.pointers if isinstance(problem.costs, TableCosts) else ()
    bounds = pairwise(corpus.offsets.tolist())
    keys = [(codes[low:high].tobytes(), rows[low:high]) for low, high in bounds]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
    is_kept = np.ones(len(order), dtype=np.bool_)
    if merge:
        is_kept[1:] = [keys[before] != keys[after] for before, after in pairwise(order.tolist())]
    kept = order[is_kept]
    stands_for = np.empty_like(order)
    stands_for[order] = np.cumsum(is_kept) - 1
    lengths = corpus.lengths[kept]
    offsets = np.cumsum(lengths) - lengths

    def shifted(shifts: Ints, lengths: Ints) -> Ints:
        shift: Ints = np.repeat(shifts.astype(np.int32), lengths)
        shift += np.arange(len(shift), dtype=np.int32)
        return shift

    source = shifted(corpus.offsets[kept] - offsets, lengths)
    target = shifted(offsets[stands_for] - corpus.offsets[:-1], corpus.lengths)
    copies = np.repeat(np.bincount(stands_for).astype(np.int32), lengths)
    return source, target, copies, tokens_to_end(lengths)


def _dearest(problem: Problem, copies: int = 1) -> Fraction:
    strings, pointers = problem.costs.distinct_costs(problem.longest)
    return max(strings, default=0) + problem.lam * copies * max(pointers, default=0)


def _ceiling(problem: Problem) -> Fraction | None:
    """Finding one takes a pass in exact fractions, which only far-flung custom costs repay."""
    if isinstance(problem.costs, AffineCosts) or _dearest(problem) <= problem.grid * PLAIN_COST:
        return None
    return (
        Cover.from_spans(problem.corpus, first_cover(problem) or tiling(problem.corpus, 1)).cost(
            problem
        )
        + problem.grid
    )


def _unit(problem: Problem, copies: int, ceiling: Fraction | None) -> Fraction:
    dearest = _dearest(problem, copies)
    if ceiling is not None:
        dearest = min(dearest, 2 * ceiling)
    # The second limit leaves room in 64 bits for sums of prices finer than the unit.
    limit = min(MAX_COST, 2**45 // (problem.corpus.token_count * problem.longest**2 + 1))
    if dearest <= problem.grid * limit:
        return problem.grid
    return Fraction(2) ** math.ceil(math.log2(dearest / max(limit, 1)))


def _affine_costs(
    problem: Problem, costs: AffineCosts, index: Index, copies: Ints, unit: Fraction
) -> tuple[Ints, Ints]:
    lengths = range(1, problem.longest + 1)
    by_length = np.array(
        [(costs.per_string + costs.per_token * length) // unit for length in lengths], np.int32
    )
    pointer_cost = (index.string == ONCE) * by_length
    pointer_cost += copies[:, None] * np.int32(problem.lam * costs.per_pointer // unit)
    return by_length[index.length - 1], pointer_cost


def _table_costs(
    problem: Problem,
    costs: TableCosts,
    index: Index,
    source: Ints,
    unit: Fraction,
    ceiling: Fraction | None,
) -> tuple[Ints, Ints]:
    def in_units(cost: Fraction) -> int:
        return min(cost, ceiling or cost) // unit

    string_cost = np.zeros(len(index.length), dtype=np.int32)
    pointer_cost = np.zeros(index.string.shape, dtype=np.int32)
    for start, position in enumerate(source.tolist()):
        for column, cost in enumerate(costs.pointers[position]):
            own_cost = in_units(costs.strings[problem.corpus.string_at(position, column + 1)])
            pointer_cost[start, column] = in_units(problem.lam * cost)
            if (string := index.string[start, column]) == ONCE:
                pointer_cost[start, column] += own_cost
            else:
                string_cost[string] = own_cost
    return string_cost, pointer_cost

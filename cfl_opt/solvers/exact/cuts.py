"""Cuts: rows that every cover obeys and the LP's point breaks. Their families, and the pool."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._support.arrays import Floats, Ints, ranges
from ...core.certificate import AnyCut, Cut, StringCut
from ...kernels import separation
from ...kernels.model import FRACTIONAL, Cuts, Point
from ...kernels.separation import Lists
from ..presolve import Presolved
from .relaxation import Relaxation

MAX_ENTRIES = 10_000_000  # in X; with more, there are no cuts
MAX_PROOF_ENTRIES = 100_000_000  # what the checker takes, in positions × k(k + 1)/2
MOST_WEIGHT = 3  # all cuts together may have this many times the entries of X
LEAST_VIOLATION = 0.05
CUTS_PER_ROUND, TOKENS_PER_CUT = 300, 30
IDLE_PRICE = 0.01  # of a typical price
SLACKS = 0.1, 0.45  # the most that one term of a parity cut may have is drawn from this range


class Candidates(NamedTuple):
    """What a family finds: rows, the cover rows that each is made of, and its form in a proof."""

    rows: Cuts
    positions: Lists
    describe: Callable[[int], AnyCut]


class CoverRows:
    """X, as the pointers `over` each position. Only `usable` rows are the corpus's own."""

    def __init__(self, presolved: Presolved) -> None:
        self.model, text = presolved.model, presolved.text
        self.start, lengths = presolved.starts, self.model.lengths()
        self.end, tokens = self.start + lengths, self.model.tokens
        self.over = Lists.of_sizes(lengths, ranges(self.start, lengths)).transposed(tokens)
        self.usable = np.repeat(text.copies == 1, text.lengths)
        self.source = text.source()
        self._spans = np.column_stack(presolved.spans_at(slice(None)))

    def coverage(self, pointers: Ints, w: Floats | None = None) -> Floats:
        """Xw, where only these pointers count; by default, each as 1."""
        begins, ends = (
            np.bincount(side[pointers], w, self.model.tokens + 1) for side in (self.start, self.end)
        )
        return np.cumsum(begins - ends)[:-1]

    def in_corpus(self, pointers: Ints) -> tuple[tuple[int, int], ...]:
        return tuple(map(tuple, self._spans[pointers].tolist()))


def parity_cuts(X: CoverRows, point: Point, random: np.random.Generator) -> Candidates:
    """{0, ½}-cuts (Caprara and Fischetti, 1996).

    Add up the cover rows of some positions, the links z_s − w_p ≥ 0 of some pointers and the caps
    −z_s ≥ −1 of some strings. Halve the sum and round every number up. Any choice gives a valid
    row, which is broken if the right side was odd and the point had a slack of under 1 in all.
    """

    def tolerances(count: int) -> Floats:
        """How much slack to overlook in each term. Drawing it anew finds other cuts each time."""
        return FRACTIONAL + most_slack * random.random(count, dtype=np.float32) ** 2

    w, z, most_slack = point.shares(), point.z, random.uniform(*SLACKS)
    blocks = _blocks(X, w, z, point.dual[: X.model.tokens], tolerances)
    # Find sets of blocks whose sum is odd, and even at each string that is far from 0 and 1.
    sums = separation.halved_sums(X.model, X.over, blocks, w, z)
    is_odd = (blocks.sizes - sums.caps.sizes) % 2 == 1
    equations = sums.odd_strings.among(np.minimum(z, 1 - z) > tolerances(len(z)))
    size = (blocks.sizes + equations.sizes) * random.uniform(1, 1.5, len(is_odd))
    seeds = random.permutation(np.flatnonzero(is_odd))
    sets = separation.odd_sets(equations, equations.transposed(len(z)), is_odd, size, seeds)
    positions = sets.symmetric_differences(blocks)
    rows, links, caps, _ = separation.halved_sums(X.model, X.over, positions, w, z)

    def describe(row: int) -> Cut:
        places = tuple(X.source[positions.at(row)].tolist())
        return Cut(places, X.in_corpus(links.at(row)), X.in_corpus(caps.at(row)))

    return Candidates(rows, positions, describe)


def _blocks(
    X: CoverRows, w: Floats, z: Floats, y: Floats, tolerances: Callable[[int], Floats]
) -> Lists:
    """Sets of tight positions that meet evenly each pointer whose w is far from 0 and z.

    Such pointers join the boundaries between positions into classes. A class's set holds the
    positions with exactly one boundary in it.
    """
    tokens, used = len(y), np.flatnonzero(w > FRACTIONAL)

    def up_to(boundaries: Ints) -> Ints:
        return np.bincount(boundaries, minlength=tokens + 1).cumsum()

    start, end, w = X.start[used], X.end[used], w[used]
    is_tight = X.coverage(used, w) < 1 + tolerances(tokens)
    by_price = np.flatnonzero(X.usable & is_tight & (X.coverage(used[w > 1 - FRACTIONAL]) == 0))
    # Neighbours under the same pointers are alike; the dearest makes the strongest row.
    by_price, run = by_price[np.argsort(-y[by_price], kind="stable")], up_to(np.append(start, end))
    tight = by_price[np.unique(run[by_price], return_index=True)[1]]

    # A boundary is numbered by the tight positions before it. Where no pointer crosses, the
    # text falls into stretches, which get boundaries of their own to keep the sets small.
    before, stretch = up_to(tight + 1), np.cumsum(up_to(start + 1) == up_to(end))
    is_rigid = np.minimum(w, z[X.model.string[used]] - w) > tolerances(len(used))
    start, end = start[is_rigid], end[is_rigid]
    class_of = np.arange(len(tight) + stretch[-1] + 1)
    separation.join(class_of, before[start] + stretch[start], before[end] + stretch[start])
    left = before[tight] + stretch[tight]
    sides = np.column_stack((class_of[left], class_of[left + 1]))
    differ = sides[:, 0] != sides[:, 1]
    return Lists.of_pairs(sides[differ].ravel(), tight[differ].repeat(2), len(class_of))


def string_cuts(X: CoverRows, point: Point, random: np.random.Generator) -> Candidates:
    """For strings that overlap themselves.

    The LP lets several pointers of one string, each at w = z, cover a position together. But for
    any position j and any set A of strings, every cover has

        Σ_{s in A} z_s + Σ_{p over j, its string not in A} w_p ≥ 1
    """
    rows, at, listed = separation.string_rows(X.model, X.over, X.usable, point.shares(), point.z)

    def describe(row: int) -> StringCut:
        return StringCut(int(X.source[at[row]]), X.in_corpus(listed.at(row)))

    return Candidates(rows, Lists.of_sizes(np.ones_like(at), at), describe)


# A new family is one more entry. Its coefficients and demands must be whole numbers, none above the
# number of positions. Its proof needs a form in core/certificate.py, formats/, checker/ and vipr/.
FAMILIES = (parity_cuts, string_cuts)


class CutPool:
    """Adds broken cuts, drops idle ones, and remembers each by its number for the proof."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._proof_entries = random, 0
        self._X: CoverRows | None = None
        self._descriptions: list[Callable[[], AnyCut]] = []

    def cut(self, number: int) -> AnyCut:
        return self._descriptions[number]()

    def tighten(
        self, lp: Relaxation, point: Point, most_weight: float
    ) -> tuple[Relaxation, Point] | None:
        """The LP with its idle cuts swapped for broken ones; None if none is found."""
        if self._X is None and lp.model.lengths().sum(dtype=np.int64) > MAX_ENTRIES:
            return None
        X = self._X = self._X or CoverRows(lp.presolved)
        found = []
        for family in FAMILIES:
            lp.team.checkpoint()
            found.append(family(X, point, self._random))
        rows = Cuts.stacked([each.rows for each in found])
        new = self._deepest(rows, point, most=max(CUTS_PER_ROUND, lp.tokens // TOKENS_PER_CUT))

        prices, k = point.dual[lp.tokens + 1 :], lp.presolved.problem.longest
        kept = np.flatnonzero(prices > IDLE_PRICE * lp.cuts.typical)
        weight = lp.cuts.sizes[kept].sum() + rows.sizes[new].cumsum()
        entries = np.concatenate([each.positions.sizes for each in found]) * (k * (k + 1) // 2)
        fits = self._proof_entries + entries[new].cumsum() <= MAX_PROOF_ENTRIES
        new = new[fits & (weight <= min(most_weight, MOST_WEIGHT) * len(X.over.entries))]
        if not len(new):
            return None
        self._proof_entries += int(entries[new].sum())
        numbers = np.append(lp.numbers[kept], len(self._descriptions) + np.arange(len(new)))
        origins = [(each.describe, row) for each in found for row in range(len(each.rows.demand))]
        self._descriptions += [partial(*origins[row]) for row in new.tolist()]

        added = rows.take(new)
        added.typical[:] = _typical_prices(added, lp)
        dual = np.concatenate((point.dual[: lp.tokens + 1], prices[kept], 0 * added.demand))
        tighter = lp.with_cuts(Cuts.stacked([lp.cuts.take(kept), added]), numbers)
        tighter.price(point := point._replace(dual=dual))
        return tighter, point

    def _deepest(self, rows: Cuts, point: Point, most: int) -> Ints:
        """The distinct rows that the point is furthest from obeying."""
        x = np.concatenate((point.shares(), point.z))
        violation, norm, key = measures = np.empty((3, len(rows.demand)))
        separation.measure(
            rows, x, self._random.integers(2**36, size=len(x)).astype(float), measures
        )
        distinct = np.unique(key, return_index=True)[1]
        broken: Ints = distinct[violation[distinct] > LEAST_VIOLATION]
        return broken[np.argsort(-(violation / norm)[broken], kind="stable")[:most]]


def _typical_prices(cuts: Cuts, lp: Relaxation) -> Floats:
    """A cut is worth no more than the lightest document that it touches."""
    typical, strings = lp.scaling.typical, len(lp.model.string_cost)
    by_variable = np.append(typical[lp.presolved.starts], np.full(strings, typical.max()))
    by_entry = np.append(by_variable[cuts.variable], typical.max())
    return np.minimum.reduceat(by_entry, cuts.first[:-1].astype(np.int64))

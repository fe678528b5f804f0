"""The cuts in force: adding broken ones, dropping idle ones, and naming each for the proof."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from ..._support.arrays import Floats, Ints, ranges
from ...core.certificate import AnyCut, Cut, StringCut
from ...formulations.incidence import incidence
from ...kernels.model import Cuts, Point
from ..presolve import Presolved
from .node_lp import Lp
from .parity_cuts import NOISE, ParityCuts, Sums
from .string_cuts import overlaps_itself, string_cuts

LEAST_VIOLATION = 0.05
CUTS_PER_ROUND, TOKENS_PER_CUT = 100, 30
IDLE_PRICE = 1e-3  # of a typical price
MOST_WEIGHT = 3  # all cuts together may weigh this many times the cover rows
MAX_PROOF_ENTRIES = 100_000_000  # what the checker takes, in positions × k(k + 1)/2


class CutPool:
    def __init__(self, presolved: Presolved, random: np.random.Generator) -> None:
        self.presolved, self.random, model = presolved, random, presolved.model
        tokens, (starts, ends, _) = len(model.first) - 1, presolved.text.merged.T
        self.X = incidence(presolved.starts, model.lengths(), tokens)
        self.usable = np.ones(tokens, dtype=np.bool_)
        self.usable[ranges(starts, ends - starts)] = False  # such rows are not the corpus's own
        self.parity = ParityCuts(presolved, self.X, self.usable, random)
        self._origins: list[Callable[[], AnyCut]] = []  # by the cut's number
        self._has_string_cuts = overlaps_itself(presolved.starts, model)
        longest = presolved.problem.longest
        self._positions_left = MAX_PROOF_ENTRIES // (longest * (longest + 1) // 2)

    def cut(self, number: int) -> AnyCut:
        return self._origins[number]()

    def tighten(self, lp: Lp, point: Point) -> tuple[Lp, Point] | None:
        """The LP with its idle cuts swapped for broken ones; None if none is found."""
        model, y, prices = lp.model, point.dual[: lp.tokens], point.dual[lp.tokens + 1 :]
        w, z = point.shares(), point.z
        rows, demand, sums = self.parity.separate(w, z, y)
        sizes = np.diff(sums.positions.indptr)
        origins: list[Callable[[], AnyCut]]
        origins = [partial(self._parity_cut, sums, row) for row in range(len(demand))]
        lp.team.checkpoint()
        if self._has_string_cuts:
            more, at = string_cuts(self.X, model.string, w, z, self.usable)
            origins += [partial(self._string_cut, more, i, j) for i, j in enumerate(at.tolist())]
            rows, ones = vstack((rows, more), format="csr"), np.ones_like(at)
            demand, sizes = np.append(demand, ones), np.append(sizes, ones)
        lp.team.checkpoint()
        new = self._deepest(rows, demand, np.concatenate((w, z)))

        kept = np.flatnonzero(prices > IDLE_PRICE * lp.cuts.typical)
        present = cut_matrix(lp)[kept]
        weight = present.nnz + np.cumsum(np.diff(rows.indptr)[new])
        fits = np.cumsum(sizes[new]) <= self._positions_left
        new = new[(weight <= MOST_WEIGHT * self.X.nnz) & fits]
        if not len(new):
            return None
        self._positions_left -= int(sizes[new].sum())
        numbers = np.append(lp.numbers[kept], len(self._origins) + np.arange(len(new)))
        self._origins += [origins[row] for row in new.tolist()]
        both = vstack((present, rows[new]), format="csr")
        # A cut is worth no more than the lightest document that it touches.
        typical = np.append(lp.scaling.typical[self.presolved.starts], np.full(len(z), np.inf))
        least = np.minimum.reduceat(np.append(typical[both.indices], np.inf), both.indptr[:-1])
        cuts = Cuts(
            both.indptr.astype(np.uint32),
            both.indices.astype(np.uint32),
            both.data.astype(np.float32),
            np.append(lp.cuts.demand[kept], demand[new]).astype(np.float32),
            np.minimum(least, lp.scaling.typical.max()).astype(np.float32),
        )
        dual = np.concatenate(
            (point.dual[: lp.tokens + 1], prices[kept], np.zeros(len(new), np.float32))
        )
        return Lp(self.presolved, lp.scaling, cuts, numbers), point._replace(dual=dual)

    def _deepest(self, rows: csr_array, demand: Ints, x: Floats) -> Ints:
        """The distinct rows that x is furthest from obeying."""
        violation = demand - rows @ x
        depth = violation / np.sqrt(1 + rows.power(2) @ (x > NOISE))
        _, distinct = np.unique(rows @ self.random.random(len(x)), return_index=True)
        broken: Ints = distinct[violation[distinct] > LEAST_VIOLATION]
        most = max(CUTS_PER_ROUND, len(self.usable) // TOKENS_PER_CUT)
        return broken[np.argsort(-depth[broken], kind="stable")[:most]]

    def _parity_cut(self, sums: Sums, row: int) -> Cut:
        positions, links, caps = self.parity.origin(sums, row)
        places = tuple(self.presolved.text.source(positions).tolist())
        return Cut(places, self._spans(links), self._spans(caps))

    def _string_cut(self, rows: csr_array, row: int, position: int) -> StringCut:
        variables = rows.indices[rows.indptr[row] : rows.indptr[row + 1]] - self.X.shape[1]
        (place,) = self.presolved.text.source(np.array([position])).tolist()
        return StringCut(place, self._spans(self.presolved.examples[variables[variables >= 0]]))

    def _spans(self, pointers: Ints) -> tuple[tuple[int, int], ...]:
        positions, lengths = self.presolved.places_of(pointers)
        return tuple(zip(positions.tolist(), lengths.tolist(), strict=True))


def cut_matrix(lp: Lp) -> csr_array:
    cuts, width = lp.cuts, len(lp.model.form) + len(lp.model.string_cost)
    return csr_array((cuts.coefficient, cuts.variable, cuts.first), shape=(len(cuts.demand), width))

"""{0, ½}-cuts (Caprara and Fischetti, 1996): rows that every cover obeys and the LP's point breaks.

Add up the cover rows of some positions, the links z_s − w_p ≥ 0 of some pointers and the caps
−z_s ≥ −1 of some strings. Halve the sum and round every number up. Any choice gives a valid row,
and the row is broken if the right side was odd and the point had a slack of under 1 in all.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import PAID
from ...kernels.parity import Lists, odd_sets
from ..presolve import Presolved

NOISE = 0.02  # values of w and z this close to a bound are taken to be at it
MOST_SLACK = 0.35


class Sums(NamedTuple):
    """One sum of rows in each row of these 0/1 matrices."""

    positions: csr_array
    links: csr_array  # by pointer
    caps: csr_array  # by owner


class ParityCuts:
    """A pointer's *owner* is its string or, if that needs no z, a stand-in of its own with z = 1.

    Only the `usable` positions' rows are added up.
    """

    def __init__(
        self, presolved: Presolved, X: csr_array, usable: Bools, random: np.random.Generator
    ) -> None:
        self.X, self.usable, self.random = X, usable, random
        model, self._checkpoint = presolved.model, presolved.team.checkpoint
        stand_ins = len(model.string_cost) + np.arange(len(model.string))
        self.owner = np.where(model.string == PAID, stand_ins, model.string)
        self.start, self.end = presolved.starts, presolved.starts + model.lengths()

    def separate(self, w: Floats, z: Floats, y: Floats) -> tuple[csr_array, Ints, Sums]:
        """Rows over (w, z) that may be broken, their demands, and how each was made."""
        owners = np.concatenate((z, np.ones_like(w)))
        sums = self._complete(self._find_positions(w, owners, y), w, owners)
        return *self._rounded(sums, len(z)), sums

    def origin(self, sums: Sums, row: int) -> tuple[Ints, Ints, Ints]:
        """A cut's positions, its linked pointers, and one pointer of each capped string."""
        positions, links, caps = (m.indices[m.indptr[row] : m.indptr[row + 1]] for m in sums)
        owners, examples = np.unique(self.owner[links], return_index=True)
        return positions, links, links[examples[np.isin(owners, caps)]]

    def _complete(self, positions: csr_array, w: Floats, z: Floats) -> Sums:
        """Mend each odd coefficient by a link or a cap, where that has less slack than rounding."""
        links = _where(_odd(positions @ self.X), (2 * w > z[self.owner]) & (w > NOISE))
        return Sums(positions, links, _where(_odd(self._by_owner(links, len(z))), z > 0.5))

    def _rounded(self, sums: Sums, strings: int) -> tuple[csr_array, Ints]:
        on_w = sums.positions @ self.X - sums.links
        on_z = self._by_owner(sums.links, sums.caps.shape[1]) - sums.caps
        # A stand-in is capped whenever it is linked, so it drops out.
        rows = hstack((on_w, on_z[:, :strings]), format="csr")
        rows.data = (rows.data + 1) // 2
        return rows, (_sizes(sums.positions) - _sizes(sums.caps) + 1) // 2

    def _tolerances(self, count: int) -> Floats:
        """How much slack to overlook in each term. Drawing it anew finds other cuts each time."""
        return NOISE + MOST_SLACK * self.random.random(count, dtype=np.float32) ** 2

    def _by_owner(self, links: csr_array, owners: int) -> csr_array:
        return from_lists(links.indptr, self.owner[links.indices], owners)

    def _find_positions(self, w: Floats, z: Floats, y: Floats) -> csr_array:
        """Sets of positions whose sum is odd, and even at each string that is far from 0 and 1."""
        blocks = self._blocks(w, z, y)
        self._checkpoint()
        sums = self._complete(blocks, w, z)
        is_odd = (_sizes(blocks) - _sizes(sums.caps)) % 2 == 1
        fractional = np.flatnonzero(np.minimum(z, 1 - z) > self._tolerances(len(z)))
        equations = _odd(self._by_owner(sums.links, len(z)))[:, fractional]
        seeds = self.random.permutation(np.flatnonzero(is_odd))
        size = (_sizes(blocks) + _sizes(equations)) * self.random.uniform(1, 1.5, len(is_odd))
        self._checkpoint()
        found = odd_sets(_as_lists(equations), _as_lists(equations.T.tocsr()), is_odd, size, seeds)
        self._checkpoint()
        return _odd(from_lists(*found, len(is_odd)) @ blocks)

    def _blocks(self, w: Floats, z: Floats, y: Floats) -> csr_array:
        """Sets of tight positions that meet evenly each pointer whose w is far from 0 and z.

        Such pointers join the boundaries between positions into classes. A class's set holds the
        positions with exactly one boundary in it.
        """
        tokens = len(y)

        def up_to(boundaries: Ints) -> Ints:
            return np.cumsum(np.bincount(boundaries, minlength=tokens + 1))

        used = np.flatnonzero(w > NOISE)
        start, end = self.start[used], self.end[used]
        usable = (self.X @ w < 1 + self._tolerances(tokens)) & (self.X @ (w > 1 - NOISE) == 0)
        usable &= self.usable
        # Neighbours under the same pointers are alike; the dearest makes the strongest row.
        run = up_to(np.append(start, end))
        by_price = np.flatnonzero(usable)
        by_price = by_price[np.argsort(-y[by_price], kind="stable")]
        tight = by_price[np.unique(run[by_price], return_index=True)[1]]

        # A boundary is numbered by the tight positions before it. Where no pointer crosses, the
        # text falls into stretches, which get boundaries of their own to keep the sets small.
        before = up_to(tight + 1)
        stretch = np.cumsum(up_to(start + 1) == up_to(end))
        rigid = np.minimum(w[used], z[self.owner[used]] - w[used]) > self._tolerances(len(used))
        start, end = start[rigid], end[rigid]
        nodes = len(tight) + stretch[-1] + 1
        joined = from_pairs(
            before[start] + stretch[start], before[end] + stretch[start], nodes, nodes
        )
        classes, class_of = connected_components(joined, directed=False)
        left = before[tight] + stretch[tight]
        return _odd(
            from_pairs(class_of[np.append(left, left + 1)], np.tile(tight, 2), classes, tokens)
        )


def _odd(matrix: csr_array) -> csr_array:
    matrix.data &= 1
    matrix.eliminate_zeros()
    return matrix


def _where(matrix: csr_array, columns: Bools) -> csr_array:
    matrix.data *= columns[matrix.indices]
    return _odd(matrix)


def _sizes(matrix: csr_array) -> Ints:
    return np.diff(matrix.indptr)


def _as_lists(matrix: csr_array) -> Lists:
    return Lists(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64))


def from_lists(first: Ints, entries: Ints, width: int) -> csr_array:
    """Row i counts the columns that `entries[first[i]:first[i + 1]]` names."""
    ones = np.ones(len(entries), dtype=np.int64)
    matrix = csr_array((ones, entries, first), shape=(len(first) - 1, width), copy=True)
    matrix.sum_duplicates()
    return matrix


def from_pairs(rows: Ints, columns: Ints, height: int, width: int) -> csr_array:
    return csr_array((np.ones(len(rows), dtype=np.int64), (rows, columns)), shape=(height, width))

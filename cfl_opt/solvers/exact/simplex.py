"""A node's LP in HiGHS's simplex, for when the iteration's few digits cannot decide it.

Only its duals are used, as prices. Its status and its objective are not.
"""

import highspy
import numpy as np
from scipy.sparse import csr_array

from ..._support.arrays import Floats, Ints
from ..._support.highs import pivot
from ...kernels.index import ONCE
from ...kernels.prices import IN, OUT
from ...kernels.working_set import Point
from .matrices import cut_matrix, from_pairs, pointer_bounds
from .pricing import NO_CUTS, NodeRelaxation
from .restriction import Setting

SLICE_WORK = 20_000_000  # pivots × rows between checkpoints; unlike seconds, this is repeatable
DEAREST = 2.0**16  # costs are scaled down to this, where HiGHS's tolerances suit them


class Simplex:
    """Xw ≥ 1 as a unit of flow from the text's start to its end, which keeps long pointers sparse.

    Each pointer is an arc. A free arc leads back over each token, for overlaps, and a dear one
    forwards, so that every node has duals. A token's price is the rise in potential across it.
    One instance serves all nodes, and each solve sets out from the last one's basis.
    """

    def __init__(self, setting: Setting, penalty: int) -> None:
        model, self.setting = setting.model, setting
        start, end = pointer_bounds(model)
        tokens, left = len(model.string), np.arange(len(model.string))
        own = np.concatenate((model.pointer_cost.ravel() * (end > start), model.string_cost))
        self._unit = max(1.0, own.max() / DEAREST)
        self._z = np.arange(len(start), len(own), dtype=np.int32)
        cost = np.concatenate((own, np.zeros(tokens), np.full(tokens, penalty))) / self._unit

        arcs = np.delete(np.arange(len(cost)), self._z)
        tails = np.concatenate((start, left + 1, left))
        heads = np.concatenate((end, left, left + 1))
        shape = tokens + 1, len(cost)
        flow = from_pairs(heads, arcs, *shape) - from_pairs(tails, arcs, *shape)
        arriving = np.concatenate(([-1], np.zeros(tokens - 1), [1]))

        linked = np.flatnonzero(model.string.ravel() != ONCE)
        rows, shape = np.arange(len(linked)), (len(linked), len(cost))
        own_z = self._z[model.string.ravel()[linked]]
        links = from_pairs(rows, own_z, *shape) - from_pairs(rows, linked, *shape)

        self._highs = highspy.Highs()
        for option, value in (("output_flag", False), ("solver", "simplex"), ("presolve", "off")):
            self._highs.setOptionValue(option, value)
        self._highs.addVars(len(cost), np.zeros(len(cost)), np.full(len(cost), np.inf))
        self._highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
        self._add(flow, arriving, arriving)
        self._add(links, np.zeros(len(linked)))
        self._model_rows = self._highs.getNumRow()
        self._cuts = NO_CUTS

    def solve(self, relaxation: NodeRelaxation) -> Point | None:
        """The optimum of the node's LP, or None if HiGHS gives up."""
        highs, (forced, cuts) = self._highs, relaxation.terms
        highs.changeColsBounds(len(forced), self._z, 1.0 * (forced == IN), 1.0 * (forced != OUT))
        if cuts is not self._cuts:
            stale = np.arange(self._model_rows, highs.getNumRow(), dtype=np.int32)
            highs.deleteRows(len(stale), stale)
            self._add(cut_matrix(self.setting.model, cuts), cuts.demand)
            self._cuts = cuts
        if not pivot(highs, max(200, SLICE_WORK // self._model_rows), self.setting.checkpoint):
            return None
        solution, shape = highs.getSolution(), self.setting.model.string.shape
        x = np.clip(solution.col_value, 0, 1)
        duals = np.array(solution.row_dual) * self._unit
        prices = np.diff(duals[: shape[0] + 1]), duals[self._model_rows :]
        w = x[: shape[0] * shape[1]].reshape(shape)
        return Point(w, x[self._z], *(np.maximum(part, 0) for part in prices))

    def _add(self, rows: csr_array, least: Floats | Ints, most: Floats | float = np.inf) -> None:
        count, entries = len(least), (rows.indptr[:-1], rows.indices, rows.data)
        self._highs.addRows(count, least, np.full(count, most), rows.nnz, *entries)

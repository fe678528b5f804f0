"""A node's LP in HiGHS's simplex, for when the iteration's few digits cannot decide it.

Only its duals are used, as prices. Its status and its objective are not.
"""

import highspy
import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

from ..arrays import Floats
from ..kernels.index import BLOCKED, ONCE
from ..kernels.prices import IN, OUT
from ..kernels.working_set import Point
from .matrices import cover_matrix, cut_matrix, from_pairs
from .pricing import Relaxation
from .restriction import Setting

SLICE_WORK = 20_000_000  # pivots × rows between checkpoints; unlike seconds, this is repeatable
DEAREST = 2.0**16  # costs are scaled down to this, where HiGHS's tolerances suit them


class Simplex:
    """Columns are w, z and a dear way to leave each token uncovered, so every node has duals.

    One instance serves all nodes, and each solve sets out from the last one's basis.
    """

    def __init__(self, setting: Setting, penalty: int) -> None:
        model, self.setting = setting.model, setting
        tokens, strings = len(model.string), len(model.length)
        fits = model.pointer_cost.ravel() != BLOCKED
        cost = np.concatenate((model.pointer_cost.ravel() * fits, model.string_cost))
        self._unit = max(1.0, cost.max() / DEAREST)
        self._z = np.arange(len(fits), len(cost), dtype=np.int32)
        cost = np.append(cost, np.full(tokens, penalty)) / self._unit

        linked = np.flatnonzero(model.string.ravel() != ONCE)
        rows, shape = np.arange(len(linked)), (len(linked), len(cost))
        own_z = self._z[model.string.ravel()[linked]]
        links = from_pairs(rows, own_z, *shape) - from_pairs(rows, linked, *shape)
        cover = hstack((cover_matrix(model), csr_array((tokens, strings)), eye_array(tokens)))

        self._highs = highspy.Highs()
        for option, value in (("output_flag", False), ("solver", "simplex"), ("presolve", "off")):
            self._highs.setOptionValue(option, value)
        self._highs.addVars(len(cost), np.zeros(len(cost)), np.full(len(cost), np.inf))
        self._highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
        self._add(vstack((cover, links), format="csr"), np.append(np.ones(tokens), 0 * rows))
        self._model_rows = tokens + len(linked)
        self._cuts = None

    def solve(self, relaxation: Relaxation) -> Point | None:
        """The optimum of the node's LP, or None if HiGHS gives up."""
        highs, (forced, cuts) = self._highs, relaxation.terms
        highs.changeColsBounds(len(forced), self._z, 1.0 * (forced == IN), 1.0 * (forced != OUT))
        if cuts is not self._cuts:
            stale = np.arange(self._model_rows, highs.getNumRow(), dtype=np.int32)
            highs.deleteRows(len(stale), stale)
            self._add(cut_matrix(self.setting.model, cuts), cuts.demand)
            self._cuts = cuts
        highs.setOptionValue("simplex_iteration_limit", max(200, SLICE_WORK // self._model_rows))
        status = highspy.HighsModelStatus.kIterationLimit
        while status == highspy.HighsModelStatus.kIterationLimit:
            self.setting.checkpoint()
            highs.run()
            status = highs.getModelStatus()
        if status != highspy.HighsModelStatus.kOptimal:
            return None
        solution, shape = highs.getSolution(), self.setting.model.string.shape
        x = np.clip(solution.col_value, 0, 1)
        duals = np.maximum(solution.row_dual, 0) * self._unit
        w = x[: shape[0] * shape[1]].reshape(shape)
        return Point(w, x[self._z], duals[: shape[0]], duals[self._model_rows :])

    def _add(self, rows: csr_array, demand: Floats) -> None:
        count, entries = len(demand), (rows.indptr[:-1], rows.indices, rows.data)
        self._highs.addRows(count, demand, np.full(count, np.inf), rows.nnz, *entries)

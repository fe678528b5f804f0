"""Logistic regression with an elastic-net penalty, by coordinate descent on Newton steps.

scikit-learn's solvers cannot weight a merged column, and all 5-grams are too many without that.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix, hstack
from scipy.special import expit

Array = NDArray[Any]

MAX_STEPS = 100
SWEEPS = 3


class ElasticNet:
    """For each 0/1 column y of `targets`, the w and b that minimise

        mean log(1 + exp((1 − 2y)(Xw + b))) + Σ_j l1[j] · |w_j| + l2 / 2 · ‖w‖²

    Each fit starts from the one before. It computes in the precision of `matrix`.
    """

    def __init__(self, matrix: Any, targets: Array) -> None:
        ones = csc_matrix(np.ones((len(targets), 1), matrix.dtype))
        self.design: Any = hstack([csc_matrix(matrix), ones], format="csc")
        self.targets = targets.astype(matrix.dtype)
        self.weights = np.zeros((self.design.shape[1], targets.shape[1]), matrix.dtype)
        self.weights[-1] = np.log((targets.sum(0) + 0.5) / ((1 - targets).sum(0) + 0.5))

    def fit(self, l1: Array, l2: float, tolerance: float = 1e-3) -> tuple[Array, Array]:
        """All the w and all the b, once a step gains less than `tolerance` of the objective."""
        design, y, weights = self.design, self.targets, self.weights
        penalties = len(y) * np.array([np.append(l1, 0), np.append(np.full(len(l1), l2), 0)])
        penalties = np.ascontiguousarray(penalties.T, y.dtype)
        columns = design.indptr, design.indices, design.data

        def objective(weights: Array, margins: Array) -> Any:
            loss = np.logaddexp(0, (1 - 2 * y) * margins).sum(0, dtype=float)
            return loss + _penalty(weights, penalties)

        margins = design @ weights
        value = objective(weights, margins)
        for _ in range(MAX_STEPS):
            chance, moved = expit(margins), weights.copy()
            curvature = chance * (1 - chance) + 1e-6
            _newton_step(*columns, moved, chance - y, curvature, penalties, (0,) * y.shape[1])
            reached = design @ moved
            while (worse := (new_value := objective(moved, reached)) > value * (1 + 1e-6)).any():
                moved[:, worse] = (moved[:, worse] + weights[:, worse]) / 2
                reached[:, worse] = (reached[:, worse] + margins[:, worse]) / 2
            gain, value, weights, margins = (value - new_value).sum(), new_value, moved, reached
            if gain <= tolerance * value.sum():
                break
        self.weights = weights
        return weights[:-1], weights[-1]


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _penalty(weights: Array, penalties: Array) -> Array:
    total = np.zeros(weights.shape[1])
    for column in range(len(weights)):
        l1, l2 = penalties[column, 0], penalties[column, 1]
        for label in range(len(total)):
            size = abs(weights[column, label])
            total[label] += size * (l1 + l2 * size / 2)
    return total


@numba.njit(cache=True, fastmath=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _newton_step(
    first: Array,
    rows: Array,
    values: Array,
    weights: Array,
    slope: Array,
    curvature: Array,
    penalties: Array,
    classes: tuple[int, ...],
) -> None:
    """Lower the loss's quadratic model plus the penalty, in place, for all classes side by side.

    Later sweeps skip columns at zero. A tuple's length is known when compiling, which lets the
    loops over `classes` become vector instructions.
    """
    count = len(classes)
    gradient, hessian, change = np.zeros((3, count), weights.dtype)
    active = np.ones(len(weights), np.bool_)
    for _ in range(SWEEPS):
        for column in np.flatnonzero(active):
            for label in range(count):
                gradient[label] = hessian[label] = 0
            for entry in range(first[column], first[column + 1]):
                row, value = np.uint64(rows[entry]), values[entry]
                for label in range(count):
                    gradient[label] += value * slope[row, label]
                    hessian[label] += value * value * curvature[row, label]
            l1, l2, moves, used = penalties[column, 0], penalties[column, 1], False, False
            for label in range(count):
                pull = hessian[label] * weights[column, label] - gradient[label]
                best = (pull - min(max(pull, -l1), l1)) / (hessian[label] + l2)
                change[label], weights[column, label] = best - weights[column, label], best
                moves, used = moves | (change[label] != 0), used | (best != 0)
            active[column] = used
            if moves:
                for entry in range(first[column], first[column + 1]):
                    row, value = np.uint64(rows[entry]), values[entry]
                    for label in range(count):
                        slope[row, label] += value * change[label] * curvature[row, label]

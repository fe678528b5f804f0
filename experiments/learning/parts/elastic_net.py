"""Logistic regression with an elastic-net penalty, by coordinate descent on Newton steps.

scikit-learn's solvers cannot weight a merged column, and all 5-grams are too many without that.
"""

import numba
import numpy as np
from scipy.sparse import csc_matrix, hstack
from scipy.special import expit

MAX_STEPS = 100
SWEEPS = 5


def fit_elastic_net(matrix, targets, l1, l2, tolerance=1e-3):
    """For each 0/1 column y of `targets`, the w and b that minimise

        mean log(1 + exp((1 − 2y)(Xw + b))) + Σ_j l1[j] · |w_j| + l2 / 2 · ‖w‖²

    It stops once a step gains less than `tolerance` of that. Returns all the w and all the b.
    """
    design = hstack([csc_matrix(matrix), csc_matrix(np.ones((len(targets), 1)))], format="csc")
    l1, l2 = np.append(l1, 0), np.append(np.full(len(l1), l2), 0)
    fitted = np.array([_fit_class(design, y, l1, l2, tolerance) for y in targets.T]).T
    return fitted[:-1], fitted[-1]


def _fit_class(design, y, l1, l2, tolerance):
    def objective(weights, margins):
        loss = np.logaddexp(0, (1 - 2 * y) * margins).mean()
        return loss + l1 @ np.abs(weights) + l2 @ weights**2 / 2

    weights = np.zeros(design.shape[1])
    weights[-1] = np.log((y.sum() + 0.5) / (len(y) - y.sum() + 0.5))
    margins = np.full(len(y), weights[-1])
    value = objective(weights, margins)
    for _ in range(MAX_STEPS):
        chance = expit(margins)
        slope, curvature = (chance - y) / len(y), (chance * (1 - chance) + 1e-9) / len(y)
        columns = design.indptr, design.indices, design.data
        step, shift = _newton_step(*columns, weights, slope, curvature, l1, l2)
        while (new_value := objective(weights + step, margins + shift)) > value:
            step, shift = step / 2, shift / 2
        weights, margins = weights + step, margins + shift
        gain, value = value - new_value, new_value
        if gain <= tolerance * value:
            break
    return weights


@numba.njit(cache=True)
def _newton_step(first, rows, values, weights, slope, curvature, l1, l2):
    """Lower the loss's quadratic model plus the penalty. Later sweeps skip weights at zero."""
    moved, shift = weights.copy(), np.zeros(len(slope))
    for sweep in range(SWEEPS):
        for column in range(len(moved)):
            if sweep and moved[column] == 0:
                continue
            gradient = hessian = 0.0
            for entry in range(first[column], first[column + 1]):
                row, value = rows[entry], values[entry]
                gradient += value * (slope[row] + curvature[row] * shift[row])
                hessian += value * value * curvature[row]
            pull = hessian * moved[column] - gradient
            best = np.sign(pull) * max(abs(pull) - l1[column], 0) / (hessian + l2[column])
            if best != moved[column]:
                for entry in range(first[column], first[column + 1]):
                    shift[rows[entry]] += (best - moved[column]) * values[entry]
                moved[column] = best
    return moved - weights, shift

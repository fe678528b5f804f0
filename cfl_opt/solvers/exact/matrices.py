"""The model's rows as sparse matrices. Pointer (start, length) is column start · k + length − 1."""

import numpy as np
from scipy.sparse import csr_array

from ..._support.arrays import Ints
from ...formulations.incidence import incidence
from ...kernels.index import BLOCKED, Model
from ...kernels.prices import Cuts


def pointer_bounds(model: Model) -> tuple[Ints, Ints]:
    """Where each pointer starts and ends. One that would leave its document is empty."""
    start, column = np.divmod(np.arange(model.string.size), model.string.shape[1])
    return start, start + (column + 1) * (model.pointer_cost.ravel() != BLOCKED)


def cover_matrix(model: Model) -> csr_array:
    """X, which says what positions each pointer covers."""
    start, end = pointer_bounds(model)
    return incidence(start, end - start, len(model.string))


def cut_matrix(model: Model, cuts: Cuts) -> csr_array:
    shape = len(cuts.demand), model.string.size + len(model.length)
    return csr_array((cuts.coefficient, cuts.variable, cuts.first), shape=shape)


def from_lists(first: Ints, entries: Ints, width: int) -> csr_array:
    """Row i counts the columns that `entries[first[i]:first[i + 1]]` names."""
    ones = np.ones(len(entries), dtype=np.int64)
    matrix = csr_array((ones, entries, first), shape=(len(first) - 1, width), copy=True)
    matrix.sum_duplicates()
    return matrix


def from_pairs(rows: Ints, columns: Ints, height: int, width: int) -> csr_array:
    return csr_array((np.ones(len(rows), dtype=np.int64), (rows, columns)), shape=(height, width))

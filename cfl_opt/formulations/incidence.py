"""X, the matrix that says which positions each pointer covers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._support.arrays import Ints, ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def incidence(start: Ints, length: Ints, tokens: int) -> csr_array[np.int64]:
    """X[j, p] is 1 where start[p] ≤ j < start[p] + length[p]."""
    from scipy.sparse import csc_array

    rows, bounds = ranges(start, length), np.append(0, np.cumsum(length, dtype=np.int64))
    return csc_array(
        (np.ones(len(rows), np.int64), rows, bounds), shape=(tokens, len(start))
    ).tocsr()

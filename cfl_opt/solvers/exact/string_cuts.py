"""Cuts for strings that overlap themselves.

The LP lets several pointers of one string, each at w = z, cover a position together. But for any
position j and any set A of strings, every cover has

    Σ_{s in A} z_s + Σ_{p over j, its string not in A} w_p ≥ 1
"""

import numpy as np
from scipy.sparse import csr_array, hstack

from ..._support.arrays import Floats, Ints
from ...kernels.model import PAID

EXCESS = 0.01


def string_cuts(X: csr_array, string: Ints, w: Floats, z: Floats) -> tuple[csr_array, Ints]:
    """The positions where some string supplies more than its z, and a row over (w, z) for each.

    A is then all such strings, which makes the left side least.
    """
    pointers = np.arange(len(w) + 1)
    shares = csr_array((w * (string != PAID), string, pointers), shape=(len(w), len(z)))
    listed = X @ shares
    listed.data = (listed.data > z[listed.indices] + EXCESS).astype(np.int64)
    listed.eliminate_zeros()
    positions = np.flatnonzero(np.diff(listed.indptr))
    listed, over = listed[positions], X[positions]
    row_of = np.repeat(np.arange(len(positions)), np.diff(over.indptr))
    if len(positions):
        over.data = 1 - listed[row_of, string[over.indices]]
    over.eliminate_zeros()
    return hstack((over, listed), format="csr"), positions

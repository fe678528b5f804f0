"""Cuts for strings that overlap themselves.

The LP lets several pointers of one string, each at w = z, cover a position together. But for any
position j and any set A of strings, every cover has

    Σ_{s in A} z_s + Σ_{p over j, its string not in A} w_p ≥ 1
"""

import numpy as np
from scipy.sparse import csr_array, hstack

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import PAID, Model

EXCESS = 0.01


def overlaps_itself(starts: Ints, model: Model) -> bool:
    """Whether two pointers of any one string share a position."""
    order = np.argsort(model.string, kind="stable")
    string, is_close = model.string[order], np.diff(starts[order]) < model.lengths(order[1:])
    return bool(np.any(is_close & (string[1:] == string[:-1]) & (string[1:] != PAID)))


def string_cuts(
    X: csr_array, string: Ints, w: Floats, z: Floats, usable: Bools
) -> tuple[csr_array, Ints]:
    """Usable positions where some string supplies more than its z, and a row over (w, z) for each.

    A is then all such strings, which makes the left side least.
    """
    pointers = np.arange(len(w) + 1)
    shares = csr_array((w * (string != PAID), string, pointers), shape=(len(w), len(z)))
    listed = X @ shares
    listed.data = (listed.data > z[listed.indices] + EXCESS).astype(np.int64)
    listed.eliminate_zeros()
    positions = np.flatnonzero(np.diff(listed.indptr) * usable)
    listed, over = listed[positions], X[positions]
    row_of = np.repeat(np.arange(len(positions)), np.diff(over.indptr))
    if len(positions):
        over.data = 1 - listed[row_of, string[over.indices]]
    over.eliminate_zeros()
    return hstack((over, listed), format="csr"), positions

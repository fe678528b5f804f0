"""A program's LP as Ax = b and x ≥ 0, where x is w, then z, then the slacks of

    Xw ≥ 1, or Xw = 1       z_s − w_p ≥ 0       −Σ z_s ≥ −(the places left in the budget)

A string has no z of its own if it is required or costs nothing and takes no place, for then z = 1
will do, nor if it occurs once, for then z is its pointer's w. No optimum needs w or z above 1.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ..._support.arrays import Ints
from ...formulations.program import Program
from .integer_systems import BigInts


def standard_form(
    program: Program, pointers: Ints
) -> tuple[sparse.csr_array, BigInts, BigInts, BigInts]:
    """A, b, c and d over these pointers. The required strings, a constant, are not in c."""
    string = program.string[pointers]
    takes_place = program.counted & (program.max_strings is not None)
    is_open = ~program.required & ((program.c != 0) | takes_place)
    occurrences = np.bincount(string, minlength=len(program.c)) * is_open
    shared = np.flatnonzero(occurrences > 1)
    width = len(pointers) + len(shared)
    z_column = np.zeros(len(program.c), dtype=np.int64)
    z_column[string] = np.arange(len(pointers))
    z_column[shared] = np.arange(len(pointers), width)

    column: Any = sparse.eye_array(width, dtype=int, format="csr")
    linked = np.flatnonzero(occurrences[string] > 1)
    rows = [
        program.X[:, pointers] @ column[: len(pointers)],
        column[z_column[string[linked]]] - column[linked],
    ]
    b = [1] * program.tokens + [0] * len(linked)
    if program.max_strings is not None:
        rows.append(-column[z_column[takes_place & (occurrences > 0)]].sum(axis=0)[None])
        b.append(int((takes_place & program.required).sum()) - program.max_strings)
    slacks: Any = sparse.eye_array(len(b), dtype=int, format="csc")
    slacks = slacks[:, 0 if program.overlap else program.tokens :]
    A = sparse.hstack([sparse.vstack([*map(sparse.csr_array, rows)]), -slacks], format="csr")

    c, d = np.zeros((2, A.shape[1]), dtype=object)
    c[z_column[occurrences > 0]] = program.c[occurrences > 0]
    d[: len(pointers)] = program.d[pointers]
    return A, np.array(b, dtype=object), c, d

"""A far smaller LP with the same optimum, if some optimal prices lie under a known ceiling."""

from dataclasses import replace

import numpy as np

from .._support.arrays import Floats
from ..formulations.program import Program


def capped(program: Program, ceiling: Floats) -> Program:
    """The program in which token j may also be bought outright, for `ceiling[j]`.

    No price y_j then exceeds its ceiling, and y(p) and surplus(s) grow with y. So a pointer with
    ceiling(p) < d_p is of no use, nor is a string whose surplus at the ceiling is below c(s), and
    both are left out. An optimum that buys no token is an optimum of the whole program.
    """
    gain = program.X.T @ ceiling - program.d
    surplus = np.bincount(program.string, np.maximum(0, gain))
    is_of_use = (gain >= 0) & (program.permitted & (surplus >= program.c))[program.string]
    kept = is_of_use | program.required[program.string]
    # A purchase is a pointer of one token, to an extra string that costs nothing.
    tokens, free = np.arange(program.tokens), len(program.c)
    strings, example, string = np.unique(
        np.append(program.string[kept], np.full_like(tokens, free)),
        return_index=True,
        return_inverse=True,
    )
    return replace(
        program,
        start=np.append(program.start[kept], tokens),
        length=np.append(program.length[kept], np.ones_like(tokens)),
        string=string,
        example=example,
        c=np.append(program.c, 0)[strings],
        d=np.append(program.d[kept], ceiling),
        required=np.append(program.required, False)[strings],
        permitted=np.append(program.permitted, True)[strings],
        counted=np.append(program.counted, False)[strings],
    )

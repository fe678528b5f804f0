"""The textbook ILP in PuLP.

minimise    Σ_p d_p w_p + Σ_s c(s) z_s
subject to  Σ_{p covers j} w_p ≥ 1     for every position j
            w_p ≤ z_s                  for every pointer p, and its string s
            w, z binary
"""

from typing import Any

from ..errors import InputError
from ..problem import Problem
from .program import MAX_ENTRIES, MAX_MODEL_POINTERS, Program, Size


def textbook_model(program: Program) -> tuple[Any, list[Any]]:
    """The `pulp.LpProblem`, and its w. Names are numbers, since PuLP would merge `x+` and `x-`."""
    from pulp import LpMinimize, LpProblem, lpSum

    c, d = program.c.tolist(), program.d.tolist()
    strings, pointers = range(len(c)), range(len(d))

    model = LpProblem("cfl", LpMinimize)
    w = [model.add_variable(f"w{p}", 0, 1, cat="Binary") for p in pointers]
    z = [model.add_variable(f"z{s}", 0, 1, cat="Binary") for s in strings]

    model += lpSum(d[p] * w[p] for p in pointers) + lpSum(c[s] * z[s] for s in strings), "cost"
    for j, covering in enumerate(program.X.tolil().rows):
        model += lpSum(w[p] for p in covering) >= 1, f"cover{j}"
    for p, s in enumerate(program.string.tolist()):
        model += w[p] <= z[s], f"link{p}"
    return model, w


def require_textbook_size(problem: Problem, advice: str) -> None:
    if not (size := Size.of(problem)).fits:
        raise InputError(
            f"the textbook ILP is limited to {MAX_MODEL_POINTERS:,} pointers and "
            f"{MAX_ENTRIES:,} ones in X, and this one has {size.pointers:,} and "
            f"{size.entries:,}: {advice}"
        )

"""Dracula, whose dictionary is itself compressed: deep against flat, and ILP against LP, across λ.

The program is that of Paskov, Mitchell and Hastie (ICLR 2016), with their τ = 0 and α = 1. It is
CFL's, with one more variable v for each way to spell a part of a string of the dictionary:

minimise    Σ_p w_p + λ Σ_q v_q
subject to  CFL's rows on w and z
            Σ_{q covers i} v_q ≥ z_s    for every position i of every string s
            v_q ≤ z_t                   where the part q is a shorter string t, and not one token

A flat dictionary spells its strings token by token, which is CFL with c(s) = λ·|s|.
"""

from collections import Counter
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.sparse import csr_array

import cfl_opt as cfl
from cfl_opt.core.tokenizer import String
from experiments import common, texts
from experiments.common import palette

PAGE = "docs/models.md"
MINUTES = 3

SECONDS = 600  # for each ILP
LENGTH_AND_K = {"English words": (200, 5), "English characters": (100, 5), "Thue–Morse": (20, 8)}
LAMS = list(map(Fraction, ("1/16", "1/8", "1/4", "1/2", "3/4", "1", "3/2", "2", "4", "8")))


class Spelling(NamedTuple):
    """The parts that the candidate strings can be spelt with."""

    parts: list[String]
    owners: list[String]  # for each position of each string, that string
    covering: list[list[int]]  # for each such position, the parts that lie over it


def documents_problem(corpus: cfl.Corpus, k: int) -> cfl.Problem:
    """The documents' side: a pointer costs 1, and a string is one token or occurs twice."""
    counts = Counter(
        document[start:end] for document in corpus.documents for start, end in spans(document, k)
    )
    candidates = [string for string, count in counts.items() if count > 1 or len(string) == 1]
    return cfl.Problem(corpus, k, costs="pointers", allow=candidates)


def spans(string: String, longest: int) -> list[tuple[int, int]]:
    n = len(string)
    return [(i, j) for i in range(n) for j in range(i + 1, min(i + longest, n) + 1)]


def spelling(problem: cfl.Problem) -> Spelling:
    """A part of a string that repeats also repeats, so each part has a z."""
    parts: list[String] = []
    owners, covering = [], []
    for string in problem.allow or ():
        own = spans(string, max(len(string) - 1, 1))
        for i in range(len(string)):
            owners.append(string)
            covering.append([q for q, (a, b) in enumerate(own, len(parts)) if a <= i < b])
        parts += [string[a:b] for a, b in own]
    return Spelling(parts, owners, covering)


def deep_ilp(problem: cfl.Problem, lam: Fraction) -> Any:
    from pulp import lpSum

    ilp, (parts, owners, covering) = cfl.pulp_model(problem), spelling(problem)
    v = [ilp.model.add_variable(f"v{q}", 0, 1, cat="Binary") for q in range(len(parts))]

    ilp.model.setObjective(ilp.model.objective + float(lam) * lpSum(v))
    for string, over in zip(owners, covering, strict=True):
        ilp.model += lpSum(v[q] for q in over) >= ilp.z[string]
    for q, part in enumerate(parts):
        if len(part) > 1:
            ilp.model += v[q] <= ilp.z[part]
    return ilp


def deep_lp(problem: cfl.Problem, lam: Fraction) -> Any:
    import cvxpy as cp

    lp, (parts, owners, covering) = cfl.cvxpy_model(problem), spelling(problem)
    v = cp.Variable(len(parts), bounds=[0, 1])
    number = {string: s for s, string in enumerate(problem.allow or ())}
    z = cp.hstack([lp.z[string] for string in number])
    rows, columns = np.array([(i, q) for i, over in enumerate(covering) for q in over]).T
    X = csr_array((np.ones(len(rows)), (rows, columns)))

    objective = cp.Minimize(lp.model.objective.expr + float(lam) * cp.sum(v))
    lp.model = cp.Problem(objective, lp.model.constraints)
    lp.add(X @ v >= z[[number[string] for string in owners]])
    if longer := [q for q, part in enumerate(parts) if len(part) > 1]:
        lp.add(v[longer] <= z[[number[parts[q]] for q in longer]])
    return lp


def deep_cost(result: cfl.Result, lam: Fraction) -> Fraction:
    """The exact cost of a solver's answer, with each string spelt afresh in the fewest parts."""

    def fewest_parts(string: String) -> int:
        corpus, k = cfl.Corpus.from_tokens([string]), max(len(string) - 1, 1)
        shorter = [other for other in result.dictionary if len(other) < len(string)]
        problem = cfl.Problem(corpus, k, costs="pointers", free_tokens=True)
        return cfl.encode(problem, shorter).pointer_count

    return result.pointer_cost + lam * sum(map(fewest_parts, result.dictionary))


def compare(corpus: cfl.Corpus, k: int, lam: Fraction) -> common.Row:
    problem = documents_problem(corpus, k)
    ilp, lp = deep_ilp(problem, lam), deep_lp(problem, lam)
    deep = deep_cost(ilp.solve(time_limit=SECONDS), lam)
    lp.solve()
    # Dividing the flat costs by λ gives CFL's own.
    flat_problem = problem.replace(costs="length", lam=1 / lam)
    flat = cfl.solve(flat_problem, time_limit=SECONDS, threads=1)
    return {
        "lam": lam,
        "deep": deep,
        "deep_status": ilp.status,
        "deep_lp": round(lp.value, 6),
        "flat": lam * flat.objective,
        "flat_status": flat.status,
        "flat_lp": round(lam * cfl.relax(flat_problem).objective, 6),
    }


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    cases, lams = ({"Thue–Morse": (8, 4)}, LAMS[3:5]) if options.quick else (LENGTH_AND_K, LAMS)
    table = pd.DataFrame(
        {"text": kind, "tokens": length, "k": k} | compare(texts.document(kind, length), k, lam)
        for kind, (length, k) in cases.items()
        for lam in common.progress(lams, kind)
    )
    common.publish(options.out, "dracula", table, draw(table))


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    kinds = table.text.unique()
    shared = {"sharex": True, "sharey": "row", "squeeze": False}
    figure, axes = common.subplots(2, len(kinds), (3 * len(kinds) + 0.8, 5), **shared)
    for kind, (above, below) in zip(kinds, axes.T, strict=True):
        rows = table[table.text == kind]
        names = ["lam", "deep", "deep_lp", "flat", "flat_lp"]
        lam, deep, deep_lp, flat, flat_lp = rows[names].to_numpy(dtype=float).T
        above.plot(lam, 100 * (1 - deep / flat), "o-", color=palette.ILP_COLOUR, label="ILP")
        above.plot(
            lam, 100 * (1 - deep_lp / flat_lp), "s--", color=palette.LP_COLOUR, label="LP", ms=3.5
        )
        below.plot(lam, 100 * (1 - deep_lp / deep), "o-", color=palette.GAP_COLOUR, label="deep")
        below.plot(lam, 100 * (1 - flat_lp / flat), "s--", color=palette.GREY, label="flat", ms=3.5)
        is_closed = rows[["deep_status", "flat_status"]].eq("optimal").all(axis=None)
        above.set_title(kind if is_closed else f"{kind}, not all optimal")
        below.set_xlabel("λ (log scale)")
        common.log_scale(below)
    for ax, name in zip(
        axes[:, 0], ("cost saved by depth (%)", "integrality gap (%)"), strict=True
    ):
        ax.set_ylabel(name)
        ax.legend()
    return figure


if __name__ == "__main__":
    main()

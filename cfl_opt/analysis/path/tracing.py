"""Finding every breakpoint by solving where two known solutions cost the same."""

import math
import time
from collections.abc import Callable
from typing import Any

from ..._support.rationals import Number, to_fraction, to_seconds
from ...corpus import Corpus
from ...costs import CostModel, PointerCost, StringCost
from ...errors import InputError
from ...path import LambdaPath
from ...problem import Problem
from .search import Search

SECONDS_A_SOLVE = 60


def lambda_path(
    corpus: Corpus,
    k: int = 5,
    *,
    low: Number = 0,
    high: Number | None = None,
    lp: bool = True,
    costs: str | CostModel = "length",
    string_cost: StringCost | None = None,
    pointer_cost: PointerCost | None = None,
    method: str = "exact",
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> LambdaPath:
    """The optimum at every λ from `low` to `high` (infinity by default), and with `lp` the LP's.

        f(λ) = min over covers of (dictionary cost + λ · pointer cost)

    is concave and piecewise linear. A solve where two known lines cross either finds a cheaper
    line or proves a breakpoint (Eisner and Severance, 1976), so each takes about two solves.

    `time_limit` is for the whole path. Without one, each solve may take 60 s; `math.inf` lifts
    that too. At a limit or on Ctrl-C, the path comes back with its open segments marked.
    `progress` is handed a line of text before each solve.

    >>> path = lambda_path(Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> [str(lam) for lam in path.breakpoints], path.objective(1)
    (['1/6', '4'], Fraction(6, 1))
    """
    started = time.perf_counter()
    problem = Problem(
        corpus, k, low, costs=costs, string_cost=string_cost, pointer_cost=pointer_cost
    )
    end = None if high in (None, math.inf, "inf") else to_fraction(high, "the highest λ")
    if end is not None and end < problem.lam:
        raise InputError(f"the range of λ runs backwards, from {problem.lam} to {end}")
    limit = to_seconds(time_limit)
    options: dict[str, Any] = {"method": method, "seed": seed, "threads": threads}
    search = Search(problem, end, lp, options, progress or (lambda text: None))
    try:
        if math.isinf(limit):
            allowance = SECONDS_A_SOLVE if time_limit is None else math.inf
            search.trace_lp(allowance, math.inf)
            search.trace_ilp(allowance, math.inf)
        else:
            _share_out(search, started, limit)
    except KeyboardInterrupt:
        search.stop_reason = "interrupted"
    return search.finish(time.perf_counter() - started)


def _share_out(search: Search, started: float, limit: float) -> None:
    """Short solves come first, so that one hard λ cannot take the time of all the others."""
    search.trace_lp(limit, started + limit / 3)
    for share in (1 / 50, 1 / 10, 1):
        search.trace_ilp(share * limit, started + limit)
    search.trace_lp(limit, started + limit)

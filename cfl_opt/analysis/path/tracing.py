"""Finding every breakpoint by solving where two known solutions cost the same."""

import math
from collections.abc import Callable
from typing import Any

from ..._support.clock import Clock
from ..._support.rationals import Number, to_fraction, to_seconds
from ...core.corpus import Corpus
from ...core.costs import CostModel, PointerCost, StringCost
from ...core.path import LambdaPath
from ...core.problem import Problem
from ...errors import InputError
from ..subject import problem_of
from .search import Search

SECONDS_A_SOLVE = 60


def lambda_path(
    corpus: Problem | Corpus,
    k: int | None = None,
    *,
    low: Number = 0,
    high: Number | None = None,
    lp: bool = True,
    costs: str | CostModel | None = None,
    string_cost: StringCost | None = None,
    pointer_cost: PointerCost | None = None,
    method: str = "exact",
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[str], None] | None = None,
    prove: bool = False,
) -> LambdaPath:
    """Find the optimum at every λ, as an exact piecewise linear function.

    Under any rules and weights, this is concave and piecewise linear::

        f(λ) = min over covers of (dictionary cost + λ · pointer cost)

    A solve where two known lines cross either finds a cheaper line or proves a breakpoint (Eisner
    and Severance, 1976), so each takes about two solves. At a limit or on Ctrl-C, the path comes
    back with its open segments marked.

    Parameters
    ----------
    corpus : Problem or Corpus
        A problem keeps its k, costs, rules and weights. Its own λ plays no part.
    k, costs, string_cost, pointer_cost : optional
        As for `Problem`. Those that are given replace a problem's own.
    low, high : number or str
        The range of λ; by default from 0 to infinity.
    lp : bool
        Whether to trace the LP too, which gives the integrality gap.
    method, seed, threads : optional
        As for `solve`.
    time_limit : float, optional
        Seconds for the whole path. Without it each solve may take 60; ``math.inf`` lifts that too.
    progress : callable, optional
        Is handed a line of text before each solve.
    prove : bool
        Keep the proof of every bound, for `check`.

    Returns
    -------
    LambdaPath

    Raises
    ------
    InputError
        If an argument is invalid, or a limit comes before any cover within the budget is found.
    InfeasibleError
        If no cover keeps the rules.

    Examples
    --------
    >>> corpus = Corpus.from_texts(["manamana"], unit="char")
    >>> path = lambda_path(corpus, k=8)
    >>> [str(lam) for lam in path.breakpoints], path.objective(1)
    (['1/6', '4'], Fraction(6, 1))
    >>> lambda_path(Problem(corpus, k=8, max_strings=1)).breakpoints
    (Fraction(4, 1),)
    """
    clock = Clock(to_seconds(time_limit))
    problem = problem_of(
        corpus, k=k, lam=low, costs=costs, string_cost=string_cost, pointer_cost=pointer_cost
    )
    end = None if high in (None, math.inf, "inf") else to_fraction(high, "the highest λ")
    if end is not None and end < problem.lam:
        raise InputError(f"the range of λ runs backwards, from {problem.lam} to {end}")
    options: dict[str, Any] = {"method": method, "seed": seed, "threads": threads, "prove": prove}
    allowance = SECONDS_A_SOLVE if time_limit is None else clock.limit
    search = Search(problem, end, lp, options, progress or (lambda text: None), allowance)
    try:
        if math.isinf(clock.limit):
            search.trace_lp(allowance, clock)
            search.trace_ilp(allowance, clock)
        else:
            _share_out(search, clock)
    except KeyboardInterrupt:
        search.stop_reason = "interrupted"
    return search.finish(clock.seconds)


def _share_out(search: Search, clock: Clock) -> None:
    """Short solves come first, so that one hard λ cannot take the time of all the others."""
    search.trace_lp(clock.limit, Clock(clock.left / 3))
    for share in (1 / 50, 1 / 10, 1):
        search.trace_ilp(share * clock.limit, clock)
    search.trace_lp(clock.limit, clock)

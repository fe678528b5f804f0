"""`solve`: one entry point for every method."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from importlib import import_module
from typing import Any

from ._support.rationals import Number, to_gap, to_integer, to_seconds
from .errors import InputError
from .kernels import interrupts
from .problem import Problem, require_problem
from .result import Progress, Result
from .solvers import bracketing
from .solvers.methods import METHODS
from .solvers.run import Options, Run, Stop

TOY_TOKENS = 50  # solved in less time than it takes to load the library that counts cores


def solve(
    problem: Problem,
    method: str = "exact",
    *,
    time_limit: float | None = 60,
    gap: Number = 0,
    seed: int = 0,
    threads: int | None = None,
    prove: bool = False,
    solver: Any = None,
    warm_start: Result | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find a cheapest cover, or the best one that `method` reaches within `time_limit` seconds.

    The search ends once (objective − bound) / objective ≤ `gap`. Ctrl-C ends it too, and returns
    the best result so far with `stop_reason == "interrupted"`.

    `prove` keeps the whole branching tree of `exact`, for `check`. `solver` is a PuLP solver for
    `ilp`. `warm_start` is a result for the same corpus and k, at any λ, from which `exact` and
    `anytime` set out. `progress` is called whenever the cost or the bound improves.

    >>> from cfl_opt import Corpus
    >>> solve(Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)).dictionary
    (('m', 'a', 'n', 'a'),)
    """
    require_problem(problem, "solve")
    options = Options(
        method=method,
        time_limit=to_seconds(time_limit),
        gap=to_gap(gap),
        seed=to_integer(seed, "the seed", least=0),
        threads=_cores(problem) if threads is None else to_integer(threads, "threads", least=1),
        prove=prove,
        solver=solver,
        warm_start=warm_start,
        progress=progress,
    )
    _require_compatible(problem, options)
    return _carry_out(_search_at_plain_lams, Run(problem, options))


def _cores(problem: Problem) -> int:
    if problem.corpus.token_count < TOY_TOKENS:
        return 1
    import joblib

    return int(joblib.cpu_count())


def _require_compatible(problem: Problem, options: Options) -> None:
    if options.method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {options.method!r}")
    if options.prove and not METHODS[options.method].has_proof:
        raise InputError(f"{options.method} makes no proof: use exact")
    for rule in (*problem.rules.names, *["weights"] * problem.corpus.is_weighted):
        if rule not in METHODS[options.method].keeps:
            name = "overlap=False (--no-overlap)" if rule == "overlap" else rule
            raise InputError(f"{options.method} cannot keep the rule {name}: use exact or anytime")
    if options.solver is not None and options.method != "ilp":
        raise InputError("a PuLP solver is used only by the method ilp")
    if (start := options.warm_start) is not None and (
        start.problem.corpus != problem.corpus or start.problem.longest != problem.longest
    ):
        raise InputError("a warm start must have the same corpus and k")


def _search(run: Run) -> None:
    module = METHODS[run.options.method].module or run.options.method
    import_module(f".solvers.{module}", __package__).search(run)


def _search_at_plain_lams(run: Run) -> None:
    if METHODS[run.options.method].needs_plain_lam and bracketing.is_needed(run):
        bracketing.search(run, partial(_carry_out, _search))
    else:
        _search(run)


def _carry_out(search: Callable[[Run], None], run: Run) -> Result:
    if METHODS[run.options.method].has_bound:
        run.raise_bound(Fraction(0))
    try:
        if run.problem.corpus.token_count:
            with interrupts.guarded():
                search(run)
        reason = "converged"
    except Stop as stop:
        reason = str(stop)
    except KeyboardInterrupt:
        reason = "interrupted"
    try:
        return run.finish(reason)
    except KeyboardInterrupt:  # scoring a large cover takes seconds
        return run.finish("interrupted")

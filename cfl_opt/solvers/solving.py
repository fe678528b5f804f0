"""`solve`: one entry point for every method."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pkgutil import resolve_name
from typing import Any

from .._support.rationals import Number, to_gap, to_integer, to_seconds
from ..core.problem import Problem, require_problem
from ..core.result import Progress, Result
from ..core.rules import Strings, to_strings
from ..core.tokenizer import String
from ..errors import InfeasibleError, InputError
from . import bracketing
from .methods import METHODS
from .no_cover import prove_no_cover
from .run import Options, Run
from .settings import Settings

LEAST_PROVING_SHARE = 0.1  # of the time limit, for the proof of a bound that came without one
TOY_TOKENS = 50  # solved in less time than it takes to load the library that counts cores


def solve(
    problem: Problem,
    method: str = "exact",
    *,
    time_limit: float | None = 60,
    gap: Number = 0,
    seed: int = 0,
    threads: int | None = None,
    prove: bool | None = None,
    solver: Any = None,
    warm_start: Result | Strings | None = None,
    progress: Callable[[Progress], None] | None = None,
    settings: Settings | None = None,
) -> Result:
    """Find a cheapest cover, or the best one that a method reaches in time.

    The cover keeps every rule, and is scored apart from the method. Ctrl-C ends the search too,
    and gives the best result so far.

    Parameters
    ----------
    method : str
        `exact`, `anytime`, `ilp`, `brute`, `reweighted`, `homotopy`, `rounding`, `greedy` or `bpe`.
        A method refuses by name a rule that it cannot keep.
    time_limit : float or None
        In seconds. Compiling the kernels does not count.
    gap : number or str
        Stop once (objective − bound) / objective is at most this, such as 0.01 or ``"1%"``.
    seed : int
        A search that ends before its limit gives the same dictionary for the same seed.
    threads : int, optional
        By default, every core.
    prove : bool, optional
        By default a result keeps the proof of its bound, for `check`, up to 16 million prices.
        True keeps one of any size, and False keeps no branching tree.
    solver : pulp.LpSolver, optional
        For `ilp`, in place of HiGHS.
    warm_start : Result or list of strings, optional
        Where `exact` and `anytime` set out from: a result for the same corpus and k, at any λ, or
        a dictionary. That need not cover the text, and strings that the rules exclude are ignored.
    progress : callable, optional
        Called with (seconds, objective, lower_bound) whenever the cost or the bound improves.
    settings : optional
        For the package's own tests and benchmarks. Its form may change in any release.

    Raises
    ------
    InfeasibleError
        If no cover keeps the rules. Its `proof` shows that.
    InputError
        If an option is invalid, or the search ends before any cover within the budget is found.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, solve
    >>> problem = Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)
    >>> solve(problem).dictionary
    (('m', 'a', 'n', 'a'),)
    >>> solve(problem.replace(forbid=["mana"]), warm_start=["ma", "na"]).objective
    Fraction(8, 1)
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
        warm_start=_to_warm_start(problem, warm_start),
        progress=progress,
        settings=settings or Settings(),
    )
    return solve_with(problem, options)


def solve_with(problem: Problem, options: Options) -> Result:
    """`solve`, for options that are checked already."""
    _require_compatible(problem, options)
    run, method = Run(problem, options), METHODS[options.method]
    if method.has_bound:
        run.raise_bound(Fraction(0))
    try:
        if options.method in ("exact", "anytime"):
            from .compiling import with_all_compiled  # which loads numba

            return with_all_compiled(partial(run.carry_out, _search_at_plain_lams))
        result = run.carry_out(_search_at_plain_lams)
    except InfeasibleError as error:
        if options.prove is not False and error.proof is None:
            error.proof = prove_no_cover(Run(problem, _proving(run)), _search)
        raise
    if options.prove is False or result.proof or result.stop_reason == "interrupted":
        return result
    return _with_proof(result, _proving(run)) if result.lower_bound else result


def _proving(run: Run) -> Options:
    """For `exact` to prove what another method has only asserted."""
    own = run.options
    seconds = max(run.seconds_left, LEAST_PROVING_SHARE * own.time_limit)
    return Options("exact", seconds, seed=own.seed, threads=own.threads, prove=own.prove)


def _with_proof(result: Result, options: Options) -> Result:
    problem, bound = result.problem, result.lower_bound or Fraction(0)
    options = replace(options, warm_start=result, threshold=bound - problem.grid)
    second = solve_with(problem, options)
    if second.objective < bound:  # the method's solver was wrong: only a proved bound holds
        return replace(second, method=result.method, stop_reason="solver_failed")
    if second.stop_reason == "interrupted":
        result = replace(result, stop_reason="interrupted")
    assert second.proof is not None
    is_complete = (second.proof.bound or 0) >= bound
    return replace(result, proof=replace(second.proof, complete=is_complete))


def _cores(problem: Problem) -> int:
    if problem.corpus.token_count < TOY_TOKENS:
        return 1
    import joblib

    return int(joblib.cpu_count())


def _require_compatible(problem: Problem, options: Options) -> None:
    if options.method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {options.method!r}")
    if options.prove and not METHODS[options.method].has_bound:
        raise InputError(f"{options.method} has no bound to prove: use exact")
    for rule in (*problem.rules.names, *["weights"] * problem.corpus.is_weighted):
        if rule not in METHODS[options.method].keeps:
            name = "overlap=False (--no-overlap)" if rule == "overlap" else rule
            raise InputError(f"{options.method} cannot keep the rule {name}: use exact or anytime")
    if options.solver is not None and options.method != "ilp":
        raise InputError("a PuLP solver is used only by the method ilp")


def _to_warm_start(
    problem: Problem, start: Result | Strings | None
) -> Result | tuple[String, ...] | None:
    if not isinstance(start, Result):
        return None if start is None else to_strings(problem.corpus, start, "warm_start")
    if start.problem.corpus != problem.corpus or start.problem.longest != problem.longest:
        raise InputError("a warm start must have the same corpus and k: or pass its dictionary")
    return start


def _search(run: Run, method: str | None = None) -> None:
    resolve_name(f"{__package__}.{METHODS[method or run.options.method].search}")(run)


def _search_at_plain_lams(run: Run) -> None:
    if METHODS[run.options.method].needs_plain_lam and bracketing.is_needed(run):
        if run.options.method == "exact":  # a good answer at λ itself comes first
            _search(run, "anytime")
            run.checkpoint()
        bracketing.search(run, _search)
    _search(run)

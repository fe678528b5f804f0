"""Finding every breakpoint by solving where two known solutions cost the same."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import Any, Generic

from ..._support.clock import Clock
from ..._support.rationals import Number, round_up, to_fraction, to_integer, to_seconds
from ...checker.path import proved_floors
from ...checker.tree import proved_bound, relaxed_bound
from ...checker.verdict import InvalidProof
from ...core.certificate import Fix, Prices, Proof
from ...core.corpus import Corpus
from ...core.costs import CostModel, PointerCost, StringCost
from ...core.cover import Cover, feasible_cover, first_cover
from ...core.path import (
    Curve,
    Floor,
    LambdaPath,
    Line,
    Solution,
    Step,
    has_impossible_bound,
    lower_envelope,
    problem_at,
)
from ...core.problem import Problem
from ...core.rational_cover import RationalCover
from ...core.result import Result
from ...core.spans import Spans
from ...errors import InputError, NoCoverFound
from ...formulations.program import Size
from ...solvers.encoding import cheapest_pointers
from ...solvers.solving import solve
from ..sweep import problem_of
from ..workers import Jobs, LostWorker, worker_count, workers_at
from .exact_lp import seconds_to_set_up
from .lp_stretch import Stretch, Traced, trace_stretch

SECONDS_A_SOLVE = 60
MANY_POINTERS = 2_500_000  # with more, one solve can use every core, and copies take much memory
PLAIN_DENOMINATOR = 1000
LARGE_TREE = 2**20  # nodes × tokens: one that proves no optimum is not worth that much memory


def lambda_path(
    corpus: Problem | Corpus | LambdaPath,
    k: int | None = None,
    *,
    low: Number | None = None,
    high: Number | None = None,
    lp: bool | None = None,
    costs: str | CostModel | None = None,
    string_cost: StringCost | None = None,
    pointer_cost: PointerCost | None = None,
    method: str = "exact",
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] | None = None,
    prove: bool | None = None,
) -> LambdaPath:
    """Find the optimum at every λ, as an exact piecewise linear function.

    Under any rules and weights, this is concave and piecewise linear::

        f(λ) = min over covers of (dictionary cost + λ · pointer cost)

    A solve where two known lines cross either finds a cheaper line or proves a breakpoint (Eisner
    and Severance, 1976), so each takes about two solves. At a limit or on Ctrl-C, the path comes
    back with its open segments marked.

    Parameters
    ----------
    corpus : Problem, Corpus or LambdaPath
        A problem keeps its k, costs, rules and weights. Its own λ plays no part. A path is
        continued: it keeps its solutions, and those bounds whose proofs hold.
    k, costs, string_cost, pointer_cost : optional
        As for `Problem`. Those that are given replace a problem's own.
    low, high : number or str, optional
        The range of λ; by default from 0 to infinity, or that of the path.
    lp : bool, optional
        False leaves out the LP, and so the integrality gap.
    method, seed : optional
        As for `solve`.
    time_limit : float, optional
        Seconds for the whole path. Without it each solve may take 60; ``math.inf`` lifts that too.
    threads : int, optional
        How many cores to use; by default all.
    jobs : int, optional
        How many solves share those cores; by default one for each.
    scheduler : str, optional
        The address of a Dask scheduler that runs the solves.
    progress : callable, optional
        Is handed a line of text as the work goes on.
    prove : bool, optional
        By default each bound keeps its proof, for `check`. True and False are as for `solve`.

    Raises
    ------
    InputError
        If a limit comes before any cover within the budget is found.
    InfeasibleError
        If no cover keeps the rules.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, lambda_path
    >>> corpus = Corpus.from_texts(["manamana"], unit="char")
    >>> path = lambda_path(corpus, k=8)
    >>> [str(lam) for lam in path.breakpoints], path.objective(1)
    (['1/6', '4'], Fraction(6, 1))
    >>> lambda_path(Problem(corpus, k=8, max_strings=1)).breakpoints
    (Fraction(4, 1),)
    >>> lambda_path(lambda_path(corpus, time_limit=0)).proved
    True
    """
    clock = Clock(to_seconds(time_limit))
    earlier = corpus if isinstance(corpus, LambdaPath) else None
    changes = {"k": k, "costs": costs, "string_cost": string_cost, "pointer_cost": pointer_cost}
    if isinstance(corpus, LambdaPath):
        problem = problem_of(corpus.problem, lam=low, **changes)
        if problem != corpus.problem.with_lam(problem.lam) or (lp is False and corpus.lp):
            raise InputError("a path goes on with its own k, costs, rules and LP: leave them out")
        high = corpus.segments[-1].high if high is None else high
        lp = lp or corpus.lp is not None
    else:
        problem = problem_of(corpus, lam=0 if low is None else low, **changes)
    end = None if high in (None, math.inf, "inf") else to_fraction(high, "the highest λ")
    if end is not None and end < problem.lam:
        raise InputError(f"the range of λ runs backwards, from {problem.lam} to {end}")

    jobs, threads = _share_cores(problem, jobs, threads, scheduler)
    options: dict[str, Any] = {"method": method, "seed": seed, "threads": threads, "prove": prove}
    allowance = SECONDS_A_SOLVE if time_limit is None else clock.limit
    search = Search(
        problem, end, lp is None or lp, options, allowance, progress or (lambda _: None)
    )
    if earlier is not None:
        search.go_on_from(earlier)
    try:
        with workers_at(scheduler) as client, closing(Jobs(jobs, client, _warm_up)) as under_way:
            search.trace(under_way, Clock(clock.limit) if earlier else clock)
    except KeyboardInterrupt:
        search.stop_reason = "interrupted"
    except LostWorker as error:
        warnings.warn(f"{error}. The path so far is kept", stacklevel=2)
        search.stop_reason = "solver_failed"
    return search.finish(clock.seconds + (earlier.seconds if earlier else 0))


def _share_cores(
    problem: Problem, jobs: int | None, threads: int | None, scheduler: str | None
) -> tuple[int, int]:
    """How many solves run at once on this machine, and the threads of each."""
    cores = worker_count(-1) if threads is None else to_integer(threads, "threads", least=1)
    if scheduler:
        return 1, threads or 1
    if jobs is None:
        jobs = cores if Size.of(problem).pointers < MANY_POINTERS else 1
    return worker_count(jobs), max(1, cores // worker_count(jobs))


class Findings(Generic[Solution]):
    """All that is known of one curve. It is true after every step, so Ctrl-C loses nothing."""

    def __init__(self, line: Line, first: Solution, floor: Floor, prove: bool) -> None:
        self.solutions: dict[Line, Solution] = {line: first}
        self.floor = floor
        self.steps: list[Step] | None = [] if prove else None

    def add(self, line: Line, solution: Solution, corpus: Corpus) -> None:
        if line not in self.solutions:  # one from another process has its own copy of the corpus
            self.solutions[line] = replace(solution, corpus=corpus)

    def add_bound(self, lam: Fraction | None, bound: Fraction, proof: Proof | None) -> None:
        if bound > self.floor.at(lam):
            if self.steps is not None:
                self.steps.append(Step(lam, proof))
            self.floor = self.floor.raised(lam, bound)

    def go_on_from(self, curve: Curve[Solution], proved: Floor) -> None:
        """Where proofs are kept, a bound counts only as far as its own proof was verified."""
        self.solutions |= {(s.dictionary_cost, s.pointer_cost): s.cover for s in curve.segments}
        floor = curve.floor if self.steps is None and curve.steps is None else proved
        self.floor = floor.raised(None, self.floor.least_slope)
        if self.steps is not None:
            self.steps += curve.steps or ()

    def drop_spare_steps(self) -> None:
        """For the LP, each of whose steps stands alone: those at the floor's corners are enough."""
        if self.steps is not None:
            corners = {None, *(lam for lam, _ in self.floor.points)}
            self.steps = [step for step in self.steps if step.lam in corners]

    def curve(self, low: Fraction, high: Fraction | None) -> Curve[Solution]:
        segments = lower_envelope(self.solutions, self.floor, low, high)
        return Curve(segments, self.floor, steps=None if self.steps is None else tuple(self.steps))


class Search:
    """The LP goes first: its bounds and its whole solutions spare the ILP many solves.

    Answers are taken in the order in which they were asked for, so the cores change none.
    """

    def __init__(
        self,
        problem: Problem,
        high: Fraction | None,
        with_lp: bool,
        options: dict[str, Any],
        allowance: float,
        progress: Callable[[str], None],
    ) -> None:
        """Each solve has these `options`, and may take `allowance` seconds."""
        self.problem, self.high, self.options, self.progress = problem, high, options, progress
        self.allowance, self.stop_reason = allowance, "time_limit"
        solve(Problem(Corpus.from_tokens([])), **options)  # refuses bad options before any work
        self._lp_seconds = seconds_to_set_up(problem) if with_lp else 0
        cheapest = cheapest_pointers(problem.replace(max_strings=None))
        floor = Floor.through([], least_slope=cheapest.cost_line(problem)[1])
        cover, prove = self._first_cover(cheapest), options["prove"] is not False
        line, whole = cover.cost_line(problem), RationalCover.from_cover(cover)
        self.ilp = Findings(line, cover, floor, prove)
        self.lp = Findings(line, whole, floor, prove) if with_lp else None
        self._range, self._is_lp_open = _plain_range(problem, high, line), with_lp

    def go_on_from(self, earlier: LambdaPath) -> None:
        self.progress("checking the proofs so far")
        try:
            floors = proved_floors(earlier)
        except InvalidProof as error:
            raise InputError(f"cannot go on from this path: a proof is invalid: {error}") from None
        self.ilp.go_on_from(earlier, floors["ILP"])
        if self.lp is not None and earlier.lp is not None:
            self.lp.go_on_from(earlier.lp, floors["LP"])

    def trace(self, jobs: Jobs, clock: Clock) -> None:
        """Under a limit, short solves come first, so that one hard λ cannot take all the time."""
        is_limited = math.isfinite(clock.limit)
        self._trace_lp(jobs, Clock(clock.left / 3))
        for share in (1 / 50, 1 / 10, 1) if is_limited else (1,):
            self._trace_ilp(jobs, share * self.allowance, clock)
        if is_limited:
            self._trace_lp(jobs, clock)

    def _trace_lp(self, jobs: Jobs, clock: Clock) -> None:
        if (lp := self.lp) is None or clock.left < self._lp_seconds:
            return

        def start(stretch: Stretch) -> None:
            if clock.left > self._lp_seconds:
                jobs.add(partial(trace_stretch, self.problem, stretch, self.allowance), clock, take)

        def take(traced: Traced) -> None:
            self._take_lp(lp, traced)
            for stretch in traced.rest:
                start(stretch)

        for stretch in self._open_stretches(lp):
            start(stretch)
        while jobs:
            self.progress(f"LP: {len(lp.solutions):,} solutions found")
            jobs.take_next()
        self._is_lp_open = not lp.curve(*self._range).proved

    def _trace_ilp(self, jobs: Jobs, allowance: float, clock: Clock) -> None:
        tried: set[Fraction | None] = set()
        while True:
            curve = self.ilp.curve(*self._range)
            for lam in self._open_corners(curve, tried) if clock.left > 0 else ():
                tried.add(lam)
                problem = problem_at(self.problem, lam)
                bound = round_up(self.ilp.floor.at(lam), problem.grid)
                self.ilp.add_bound(lam, bound, proof=None)
                cover = (curve.segments[-1] if lam is None else curve.segment(lam)).cover
                if (known := Result(problem, cover, bound, "path", "time_limit")).gap:
                    job = partial(_improve, known, self.options, allowance)
                    jobs.add(job, clock, partial(self._take_ilp, lam))
            if not jobs:
                return
            proved = sum(segment.proved for segment in curve.segments)
            self.progress(f"ILP: {proved:,} of {len(curve.segments):,} segments proved")
            jobs.take_next()

    def finish(self, seconds: float) -> LambdaPath:
        ilp, lp = self.ilp.curve(self.problem.lam, self.high), None
        if self.lp is not None:
            for line, cover in self.ilp.solutions.items() if self._is_lp_open else ():
                self.lp.solutions.setdefault(line, RationalCover.from_cover(cover))
            self.lp.drop_spare_steps()
            lp = self.lp.curve(self.problem.lam, self.high)
        proved = ilp.proved and (lp is None or lp.proved)
        reason = "proved" if proved and self.stop_reason != "interrupted" else self.stop_reason
        path = LambdaPath(
            ilp.segments, ilp.floor, self.problem, lp, reason, seconds, steps=ilp.steps
        )
        if has_impossible_bound(path):
            raise AssertionError("a bound lies above a solution: this is a bug")
        return path

    def _first_cover(self, cheapest: Cover) -> Cover:
        with suppress(InputError):
            return feasible_cover(self.problem, cheapest.spans)
        if (cover := first_cover(self.problem)) is not None:
            return cover
        plain = self.problem.with_lam(1)
        return solve(plain, time_limit=self.allowance, gap=1, **self.options).cover

    def _open_stretches(self, lp: Findings[RationalCover]) -> Iterator[Stretch]:
        curve, slope = lp.curve(*self._range), lp.floor.least_slope
        last_slope = slope if any(line[1] == slope for line in lp.solutions) else None
        of_strings, of_pointers = self.problem.effective_costs.steps
        width = (of_strings or Fraction(1)) / (of_pointers or 1) / 16
        for proved, group in groupby(curve.segments, key=lambda segment: segment.proved):
            if not proved:
                run = list(group)
                yield Stretch(run[0].low, run[-1].high, width, last_slope)

    def _open_corners(
        self, curve: Curve[Cover], tried: set[Fraction | None]
    ) -> list[Fraction | None]:
        """Each new λ where the best known cost bends and is not proved, the widest gap first.

        Under a budget even the last slope takes a solve, which comes first, at λ = None.
        """
        (low, high), gaps = self._range, dict[Fraction | None, Fraction]()
        if high is None and curve.segments[-1].pointer_cost > curve.floor.least_slope:
            gaps[None] = Fraction(1)
        for lam in sorted({low, *curve.breakpoints, high or low}.difference(tried)):
            if (cost := curve.objective(lam)) > (bound := curve.floor.at(lam)):
                gaps[lam] = 1 - bound / cost
        return sorted((lam for lam in gaps if lam not in tried), key=lambda lam: -gaps[lam])

    def _take_lp(self, lp: Findings[RationalCover], traced: Traced) -> None:
        for line, solution in traced.solutions.items():
            lp.add(line, solution, self.problem.corpus)
            if solution.denominator == 1 and line not in self.ilp.solutions:
                spans = Spans(solution.positions, solution.lengths)
                self._add_cover(feasible_cover(self.problem, spans))
        for lam, proof in traced.steps:
            assert proof is not None and proof.bound is not None
            lp.add_bound(lam, proof.bound, proof)
            self.ilp.floor = self.ilp.floor.raised(lam, proof.bound)  # the LP's step proves it too
        lp.drop_spare_steps()
        if traced.stop_reason != "proved":
            self.stop_reason = traced.stop_reason

    def _take_ilp(self, lam: Fraction | None, result: Result | None) -> None:
        if result is None:
            return
        self._add_cover(result.cover)
        bound, proof = result.lower_bound, result.proof
        if self.ilp.steps is not None:  # a path with proofs claims no more than they show
            bound = None if proof is None else proof.bound
        self.ilp.add_bound(lam, bound or Fraction(0), proof)
        if lam is not None and proof is not None and self.lp is not None and self._is_lp_open:
            # Any prices bound the LP too, which helps where the simplex ran out of time.
            leaf = _first_leaf(proof)
            self.lp.add_bound(lam, relaxed_bound(self.problem, lam, leaf), leaf)
        if result.status != "optimal":
            self.stop_reason = result.stop_reason
        elif bound != result.lower_bound:
            self.stop_reason = "size"

    def _add_cover(self, cover: Cover) -> None:
        self.ilp.add(cover.cost_line(self.problem), cover, self.problem.corpus)


def _warm_up() -> None:
    """Load the libraries and the kernels, in a process that is to help."""
    solve(Problem(Corpus.from_texts(["aabbaababbbabaaabbbabaababbaaba"], unit="char")), threads=1)


def _improve(
    known: Result, options: dict[str, Any], allowance: float, seconds: float
) -> Result | None:
    if seconds <= 0:
        return None
    try:
        limit = min(allowance, seconds)
        result = solve(known.problem, time_limit=limit, warm_start=known, **options)
    except NoCoverFound:  # by a method that takes no warm start
        return None
    proof, tokens = result.proof, known.problem.corpus.token_count
    if options["prove"] is None and result.gap and proof and len(proof.nodes) * tokens > LARGE_TREE:
        leaf = _first_leaf(proof)
        return replace(result, proof=replace(leaf, bound=proved_bound(known.problem, leaf)))
    return result


def _first_leaf(tree: Proof) -> Proof:
    first = next(node for node in tree.nodes if isinstance(node, Prices | Fix))
    values = (first.prices if isinstance(first, Fix) else first).values
    return Proof(tree.denominator, (Prices(values),))


def _plain_range(
    problem: Problem, high: Fraction | None, line: Line
) -> tuple[Fraction, Fraction | None]:
    """A range that settles the one asked for, with ends that are easy on a solver's arithmetic."""
    # From here on, no saving on this line's dictionary pays for dearer pointers.
    last = math.ceil(line[0] / (problem.effective_costs.steps[1] or 1))

    def plain(lam: Fraction, outwards: Callable[[Fraction], int]) -> Fraction:
        rounded = Fraction(outwards(lam * PLAIN_DENOMINATOR), PLAIN_DENOMINATOR)
        return lam if lam.denominator <= PLAIN_DENOMINATOR else rounded

    low = plain(min(problem.lam, Fraction(last)), math.floor)
    return low, None if high is None or high >= last else plain(high, math.ceil)

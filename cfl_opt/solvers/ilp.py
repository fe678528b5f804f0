"""The textbook ILP, solved by HiGHS or by the caller's PuLP solver."""

from __future__ import annotations

import math
import tempfile
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .._support.arrays import Floats
from .._support.child import Child, Report
from ..core.cover import first_cover
from ..core.problem import Problem
from ..core.rules import budget_too_small
from ..core.spans import Spans
from ..errors import InputError
from ..formulations.program import Program, Size, require_textbook_size
from ..formulations.pulp_ilp import textbook_model
from .pulp_solvers import Ending, limited, require_usable, run_solver
from .run import Run, Stop

MAX_COST = 2**20  # in units; past this, a solver's tolerances blur whole units
BRIEF_POINTERS = 80
PRECISION = Fraction(1, 10**7)  # the greatest gap that the stop reason `precision` may leave


class Scale(NamedTuple):
    """A solver sees costs in multiples of `unit`, and none above `ceiling`, so bounds hold."""

    unit: Fraction
    ceiling: Fraction
    is_whole: bool  # whether every cost is a whole number of units

    @classmethod
    def of(cls, problem: Problem, known_cost: Fraction | None) -> Scale:
        strings, pointers = problem.effective_costs.greatest_costs
        ceiling = max(strings, problem.lam * pointers * int(problem.corpus.weights.max()))
        if known_cost is not None:  # no optimum pays more than that for one string or pointer
            ceiling = min(ceiling, known_cost + problem.grid)
        unit = max(problem.grid, ceiling / MAX_COST)
        return cls(unit, ceiling, unit == problem.grid)

    def in_units(self, costs: Floats) -> Floats:
        units = np.minimum(costs, float(self.ceiling)) / float(self.unit)
        return np.rint(units) if self.is_whole else units

    def proved(self, bound: float) -> Fraction:
        """A solver's bound, less more than its tolerances could have added."""
        if self.is_whole:
            return math.ceil(bound - min(0.5, 1e-6 * max(1, bound)) - 1e-12 * bound) * self.unit
        return Fraction(bound - 2e-8 * max(bound, MAX_COST)) * self.unit


def search(run: Run) -> None:
    problem = run.problem
    require_textbook_size(problem, "use exact or anytime")
    if run.options.solver is not None:
        require_usable(run.options.solver)
    if (start := first_cover(problem)) is not None:
        run.propose(start.spans)
    scale = Scale.of(problem, run.cost)
    while (reason := _solve_at(run, scale)) in ("converged", "gap") and not scale.is_whole:
        # A cheaper cover lowers the ceiling, and so brings finer costs into the solver's view.
        last, scale = scale, Scale.of(problem, run.cost)
        if 2 * scale.ceiling > last.ceiling:
            is_near = run.cost and run.bound and run.cost - run.bound <= PRECISION * run.cost
            raise Stop("precision" if is_near else reason)
    if reason == "infeasible" and run.cost is None and problem.max_strings is not None:
        raise budget_too_small(problem.rules)
    raise Stop("solver_failed" if reason == "infeasible" else reason)


def _solve_at(run: Run, scale: Scale) -> str:
    """Pass the solver's covers and bounds on to the run, and say why it stopped."""
    run.checkpoint()
    problem, options, endings = run.problem, run.options, list[Ending]()

    def take_bound(bound: float | None) -> None:
        if bound is not None and 0 < bound < 1e19:  # beyond that is a solver's infinity
            proved = scale.proved(bound)
            if run.cost is None or proved <= run.cost:
                run.raise_bound(proved)

    def receive(news: Spans | Ending | float) -> None:
        if isinstance(news, Spans):
            with suppress(InputError):  # a solver with no solution may still give values
                run.propose(news)
        elif isinstance(news, Ending):
            endings.append(news)
            take_bound(news.bound)
        else:
            take_bound(news)
        run.checkpoint()

    solver = options.solver or default_solver(options.threads, options.seed, scale.is_whole)
    program = Program.of(problem)
    program = replace(program, c=scale.in_units(program.c), d=scale.in_units(program.d))
    job = program, solver, time.time() + run.seconds_left
    is_brief = options.solver is None and Size.of(problem).pointers <= BRIEF_POINTERS
    with (
        tempfile.TemporaryDirectory(prefix="cfl-opt-") as scratch,
        Child(_solve, *job, scratch, receive=receive, in_process=is_brief) as child,
    ):
        if not child.wait(run.seconds_left):
            return "time_limit"
    if child.failure is not None:
        warnings.warn(f"the solver failed ({child.failure}); the best so far is kept", stacklevel=1)
        return "solver_failed"
    if endings[0].bound is None and not run.bound:
        run.bound = None
    return endings[0].reason


def default_solver(threads: int = 1, seed: int = 0, is_whole: bool = True) -> Any:
    import pulp

    # By default w = 1 − 10⁻⁶ counts as whole, which takes as much off the bound.
    strict = {} if is_whole else {"mip_feasibility_tolerance": 1e-9}
    return pulp.HiGHS(msg=False, gapRel=0, threads=threads, random_seed=seed % 2**31, **strict)


def _solve(report: Report, program: Program, solver: Any, deadline: float, scratch: str) -> None:
    """Reports each cover as `Spans`, each better bound as a float, and last an `Ending`."""
    import pulp

    model, w, _ = textbook_model(program)
    best = 0.0

    def report_cover(values: Floats) -> None:
        report(Spans(program.start[values > 0.5], program.length[values > 0.5]))

    def report_values(columns: dict[str, int], values: Floats) -> None:
        report_cover(values[[columns[variable.name] for variable in w]])

    def report_bound(bound: float) -> None:
        nonlocal best
        if best < bound:
            report(best := bound)

    # Other solvers show their best only if they stop by themselves.
    seconds = math.inf if isinstance(solver, pulp.HiGHS) else 0.9 * (deadline - time.time())
    solver = limited(solver, seconds)
    solver.tmpDir = scratch
    ending = run_solver(model, solver, report_values, report_bound)
    report_cover(np.array([variable.varValue or 0 for variable in w]))
    report(ending)

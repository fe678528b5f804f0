"""The textbook ILP, solved by HiGHS or by the caller's PuLP solver."""

import copy
import math
import tempfile
import time
import warnings
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from .._support.child import Child, Report
from .._support.highs import own_threads
from ..cover import Spans, first_cover
from ..errors import InputError
from ..formulations.program import Program, Size
from ..formulations.pulp_ilp import require_textbook_size, textbook_model
from ..problem import Problem
from .run import Options, Run, Stop

MAX_COST = 2**20  # in units; past this, a solver's tolerances blur whole units
BRIEF_POINTERS = 80
USUAL_GAP = 1e-4  # within which most solvers say "optimal"
HARMLESS_OPTIONS = {"gapRel", "gapAbs", "threads", "logPath", "timeMode", "warmStart", "keepFiles"}


def search(run: Run) -> None:
    problem, options = run.problem, run.options
    require_textbook_size(problem, "use exact or anytime")
    _require_usable(options.solver)
    if (start := first_cover(problem)) is not None:
        run.propose(start)
    run.checkpoint()
    assert run.cost is not None
    unit, ceiling = _cost_range(problem, run.cost)
    program = Program.of(problem, lambda cost: min(cost, ceiling) // unit)

    def receive(news: Spans | float) -> None:
        if isinstance(news, Spans):
            with suppress(InputError):  # a solver with no solution may still give values
                run.propose(news)
        elif run.cost is not None and (bound := _whole_units(news) * unit) <= run.cost:
            run.raise_bound(bound)
        run.checkpoint()

    settings = Options(seed=options.seed, threads=options.threads, solver=options.solver)
    deadline = time.time() + run.seconds_left
    is_brief = options.solver is None and Size.of(problem).pointers <= BRIEF_POINTERS
    with (
        tempfile.TemporaryDirectory(prefix="cfl-opt-") as scratch,
        Child(
            _solve, program, settings, deadline, scratch, receive=receive, in_process=is_brief
        ) as child,
    ):
        if not child.wait(run.seconds_left):
            raise Stop("time_limit")
    if child.failure is not None:
        warnings.warn(f"the solver failed ({child.failure}); the best so far is kept", stacklevel=1)
        raise Stop("solver_failed")
    if run.seconds >= 0.8 * options.time_limit:
        raise Stop("time_limit")
    if unit != problem.grid:
        raise Stop("precision")


def _require_usable(solver: Any) -> None:
    if solver is not None:
        import pulp

        if not isinstance(solver, pulp.LpSolver):
            raise InputError(
                f"solver must be a PuLP solver such as pulp.HiGHS(), not {solver!r:.60}"
            )
        if not solver.available():
            raise InputError(f"PuLP's {type(solver).__name__} is not installed")


def _cost_range(problem: Problem, known_cost: Fraction) -> tuple[Fraction, Fraction]:
    """A unit and a ceiling that make costs moderate integers. Both only lower, so bounds hold."""
    strings, pointers = problem.costs.distinct_costs(problem.longest)
    ceiling = min(max(*strings, problem.lam * max(pointers)), known_cost + problem.grid)
    return problem.grid * max(1, math.ceil(ceiling / problem.grid / MAX_COST)), ceiling


def _whole_units(bound: float) -> int:
    """Round a solver's bound up, after taking off more than its tolerances could have added."""
    return math.ceil(bound - min(0.5, 1e-6 * max(1, bound)) - 1e-12 * bound)


def _solve(report: Report, program: Program, run: Options, deadline: float, scratch: str) -> None:
    """Reports each cover as `Spans`, and each bound as a float."""
    import pulp

    model, w = textbook_model(program)
    solver = copy.copy(run.solver) or pulp.HiGHS(
        msg=False, gapRel=0, threads=run.threads, random_seed=run.seed % 2**31
    )
    solver.tmpDir = scratch

    def report_cover(values: Any) -> None:
        chosen = np.asarray(values, dtype=float) > 0.5
        report(Spans(program.start[chosen], program.length[chosen]))

    if isinstance(solver, pulp.HiGHS):
        # PuLP 3 says "Optimal" after a time-out, so covers and bounds come from HiGHS itself.
        solver.callSolver = lambda *_, **__: _follow(model, w, solver.mip, report_cover, report)
        model.solve(solver)
        return
    if math.isfinite(deadline):  # other solvers show their best only if they stop by themselves
        left = max(1, int(0.9 * (deadline - time.time())))
        solver.timeLimit = min(solver.timeLimit or left, left)
    started = time.perf_counter()
    outcome = model.solve(solver)
    report_cover([variable.varValue or 0 for variable in w])
    in_time = time.perf_counter() - started < 0.5 * (solver.timeLimit or math.inf)
    if in_time and _claims_optimum(model, solver, outcome):
        gap = max(USUAL_GAP, solver.optionsDict.get("gapRel") or 0)
        report((1 - gap) * model.objective.value() - (solver.optionsDict.get("gapAbs") or 0))


def _follow(model: Any, w: list[Any], is_mip: bool, report_cover: Report, report: Report) -> None:
    """Run HiGHS on the model that PuLP has loaded into it."""
    highs, best = model.solverModel, 0.0
    column_of = {variable.name: column for column, variable in enumerate(model.variables())}
    columns = np.array([column_of[variable.name] for variable in w])

    def report_bound(bound: float) -> None:
        nonlocal best
        if is_mip and best < bound < math.inf:
            report(best := bound)

    highs.cbMipImprovingSolution += lambda event: report_cover(event.data_out.mip_solution[columns])
    highs.cbMipInterrupt += lambda event: report_bound(event.data_out.mip_dual_bound)
    with own_threads():
        highs.run()
    if (solution := highs.getSolution()).value_valid:
        report_cover(np.asarray(solution.col_value)[columns])
        report_bound(highs.getInfo().mip_dual_bound)


def _claims_optimum(model: Any, solver: Any, outcome: Any) -> bool:
    """Whether one of PuLP's own solvers says so, with no option that could have cut it short."""
    is_plain = (
        type(solver).__module__.startswith("pulp.")
        and not solver.options
        and not getattr(solver, "solver_params", None)
        and {name for name, value in solver.optionsDict.items() if value} <= HARMLESS_OPTIONS
    )
    status = outcome.status if hasattr(outcome, "status") else model.sol_status  # PuLP 4, or 3
    return bool(is_plain and status == 1)

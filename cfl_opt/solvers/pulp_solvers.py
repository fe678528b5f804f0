"""Run a PuLP solver, and find out what PuLP does not say: why it stopped, and what it proved.

PuLP 3 reports "Optimal" after a time-out and within any gap. So HiGHS and SCIP are asked
directly, and any other solver is believed only if we understand every setting that it has.
"""

import copy
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from .._support.arrays import Floats
from .._support.highs import own_threads
from ..errors import InputError

USUAL_GAP = 1e-4  # within which most solvers say "optimal"
UNDERSTOOD_SETTINGS = {
    *("gapRel", "gapAbs", "timeLimit", "timeMode", "threads", "warmStart", "mip", "msg"),
    *("optionsDict", "logPath", "path", "tmpDir", "keepFiles"),
}
HIGHS_REASONS = {
    "kOptimal": "converged",
    **dict.fromkeys(("kInfeasible", "kUnbounded", "kUnboundedOrInfeasible"), "infeasible"),
    "kTimeLimit": "time_limit",
    **dict.fromkeys(("kSolutionLimit", "kIterationLimit", "kMemoryLimit"), "solver_limit"),
    **dict.fromkeys(("kObjectiveBound", "kObjectiveTarget", "kInterrupt"), "solver_limit"),
}
SCIP_REASONS = {
    "optimal": "converged",
    **dict.fromkeys(("infeasible", "unbounded", "inforunbd"), "infeasible"),
    "gaplimit": "gap",
    "timelimit": "time_limit",
    "userinterrupt": "interrupted",
    **dict.fromkeys(("nodelimit", "totalnodelimit", "stallnodelimit"), "node_limit"),
}


class Ending(NamedTuple):
    """A `stop_reason` or `infeasible`, and the solver's bound if it can be read.

    Solvers do not always tell an unbounded model from an infeasible one, so `infeasible` is both.
    """

    reason: str
    bound: float | None = None


def require_usable(solver: Any) -> None:
    import pulp

    if not isinstance(solver, pulp.LpSolver):
        raise InputError(f"solver must be a PuLP solver such as pulp.HiGHS(), not {solver!r:.60}")
    if not solver.available():
        raise InputError(f"PuLP's {type(solver).__name__} is not installed")


def limited(solver: Any, seconds: float) -> Any:
    """A copy of the solver that stops by itself within so many seconds."""
    solver = copy.copy(solver)
    if math.isfinite(seconds):
        solver.timeLimit = min(solver.timeLimit or math.inf, max(1, int(seconds)))
    return solver


def run_solver(
    model: Any,
    solver: Any,
    on_values: Callable[[dict[str, int], Floats], None] = lambda columns, values: None,
    on_bound: Callable[[float], None] = lambda bound: None,
) -> Ending:
    """Solve the model, which leaves values in its variables. They may be no solution at all.

    As it goes, HiGHS also calls `on_bound`, and `on_values` with the column of each name.
    """
    import pulp

    if isinstance(solver, pulp.HiGHS):
        return _run_highs(model, copy.copy(solver), on_values, on_bound)
    started = time.perf_counter()
    outcome = model.solve(solver)
    if isinstance(solver, pulp.SCIP_PY):
        scip = model.solverModel
        return Ending(SCIP_REASONS.get(scip.getStatus(), "solver_limit"), scip.getDualbound())
    return _reported_ending(model, solver, outcome, time.perf_counter() - started)


def _run_highs(
    model: Any,
    solver: Any,
    on_values: Callable[[dict[str, int], Floats], None],
    on_bound: Callable[[float], None],
) -> Ending:
    endings = []

    def bound(info: Any) -> float:
        # With a cut-off, HiGHS has looked no further than that.
        return float(min(info.mip_dual_bound, solver.optionsDict.get("objective_bound", math.inf)))

    def run(*_: object, **__: object) -> None:
        highs = model.solverModel
        columns = {variable.name: column for column, variable in enumerate(model.variables())}
        highs.cbMipImprovingSolution += lambda e: on_values(columns, e.data_out.mip_solution)
        highs.cbMipInterrupt += lambda e: on_bound(bound(e.data_out))
        with own_threads():
            highs.run()
        info = highs.getInfo()
        is_mip = info.mip_node_count >= 0
        endings.append(
            Ending(_highs_reason(highs, solver.optionsDict), bound(info) if is_mip else None)
        )
        if (solution := highs.getSolution()).value_valid:
            for variable, value in zip(model.variables(), solution.col_value, strict=True):
                variable.varValue = value

    solver.callSolver = run
    try:
        model.solve(solver)
    except KeyError:  # PuLP 3 has no name for some of HiGHS's limits
        if not endings:
            raise
    return endings[0] if endings else Ending("solver_failed")


def _highs_reason(highs: Any, options: dict[str, Any]) -> str:
    info = highs.getInfo()
    reason = HIGHS_REASONS.get(highs.getModelStatus().name, "solver_failed")
    if reason == "solver_limit" and info.mip_node_count >= options.get("mip_max_nodes", math.inf):
        return "node_limit"
    if reason in ("converged", "infeasible") and "objective_bound" in options:
        return "solver_limit"
    is_short = 1e-9 < info.mip_gap < math.inf
    return "gap" if reason == "converged" and is_short else reason


def _reported_ending(model: Any, solver: Any, outcome: Any, seconds: float) -> Ending:
    import pulp

    is_cbc = isinstance(solver, pulp.COIN_CMD)
    status = outcome.status if hasattr(outcome, "status") else model.sol_status  # PuLP 4, or 3
    is_optimal = status == 1 or getattr(status, "name", "") == "GapLimit"
    is_infeasible = status in (-1, -2) or outcome in (-1, -2)
    settings = {name: x for name, x in (vars(solver) | solver.optionsDict).items() if x}
    is_late = seconds >= 0.5 * (solver.timeLimit or math.inf)
    if is_late and not (is_cbc and is_optimal):  # some say "optimal" or "infeasible" even then
        return Ending("time_limit")
    if not (is_optimal or is_infeasible):
        return Ending("node_limit" if "maxNodes" in settings else "solver_limit")
    understood = UNDERSTOOD_SETTINGS | ({"maxNodes"} if is_cbc else set())
    if not type(solver).__module__.startswith("pulp.") or settings.keys() - understood:
        return Ending("converged" if is_optimal else "solver_limit")
    if is_infeasible:
        return Ending("infeasible")
    relative, absolute = (settings.get(name, 0) for name in ("gapRel", "gapAbs"))
    cost = sum(weight * (variable.varValue or 0) for variable, weight in model.objective.items())
    bound = (1 - max(relative, 0 if is_cbc else USUAL_GAP)) * cost - absolute
    return Ending("gap" if relative or absolute or not is_cbc else "converged", bound)

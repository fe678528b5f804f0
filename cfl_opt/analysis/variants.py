"""A sweep's row for a program that the user has changed. It all rests on the solver's word."""

from collections.abc import Callable
from typing import Any

from ..core.problem import Problem
from ..errors import InfeasibleError, InputError, NoCoverFound
from ..formats.sweep import CHANGED, COLUMNS, Row, integrality_gap
from ..models.in_pulp import PulpModel, model_digest
from ..relaxation.outcome import tidy
from ..solvers.ilp import default_solver

Change = Callable[[PulpModel], object]

INFEASIBLE = {"status": "infeasible", "stop_reason": "infeasible"}


def variant_digest(problem: Problem, change: Change) -> str | None:
    """Saved rows are keyed by the changed model itself, so an edited function resumes none."""
    model = _changed(problem, change)
    return None if model is None else model_digest(model.model)


def compare_variant(
    problem: Problem, change: Change, time_limit: float, threads: int, **options: Any
) -> Row:
    """The `COLUMNS`, with None where there is no value. Saved rows go by this module and name."""
    row: Row = dict.fromkeys(COLUMNS)
    row |= {"lam": str(problem.lam), "exact": {}, "objective_of": CHANGED}
    model, solver = _changed(problem, change), default_solver(threads, options["seed"])
    solver.gapRel = float(options["gap"])
    lp = INFEASIBLE if model is None else _outcome(_lp, model, solver, time_limit)
    row |= {f"lp_{name}": value for name, value in lp.items()}
    if model is None or lp is INFEASIBLE:
        return row | INFEASIBLE
    row |= _outcome(_ilp, model, solver, time_limit)
    # The LP bounds the ILP too, which HiGHS may not have got as far as to show.
    value, relaxed = row["objective"], row["lp_objective"]
    bounds = [bound for bound in (model.bound, relaxed) if bound is not None]
    if bounds and row["status"] != "infeasible":
        row["lower_bound"] = bound = max(bounds) if value is None else min(max(bounds), value)
        if value is not None and relaxed is not None:
            row |= _gaps(bound, value, relaxed)
    return row


def _changed(problem: Problem, change: Change) -> PulpModel | None:
    """None if the problem's own rules leave no cover."""
    try:
        model = PulpModel(problem)
    except InfeasibleError:
        return None
    change(model)
    if model.model.sense != 1:
        raise InputError("a sweep minimises: negate the objective of the changed model")
    return model


def _outcome(solve: Callable[..., Row], *arguments: Any) -> Row:
    try:
        return solve(*arguments)
    except InfeasibleError:
        return INFEASIBLE
    except NoCoverFound as error:
        return {"status": "unknown", "stop_reason": error.stop_reason}


def _lp(model: PulpModel, solver: Any, seconds: float) -> Row:
    value, c = model.relax(solver, time_limit=seconds), model.problem.effective_costs.string_cost
    z = {string: share for string, variable in model.z.items() if (share := variable.value())}
    return {
        **{"objective": value, "lower_bound": value},
        **{"status": "optimal", "stop_reason": "converged"},
        "dictionary_size": tidy(sum(z.values())),
        "dictionary_cost": tidy(sum(c(string) * share for string, share in z.items())),
    }


def _ilp(model: PulpModel, solver: Any, seconds: float) -> Row:
    result = model.solve(solver, time_limit=seconds)
    return {
        **{"objective": model.value, "status": model.status, "stop_reason": result.stop_reason},
        "dictionary_size": len(result.dictionary),
        "dictionary_cost": float(result.dictionary_cost),
        "pointer_count": result.pointer_count,
    }


def _gaps(bound: float, value: float, lp: float) -> Row:
    """(ILP − LP) / |ILP| is monotone on either side of 0, and has no limit where ILP may be 0."""
    ends = [integrality_gap(ilp, lp) for ilp in (bound, value)]
    if lp < 0 and bound <= 0 <= value:
        return {}
    return {"integrality_gap_low": min(ends), "integrality_gap_high": max(ends)}

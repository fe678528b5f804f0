"""General solvers on the textbook model's MPS file. Each runs in a process of its own.

A peer reports None once its model is loaded, and then (objective, bound) pairs.
"""

import math
import time
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cfl_opt._support.child import Child, Report

GRACE_SECONDS = 2  # for a solver that stops by itself to hand its answer over


def highs(report: Report, path: str, threads: int, limit: float) -> None:
    import highspy

    solver = highspy.Highs()
    options = {"output_flag": False, "threads": threads, "mip_rel_gap": 0.0, "time_limit": limit}
    for option, value in options.items():
        solver.setOptionValue(option, value)
    solver.readModel(path)

    known: tuple[float, float] | None = None

    def follow(event: Any) -> None:  # it can overrun its limit by minutes, and is then ended
        nonlocal known
        if known != (now := (event.data_out.mip_primal_bound, event.data_out.mip_dual_bound)):
            report(known := now)

    report(None)
    solver.cbMipImprovingSolution += follow
    solver.cbMipInterrupt += follow
    solver.run()
    report((solver.getInfo().objective_function_value, solver.getInfo().mip_dual_bound))


def scip(report: Report, path: str, threads: int, limit: float) -> None:
    import pyscipopt

    solver = pyscipopt.Model()
    solver.hideOutput()
    solver.readProblem(path)
    solver.setParams({"limits/time": limit, "lp/threads": threads})
    report(None)
    solver.optimize()
    report((solver.getPrimalbound(), solver.getDualbound()))


def cp_sat(report: Report, path: str, threads: int, limit: float) -> None:
    from ortools.linear_solver.python import model_builder

    model, solver = model_builder.Model(), model_builder.Solver("sat")
    model.import_from_mps_file(path)
    # A single worker leaves the clauses out of its LP by default, and then has no useful bound.
    solver.set_solver_specific_parameters(f"num_workers:{threads} linearization_level:2")
    solver.set_time_limit_in_seconds(limit)
    report(None)
    status = solver.solve(model)
    if status in (model_builder.SolveStatus.OPTIMAL, model_builder.SolveStatus.FEASIBLE):
        report((solver.objective_value, solver.best_objective_bound))


PEERS = {"HiGHS": (highs, "highspy"), "SCIP": (scip, "pyscipopt"), "CP-SAT": (cp_sat, "ortools")}


def installed() -> list[str]:
    return [name for name, (_, package) in PEERS.items() if find_spec(package)]


def run_peer(name: str, path: Path, grid: Fraction, threads: int, limit: float) -> dict[str, Any]:
    """The peer's own numbers are believed, and its bound is rounded up to the grid."""
    started: float | None = None
    seconds, objective, bound = limit, math.inf, 0.0

    def receive(news: tuple[float, float] | None) -> None:
        nonlocal started, seconds, objective, bound
        if news is None:
            started = time.perf_counter()
            return
        seconds = time.perf_counter() - (started or 0)
        objective, bound = min(objective, news[0]), max(bound, news[1])

    work = PEERS[name][0]
    with Child(work, str(path), threads, float(limit), receive=receive, in_process=False) as child:
        while started is None and not child.wait(0.001):
            pass
        child.wait(limit + GRACE_SECONDS)
    if child.failure:
        raise RuntimeError(f"{name} failed: {child.failure}")
    bound = float(math.ceil(bound / grid - 1e-6) * grid)
    proved = bound >= objective - 1e-6 and seconds <= limit
    return {
        "seconds": seconds if proved else limit,
        "objective": objective if objective < 1e19 else None,
        "bound": bound,
        "proved": proved,
    }

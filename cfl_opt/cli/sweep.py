"""`cfl-opt sweep`"""

from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from .._support.rationals import to_fractions
from .._support.tables import show_number, show_percent, text_table
from ..analysis.batch import Row
from ..analysis.sweep import Sweep, guard_folder, to_budgets
from ..core.problem import Problem
from ..core.result import Progress
from ..formats.sweep import with_fractions
from . import options
from .output import (
    describe_problem,
    describe_progress,
    force_option,
    interval,
    live_status,
    note,
    print_json,
    show,
)
from .source import Source

HEADERS = ("λ", "ILP", "LP", "gap", "strings", "LP Σ z", "pointers", "status")
USUAL_LAMS = "0.25,0.5,1,2,4"


@click.command("sweep")
@options.problem_options_without_budget
@options.lams_option(None)
@click.option(
    "--max-strings",
    "budgets",
    metavar="LIST",
    multiple=True,
    callback=lambda _, __, lists: to_budgets(", ".join(lists)) if lists else None,
    help="A budget, or several to sweep over: 10,20,40 or 10:50:10 (a step) or log:10:1000:5.",
)
@options.method_option()
@options.solver_options
@options.parallel_options
@click.option(
    "--out",
    type=options.OUTPUT_PATH,
    metavar="DIR",
    help="Write the table (CSV, LaTeX) and the figure (PNG, PDF) here, and resume from here.",
)
@click.option(
    "--prove/--no-prove",
    default=None,
    help="Keep the text and the proofs in DIR, for `cfl-opt check DIR`.  [default: with --out]",
)
@force_option
@options.json_option
def command(
    source: Source,
    lams: list[Fraction] | None,
    budgets: list[int] | None,
    limits: dict[str, Any],
    jobs: int,
    scheduler: str | None,
    out: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare the ILP with its LP relaxation across λ, or across budgets.

    λ takes the values 0.25, 0.5, 1, 2 and 4 unless --lam is given; with several budgets, it is 1
    or the instance's own.

    The gap is the integrality gap, (ILP − LP) / ILP. Where a solve stops at its limit, the table
    and the figure show the interval that is known.
    """
    guarded = guard_folder(out, source.files_read(), force)
    problem = source.problem()
    is_over_budgets = budgets is not None and len(budgets) > 1
    lams = lams or ([problem.lam] if is_over_budgets else to_fractions(USUAL_LAMS, "λ"))
    if budgets is not None and not is_over_budgets:
        problem, budgets = problem.replace(max_strings=budgets[0]), None
    work = Sweep(problem, lams, budgets, out, **settings, **limits)
    with guarded:
        try:
            _run(work, jobs, scheduler)
        except KeyboardInterrupt:
            _print(work, as_json)
            if out is not None:
                note("The finished rows are saved: run the same command to go on.")
            raise
        _print(work, as_json)
        work.write()
    if out is not None:
        note(f"Wrote {out / 'sweep'}.csv, .tex, .png and .pdf")


def _run(work: Sweep, jobs: int, scheduler: str | None) -> None:
    with live_status("sweep") as update:

        def watch(problem: Problem | None, point: Progress | None) -> None:
            text = f"{len(work.rows)} of {len(work.cases)} done"
            if problem is not None:
                budget = f", budget {problem.max_strings}" if work.is_over_budgets else ""
                stage = "LP" if point is None else f"ILP  {describe_progress(point)}"
                text += f"  λ = {show_number(problem.lam)}{budget}  {stage}"
            update(text)

        watch(None, None)
        work.run(None, jobs, scheduler, watch)


def _print(work: Sweep, as_json: bool) -> None:
    if as_json:
        print_json(work.to_json())
        return
    rows = [_cells(with_fractions(row)) for row in work.rows]
    headers = ("λ", "budget", *HEADERS[1:]) if work.is_over_budgets else HEADERS
    table = text_table(headers, rows, left=["status"])
    show(describe_problem(work.problem, with_lam=False), "", table)
    if stops := sorted({stop for row in work.rows for stop in _stops(row)}):
        show(f"\nOpen rows show the intervals that are known ({', '.join(stops)}).")
    if any(row["status"] == "infeasible" for row in work.rows):
        show("\nWhere a row is infeasible, its budget is too small for any cover.")


def _stops(row: Row) -> list[str]:
    return [
        f"{name}: {row[f'{prefix}stop_reason']}"
        for name, prefix in (("ILP", ""), ("LP", "lp_"))
        if row[f"{prefix}status"] not in ("optimal", "infeasible")
    ]


def _cells(row: Row) -> list[object]:
    cost, bound, size = show_number(row["objective"]), row["lower_bound"], row["lp_dictionary_size"]
    is_unbounded = bound is None and row["objective"] is not None
    cells = [
        show_number(row["lam"]),
        *([row["max_strings"]] if "max_strings" in row else []),
        f"≤ {cost}" if is_unbounded else interval(show_number(bound), cost),
        interval(show_number(row["lp_lower_bound"]), show_number(row["lp_objective"])),
        interval(
            show_percent(row["integrality_gap_low"]), show_percent(row["integrality_gap_high"])
        ),
        row["dictionary_size"],
        None if size is None else f"{size:.1f}",
        row["pointer_count"],
        "open" if _stops(row) and row["status"] != "infeasible" else row["status"],
    ]
    return [show_number(None) if cell is None else cell for cell in cells]

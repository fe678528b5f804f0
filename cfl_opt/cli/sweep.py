"""`cfl-opt sweep`"""

from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from .._support.tables import show_number, show_percent, text_table, write_csv
from ..analysis.batch import Row, with_fractions
from ..analysis.sweep import COLUMNS, Sweep
from ..result import Progress
from . import options
from .output import (
    describe_problem,
    describe_progress,
    interval,
    live_status,
    note,
    print_json,
    show,
)
from .source import Source

HEADERS = ("λ", "ILP", "LP", "gap", "strings", "LP Σ z", "pointers", "status")


@click.command("sweep")
@options.problem_options
@options.lams_option("0.25,0.5,1,2,4")
@options.method_option()
@options.solver_options
@options.parallel_options
@click.option(
    "--out",
    type=options.OUTPUT_PATH,
    metavar="DIR",
    help="Write sweep.csv and sweep.png here, and resume from the rows saved here.",
)
@options.json_option
def command(
    source: Source,
    lams: list[Fraction],
    method: str,
    limits: dict[str, Any],
    jobs: int,
    scheduler: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Compare the ILP with its LP relaxation across λ.

    The gap is the integrality gap, (ILP − LP) / ILP. Where a solve stops at its limit, the table
    and the figure show the interval that is known.
    """
    work = Sweep(source.problem(), lams, method=method, **limits)
    if out is not None:
        source.prepare_output(out / "sweep.csv")
        source.prepare_output(out / "sweep.png")
    try:
        _run(work, out and out / "rows", jobs, scheduler)
    except KeyboardInterrupt:
        _print(work, as_json)
        if out is not None:
            note("The finished rows are saved: run the same command to go on.")
        raise
    _print(work, as_json)
    if out is not None:
        _write(work, out)


def _run(work: Sweep, folder: Path | None, jobs: int, scheduler: str | None) -> None:
    with live_status("sweep") as update:

        def watch(lam: Fraction | None, point: Progress | None) -> None:
            stage = "LP" if point is None else f"ILP  {describe_progress(point)}"
            now = "" if lam is None else f"  λ = {show_number(lam)}  {stage}"
            update(f"{len(work.rows)} of {len(work.lams)} done{now}")

        watch(None, None)
        work.run(folder, jobs, scheduler, watch)


def _print(work: Sweep, as_json: bool) -> None:
    if as_json:
        print_json(work.to_json())
        return
    rows = [_cells(with_fractions(row)) for row in work.rows]
    table = text_table(HEADERS, rows, left=["status"])
    show(describe_problem(work.problem, with_lam=False), "", table)
    if stops := sorted({stop for row in work.rows for stop in _stops(row)}):
        show(f"\nOpen rows show the intervals that are known ({', '.join(stops)}).")


def _stops(row: Row) -> list[str]:
    return [
        f"{name}: {row[f'{prefix}stop_reason']}"
        for name, prefix in (("ILP", ""), ("LP", "lp_"))
        if row[f"{prefix}status"] != "optimal"
    ]


def _cells(row: Row) -> list[object]:
    cost, bound = show_number(row["objective"]), row["lower_bound"]
    return [
        show_number(row["lam"]),
        f"≤ {cost}" if bound is None else interval(show_number(bound), cost),
        interval(show_number(row["lp_lower_bound"]), show_number(row["lp_objective"])),
        interval(
            show_percent(row["integrality_gap_low"]), show_percent(row["integrality_gap_high"])
        ),
        row["dictionary_size"],
        f"{row['lp_dictionary_size']:.1f}",
        row["pointer_count"],
        "open" if _stops(row) else "optimal",
    ]


def _write(work: Sweep, out: Path) -> None:
    import matplotlib
    import pandas as pd

    from .. import plots

    rows = [with_fractions(row) for row in work.rows]
    write_csv(out / "sweep.csv", rows, COLUMNS)
    matplotlib.use("agg")
    plots.save(plots.sweep(pd.DataFrame(rows))[0], out / "sweep.png")
    note(f"Wrote {out / 'sweep.csv'} and {out / 'sweep.png'}")

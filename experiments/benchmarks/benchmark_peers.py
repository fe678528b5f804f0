"""`exact` beside the textbook model in HiGHS, SCIP and CP-SAT, with equal threads and limits.

The rows are the reference rows that take HiGHS over 1 s, and six freshly seeded ones. SCIP and
CP-SAT come with the `peers` extra.
A peer's time starts once its model is loaded; one that proves nothing counts as the limit.
"""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import instances, peers

PAGE = "docs/benchmarks.md"
MINUTES = 60


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--seed", type=int, default=2, help="of the fresh instances")
    options.add_argument("--threads", type=int, default=1, help="for every solver")
    options.add_argument("--time-limit", type=float, default=60)
    options.add_argument("--jobs", type=int, default=1, help="rows at a time; leave each a core")
    args = options.parse_args(argv)
    rows = [row for row in instances.listed_rows(args) if not row.is_easy]
    rows += [] if args.quick else instances.fresh_rows(args.seed)
    runs = [(row, solver) for row in rows for solver in ("exact", *peers.installed())]
    settings = {"threads": args.threads, "limit": args.time_limit}
    cases = [{"problem": row.problem, "solver": solver, **settings} for row, solver in runs]
    outcomes = common.saved_rows(race, cases, args.out, args.jobs)
    table = pd.DataFrame(
        {**row.labels, "solver": solver, **outcome}
        for (row, solver), outcome in zip(runs, outcomes, strict=True)
    )
    table["gap"] = (1 - table["bound"] / table["objective"]).fillna(1).clip(lower=0).round(9)
    common.publish(args.out, "benchmark_peers", table, draw(table, args.time_limit))
    summarise(table)


def race(problem: cfl.Problem, solver: str, threads: int, limit: float) -> common.Row:
    if solver == "exact":
        instances.warm_up()
        return instances.outcome(cfl.solve(problem, time_limit=limit, threads=threads))
    with tempfile.TemporaryDirectory() as folder:
        model, _ = cfl.export(problem, Path(folder, "model.mps"))
        return peers.run_peer(solver, model, problem.grid, threads, limit)


def summarise(table: pd.DataFrame) -> None:
    wide: Any = table.pivot(index=["kind", "instance", "lam"], columns="solver")
    seconds = wide["seconds"].astype(float)
    best_cover = wide["objective"].astype(float).min(axis=1)
    print("proved:", table.pivot_table("proved", "kind", "solver", "sum"), sep="\n")
    print("rows with a bound above a cover:", (wide["bound"].max(axis=1) > best_cover + 1e-6).sum())
    seconds["best peer"] = seconds.drop(columns="exact").min(axis=1)
    slow = seconds[seconds["HiGHS"] > 1]
    for is_fresh, group in slow.groupby(slow.index.get_level_values("kind") == "fresh"):
        ratios = group.div(group["exact"], axis=0).drop(columns="exact").apply(gmean)
        name = "fresh" if is_fresh else "reference"
        print(f"time over exact's on {len(group)} {name} rows that take HiGHS over 1 s:")
        print(ratios.round(1).to_string())
    print(f"most by which exact trails HiGHS: {(seconds['exact'] - seconds['HiGHS']).max():.3f} s")
    print("gaps where some solver proved nothing:")
    print(wide["gap"][~wide["proved"].all(axis=1)].to_string(float_format="{:.3%}".format))


@common.styled
def draw(table: pd.DataFrame, limit: float) -> Figure:
    figure, ax = common.subplots(size=(7, 4))
    for (solver, rows), marker in zip(
        table.groupby("solver", sort=False), common.palette.MARKERS, strict=False
    ):
        seconds = sorted(rows["seconds"][rows["proved"]])
        counts = [*range(1, len(seconds) + 1), len(seconds)]
        ax.step(
            [*seconds, limit], counts, where="post", marker=marker, markevery=[-1], label=solver
        )
    common.log_scale(ax, "x")
    total = len(table) // table["solver"].nunique()
    ax.set(xlabel="seconds", ylabel=f"instances proved optimal, of {total}", ylim=(0, total + 1))
    figure.legend(loc="outside right center")
    return figure


if __name__ == "__main__":
    main()

"""What each part of `exact` is worth: the same work, with one part switched off at a time.

Parts have no public switches, so this script alone reaches into the solver.
"""

import math
from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import pandas as pd
from scipy.stats import gmean

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.benchmark_scale import spread_sample
from experiments.benchmarks.parts import instances
from experiments.learning.parts.data import load_dataset

PAGE = "docs/benchmarks.md"
MINUTES = 2

# What to replace in cfl_opt.solvers.exact, and by what.
VARIANTS: dict[str, tuple[str, Any] | None] = {
    "everything": None,
    "no cuts": ("cutting.MAX_CUT_ENTRIES", 0),
    "no fixing": ("bounding.fix", lambda *_: 0),
    "no probes": ("branching.MOST_PROBES", 0),
    "no fusion": ("heuristics.FUSION_TOKENS", math.inf),
    "no swaps": ("heuristics.SWAPS", 0.0),
    "no dives": ("heuristics.DIVE_SWEEPS", math.inf),
    "no polishing": (
        "node_lp.Lp.best_prices",
        lambda lp, point: (lp.price(point), lp.space.reduced),
    ),
}
IN_ANYTIME = ("everything", "no swaps", "no dives", "no polishing")
TO_PROVE = {
    "hard": ("run-abc-240", "bases-150", "purines-150", "chars-alice-1000", "words-asyoulik-20000"),
    "reference": ("milton-c500", "alice-w3000", "posts-d20"),  # at λ = 1
}
CORPUS_TOKENS = 500_000


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=5)
    args = options.parse_args(argv)
    listed = {name: instances.listed_rows(args, name) for name in TO_PROVE}
    work = [
        ("prove", row.instance, row.problem, "exact", tuple(VARIANTS))
        for name, rows in listed.items()
        for row in rows
        if row.problem.lam == 1 and (args.quick or row.instance in TO_PROVE[name])
    ]
    if not args.quick:
        hard = {row.instance: row.problem for row in listed["hard"]}
        news = cfl.Problem(spread_sample(load_dataset(args.data, "20news").whole, CORPUS_TOKENS))
        work += [
            (
                "narrow",
                "words-alice-10000",
                hard["words-alice-10000"],
                "exact",
                ("everything", "no fusion"),
            ),
            ("narrow", "chars-alice-100000", hard["chars-alice-100000"], "anytime", IN_ANYTIME),
            ("narrow", "20news sample", news, "anytime", IN_ANYTIME),
        ]
    instances.warm_up()
    table = pd.DataFrame(
        {"task": task, "instance": name, "variant": variant}
        | measure(problem, variant, method, args.time_limit)
        for task, name, problem, method, variants in common.progress(work)
        for variant in variants
    )
    table["gap"] = 1 - table["bound"] / table["objective"]
    common.publish(args.out, "benchmark_ablation", table)
    proving = table[table["task"] == "prove"].groupby("variant", sort=False)
    summary = proving.agg(proved=("proved", "sum"), mean=("seconds", gmean))
    print(summary.assign(ratio=summary["mean"] / summary["mean"].iloc[0]).round(3))
    print(table[table["task"] == "narrow"].to_string(index=False))


def measure(problem: cfl.Problem, variant: str, method: str, limit: float) -> common.Row:
    change = VARIANTS[variant]
    with patch(f"cfl_opt.solvers.exact.{change[0]}", change[1]) if change else nullcontext():
        return instances.outcome(cfl.solve(problem, method, time_limit=limit, threads=1))


if __name__ == "__main__":
    main()

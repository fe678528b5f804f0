"""What each part of `exact` is worth: the same rows, with one part switched off at a time.

--data is a folder with optima.csv and its instances. The rows are those that take the textbook
model over 1 s and the whole solver less than the limit, and the fresh ones. Parts have no public
switches, so this script alone reaches into the solver.
"""

import math
from contextlib import nullcontext
from unittest.mock import patch

import pandas as pd
from scipy.stats import gmean

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import instances

GAP = 0.001


def by_simplex(bounder, relaxation):
    return relaxation.move_to(bounder._simplex.solve(relaxation))


# What to replace in cfl_opt.solvers, and by what.
VARIANTS = {
    "everything": None,
    "no cuts": ("bounding.MAX_CUT_ENTRIES", 0),
    "no probes": ("branching.PROBES", 0),
    "simplex as the node bound": ("bounding.Bounder._converge", by_simplex),
    "no polishing of prices": ("pricing.polish", lambda model, forced, market: market.prices),
    "no working set": ("pricing.MARGIN", 1000),
    "no dives": ("incumbent.Incumbent._dive", lambda self, node, sweeps: self.round(node)),
    "no annealing": ("incumbent.Incumbent._anneal", lambda self, chosen, *_: chosen),
    "no fusion": ("incumbent.fuse", lambda model, old, new: new.used),
}


def main(argv=None):
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=6)
    args = options.parse_args(argv)
    rows = instances.reference_rows(args) + ([] if args.quick else instances.fresh_rows(seed=1))
    instances.warm_up()
    records = []
    for row in rows:
        if row.reference.get("textbook_seconds", math.inf) <= 1:
            continue
        for variant in VARIANTS:
            outcome = measure(row.problem, variant, time_limit=args.time_limit)
            if variant == "everything" and not outcome["proved"]:
                break
            records.append({**row.labels, "variant": variant, **outcome})
    table = pd.DataFrame(records)
    common.publish(args.out, "benchmark_ablation", table)
    summary = table.groupby("variant", sort=False).agg(
        proved=("proved", "sum"), mean=("seconds", gmean), total=("seconds", "sum")
    )
    print(summary.assign(ratio=summary["mean"] / summary["mean"].iloc[0]).round(3))

    largest = max(reversed(rows), key=lambda row: row.problem.corpus.token_count)
    print(f"anytime on {largest.instance} at λ = {largest.problem.lam}, to a gap of {GAP}:")
    for variant in VARIANTS:
        options = {"method": "anytime", "gap": GAP, "time_limit": args.time_limit}
        outcome = measure(largest.problem, variant, **options)
        gap = 1 - outcome["bound"] / outcome["objective"]
        print(f"{variant:26} {outcome['seconds']:5.2f} s  {gap:.3%}")


def measure(problem, variant, **options):
    change = VARIANTS[variant]
    with patch(f"cfl_opt.solvers.exact.{change[0]}", change[1]) if change else nullcontext():
        return instances.outcome(cfl.solve(problem, threads=1, **options))


if __name__ == "__main__":
    main()

"""Every reference row by `exact`, with and without a proof, and by `ilp` where it is in reach.

--data is a folder with optima.csv and its instances. Every solve has one thread.
"""

import json
import math
import time

import pandas as pd
from scipy.stats import gmean

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import instances


def main(argv=None):
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=20)
    args = options.parse_args(argv)
    instances.warm_up()
    table = pd.DataFrame(measure(row, args.time_limit) for row in instances.reference_rows(args))
    common.publish(args.out, "benchmark_references", table)

    proved, slow = table[table["proved"]], table[table["ilp_seconds"] > 1]
    allowed = 2 * proved["seconds"] + 1
    print(f"proved: {len(proved)} of {len(table)}; checked: {proved['checked'].sum()}")
    print(f"rows that contradict the references: {table['contradicts'].sum()}")
    print(f"proofs within twice the time plus 1 s: {(proved['prove_seconds'] <= allowed).sum()}")
    print(proved[["seconds", "prove_seconds", "check_seconds", "bytes"]].agg(["median", "max"]))
    if len(slow):
        ratio = gmean(slow["ilp_seconds"] / slow["seconds"])
        print(
            f"ilp's time over exact's, on the {len(slow)} rows that take it over 1 s: {ratio:.0f}"
        )


def measure(row, limit):
    problem, reference = row.problem, row.reference
    result = cfl.solve(problem, time_limit=limit, threads=1)
    too_low = result.objective < reference.get("lower_bound", 0)
    too_high = result.lower_bound > reference.get("best_known", math.inf)
    measured = {**row.labels, **instances.outcome(result), "contradicts": too_low or too_high}
    if result.status == "optimal":
        proof = cfl.solve(problem, time_limit=3 * limit, threads=1, prove=True)
        saved, started = json.dumps(proof.to_json(), separators=(",", ":")), time.perf_counter()
        measured |= {
            "prove_seconds": proof.seconds,
            "bytes": len(saved),
            "checked": cfl.check(json.loads(saved), problem).proved_optimal,
            "check_seconds": time.perf_counter() - started,
        }
    if not math.isnan(reference.get("textbook_seconds", 0)):
        measured["ilp_seconds"] = cfl.solve(problem, "ilp", time_limit=limit, threads=1).seconds
    return measured


if __name__ == "__main__":
    main()

"""The default answer on seeded problems of every shape: is it proved, on time, and good?

A tiny problem must be proved. A large one gets a few seconds, and is then compared with what a
longer search finds. One thread.
"""

import time

import pandas as pd

import cfl_opt as cfl
from experiments import common, texts
from experiments.benchmarks.parts import instances, shapes

PAGE = "docs/benchmarks.md"
MINUTES = 8

TINY, LARGE = (12, 25, 45), (2_000, 20_000, 200_000, 700_000)  # tokens
TINY_LIMIT, LIMIT, LONGER_LIMIT = 10, 3, 20  # seconds
LATE = 1  # second over the limit
POOR, WEAK = 1.05, 0.8  # the cover and the bound, as ratios to those of the longer search
FAULTS = ["unproved", "late", "gave_up", "poor", "weak_bound"]


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--seed", type=int, default=1)
    options.add_argument("--tiny", type=int, default=2000, help="how many rows")
    options.add_argument("--large", type=int, default=100, help="how many rows")
    args = options.parse_args(argv)
    if args.quick:
        book = "".join(map(str, texts.sample("char").documents[0]))
        plan = [("tiny", TINY, 3), ("large", (40,), 1)]
    else:
        book = cfl.datasets.text("pride", args.data)
        plan = [("tiny", TINY, args.tiny), ("large", LARGE, args.large)]
    instances.warm_up()
    records = []
    for size, sizes, rows in plan:
        for row in common.progress(range(rows), size):
            source, problem = shapes.draw(args.seed, row, book, sizes)
            labels = instances.Row(source, size, problem, {}).labels
            judge = judge_tiny if size == "tiny" else judge_large
            records.append({"row": row, **labels, "budget": problem.max_strings, **judge(problem)})
    table = pd.DataFrame(records)
    faults = table.reindex(columns=FAULTS).eq(True)
    is_listed = faults.any(axis="columns") | (table.kind == "large")
    common.publish(args.out, "benchmark_shapes", table[is_listed])
    print(table[faults.any(axis="columns")].to_string(index=False))
    print(faults.assign(rows=1).groupby(table.kind).sum())


def judge_tiny(problem: cfl.Problem) -> common.Row:
    result = cfl.solve(problem, time_limit=TINY_LIMIT, threads=1, prove=True)
    is_settled = cfl.check(result).proved_optimal or _is_at_precision(result)
    return instances.outcome(result) | {"unproved": not is_settled}


def judge_large(problem: cfl.Problem) -> common.Row:
    started = time.perf_counter()
    result = longer = cfl.solve(problem, time_limit=LIMIT, threads=1)
    seconds, bound = time.perf_counter() - started, result.lower_bound or 0
    if result.objective > POOR * bound:
        longer = cfl.solve(problem, "anytime", time_limit=LONGER_LIMIT, threads=1)
    has_ended_well = result.stop_reason in ("proved", "time_limit", "size")
    return instances.outcome(result) | {
        "seconds": seconds,
        "late": seconds > LIMIT + LATE,
        "gave_up": not (has_ended_well or _is_at_precision(result)),
        "poor": result.objective > POOR * longer.objective,
        "weak_bound": bound < WEAK * (longer.lower_bound or 0),
    }


def _is_at_precision(result: cfl.Result) -> bool:
    return result.stop_reason == "precision" and (result.gap or 0) <= 1e-7


if __name__ == "__main__":
    main()

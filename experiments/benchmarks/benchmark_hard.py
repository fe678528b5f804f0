"""`exact` on the hard rows and the closed reference rows, on one thread.

With --against, another commit takes each row in turn, which shows what a change has done.
"""

from contextlib import ExitStack

import pandas as pd
from scipy.stats import gmean

from experiments import common
from experiments.benchmarks.parts import instances, release

PAGE = "docs/benchmarks.md"
MINUTES = 5


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=20)
    options.add_argument("--against", help="a commit")
    args = options.parse_args(argv)
    rows = [("reference", row) for row in instances.listed_rows(args) if row.kind != "open"]
    rows += [("hard", row) for row in instances.listed_rows(args, "hard")]
    commits = {"": None} | ({"release_": args.against} if args.against else {})
    records = []
    with ExitStack() as stack:
        solvers = {prefix: stack.enter_context(release.solver(c)) for prefix, c in commits.items()}
        for name, row in common.progress(rows):
            record = {"benchmark": name, **row.labels}
            for prefix, solve in solvers.items():
                outcome = solve(row.problem, time_limit=args.time_limit, threads=1)
                record |= {prefix + column: value for column, value in outcome.items()}
            records.append(record)
    table = pd.DataFrame(records)
    common.publish(args.out, "benchmark_hard", table)
    print(table[table.benchmark == "hard"].round(2).to_string(index=False))
    print(table.groupby("benchmark").sum().filter(regex="proved|seconds").round(1).to_string())
    if args.against:
        compare(table)


def compare(table: pd.DataFrame) -> None:
    clashes = (table.bound > table.release_objective) | (table.release_bound > table.objective)
    print(f"rows where one version's bound passes the other's cover: {clashes.sum()}")
    table = table.assign(ratio=table.release_seconds / table.seconds)
    hard, reference = (table[table.benchmark == name] for name in ("hard", "reference"))
    slow, unproved = hard[hard.release_seconds > 1], hard[~hard.proved & ~hard.release_proved]
    widths = (unproved.objective - unproved.bound) / (
        unproved.release_objective - unproved.release_bound
    )
    for title, ratios in {
        "the release's time over ours, where it proves the row in over 1 s": slow.ratio[
            slow.release_proved
        ],
        "the same where either proves it": slow.ratio[slow.release_proved | slow.proved],
        "the same on the closed reference rows": reference.ratio,
        "our gap over the release's, where both stay open": widths,
    }.items():
        if len(ratios):
            print(f"{title}: {gmean(ratios):.2f} ({len(ratios)} rows)")


if __name__ == "__main__":
    main()

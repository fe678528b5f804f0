"""What each part of `exact` is worth: the same work, with one part switched off at a time.

A single search depends much on luck, so each row runs with several seeds.
"""

from argparse import Namespace

import pandas as pd
from scipy.stats import gmean

import cfl_opt as cfl
from cfl_opt.solvers.settings import Parts, Settings
from experiments import common
from experiments.benchmarks.benchmark_scale import spread_sample
from experiments.benchmarks.parts import instances
from experiments.learning.parts.data import load_dataset

PAGE = "docs/benchmarks.md"
MINUTES = 10

# Each is a field of the solver's `Parts`, and is tried on the rows where it has anything to do.
AT_THE_ROOT = ("nothing", "local_search", "swaps", "dives", "polishing", "slope_scaling")
IN_THE_TREE = ("cuts", "fixing", "strong_branching", "simplex")
TO_PROVE = {
    "hard": ("run-abc-240", "bases-200", "purines-160", "chars-alice-1000", "words-asyoulik-20000"),
    "reference": ("milton-c500", "alice-w3000", "posts-d20"),  # at λ = 1, if there are several
}
CORPUS_TOKENS, BUDGET = 300_000, 500

Work = tuple[str, str, cfl.Problem, tuple[str, ...]]  # a task, a row, its problem, and parts


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=4)
    options.add_argument("--seeds", type=int, default=3, help="how many")
    args = options.parse_args(argv)
    instances.warm_up()
    table = pd.DataFrame(
        {"task": task, "instance": name, "without": part, "seed": seed}
        | measure(problem, part, "exact" if task == "prove" else "anytime", seed, args.time_limit)
        for task, name, problem, parts in common.progress(list_work(args))
        for seed in range(1 if args.quick else args.seeds)
        for part in parts
    )
    table["gap"] = 1 - table["bound"] / table["objective"]
    common.publish(args.out, "benchmark_ablation", table)
    proving = table[table["task"] == "prove"].groupby("without", sort=False)
    summary = proving.agg(proved=("proved", "sum"), mean=("seconds", gmean))
    print(summary.assign(ratio=summary["mean"] / summary["mean"].iloc[0]).round(3))
    gaps = table[table["task"] == "narrow"].pivot_table("gap", "without", "instance", sort=False)
    print(gaps.to_string(float_format="{:.3%}".format))
    costs = table[table["task"] == "narrow"].pivot_table("objective", "without", "instance")
    print((costs / costs.loc["nothing"]).round(4).to_string())


def list_work(args: Namespace) -> list[Work]:
    listed = {name: instances.listed_rows(args, name) for name in TO_PROVE}
    work: list[Work] = [
        ("prove", row.instance, row.problem, AT_THE_ROOT + IN_THE_TREE)
        for name, rows in listed.items()
        for row in rows
        if (args.quick or row.instance in TO_PROVE[name])
        and (name == "hard" or row.problem.lam == 1)
    ]
    if args.quick:
        return [
            *work,
            ("narrow", "ab-24", work[0][2].replace(max_strings=4), ("nothing", "samples")),
        ]
    (characters,) = (r.problem for r in listed["hard"] if r.instance == "chars-alice-100000")
    words = cfl.Problem(spread_sample(load_dataset(args.data, "20news").whole, CORPUS_TOKENS))
    book = cfl.Corpus.from_texts([cfl.datasets.text("pride", args.data)], unit="char")
    budgeted = cfl.Problem(
        book, k=8, costs="pointers", overlap=False, free_tokens=True, max_strings=BUDGET
    )
    distinct = len(set(words.corpus.codes.tolist()))
    tight = words.replace(costs="pointers", overlap=False, max_strings=distinct + BUDGET)
    line = cfl.generators.random_text(90, "abcdefghijklmnop").documents[0]
    repeated = cfl.Problem(cfl.Corpus.from_tokens([line * 100]), k=2000)
    return [
        *work,
        ("narrow", "characters", characters, AT_THE_ROOT),
        ("narrow", "words", words, AT_THE_ROOT),
        ("narrow", "budget", budgeted, (*AT_THE_ROOT, "samples")),
        ("narrow", "words under a budget", tight, ("nothing", "priced_search")),
        ("narrow", "a repeated line", repeated, ("nothing", "smaller_k", "restarts")),
    ]


def measure(problem: cfl.Problem, part: str, method: str, seed: int, limit: float) -> common.Row:
    settings = Settings(Parts() if part == "nothing" else Parts(**{part: False}))
    result = cfl.solve(problem, method, time_limit=limit, seed=seed, threads=1, settings=settings)
    return instances.outcome(result)


if __name__ == "__main__":
    main()

"""`exact` beside the textbook model in HiGHS, on reference texts under rules. One thread each.

HiGHS's time starts once its model is loaded. A row that a solver leaves open counts as the limit.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import instances, peers

PAGE = "docs/benchmarks.md"
MINUTES = 4

TEXTS = ("lambda-c120", "milton-c500", "alice-c1000", "milton-w2000")


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=20)
    args = options.parse_args(argv)
    corpora = {row.instance: row.problem.corpus for row in instances.listed_rows(args)}
    instances.warm_up()
    cases = [
        {"instance": name, "rules": rules, "problem": problem, "limit": args.time_limit}
        for name in (corpora if args.quick else TEXTS)
        for rules, problem in list(under_rules(corpora[name]))[: 1 if args.quick else None]
    ]
    table = pd.DataFrame(common.saved_rows(race, cases, args.out))
    common.publish(args.out, "benchmark_rules", table)
    print(table.round(3).to_string(index=False))
    if len(slow := table[table.highs_seconds > 1]):
        ratio = gmean(slow.highs_seconds / slow.seconds)
        print(f"HiGHS's time over ours, on the {len(slow)} rows that take it over 1 s: {ratio:.1f}")


def under_rules(corpus: cfl.Corpus) -> Iterator[tuple[str, cfl.Problem]]:
    """Budgets and lists follow from the plain optimum, so that each rule binds."""
    plain, tokens = cfl.Problem(corpus), corpus.documents[0]
    best = cfl.solve(plain, "anytime", threads=1)
    by_use = [best.dictionary[index] for index in best.cover.most_used_first()]
    phrases = [string for string in by_use if len(string) > 1]
    yield "no overlaps", plain.replace(overlap=False)
    yield "budget", plain.replace(max_strings=(len(by_use) + len(corpus.vocabulary)) // 2)
    yield "free tokens, budget", plain.replace(free_tokens=True, max_strings=len(phrases) // 3)
    vocabulary = {"overlap": False, "free_tokens": True, "costs": "pointers"}
    yield "vocabulary", plain.replace(max_strings=8 + len(tokens) // 32, **vocabulary)
    yield (
        "require, forbid",
        plain.replace(require={tokens[:3]} - {*phrases[:5]}, forbid=phrases[:5]),
    )
    parts = [tokens[low : low + 40] for low in range(0, len(tokens), 40)]
    weights = [1 + number % 3 for number in range(len(parts))]
    yield "weights", plain.replace(corpus=cfl.Corpus.from_tokens(parts, weights=weights), lam="1/2")


def race(instance: str, rules: str, problem: cfl.Problem, limit: float) -> common.Row:
    ours = instances.outcome(cfl.solve(problem, time_limit=limit, threads=1))
    with tempfile.TemporaryDirectory() as folder:
        model, _ = cfl.export(problem, Path(folder, "model.mps"))
        theirs = peers.run_peer("HiGHS", model, problem.grid, 1, limit)
    return {"instance": instance, "rules": rules, **ours} | {
        f"highs_{n}": x for n, x in theirs.items()
    }


if __name__ == "__main__":
    main()

"""The benchmarks' problems: reference rows from a folder, and freshly seeded ones."""

from typing import NamedTuple

import pandas as pd

import cfl_opt as cfl
from cfl_opt import generators
from experiments.common import NeedsData


class Row(NamedTuple):
    """`kind` is `closed` or `open` for a reference row, as its optimum was known, else `fresh`."""

    instance: str
    kind: str
    problem: cfl.Problem
    reference: dict

    @property
    def labels(self):
        problem = self.problem
        size = {"tokens": problem.corpus.token_count, "k": problem.k, "lam": str(problem.lam)}
        return {"instance": self.instance, "kind": self.kind, **size}


def reference_rows(args):
    """From `optima.csv` and the `NAME.jsonl` beside it; under --quick, two tiny fresh rows."""
    if args.quick:
        corpus = generators.random_text(24, "ab")
        return [Row("ab-24", "fresh", cfl.Problem(corpus, lam=lam), {}) for lam in (1, 2)]
    if args.data is None or not (args.data / "optima.csv").is_file():
        raise NeedsData("give --data, a folder with optima.csv and its instances")
    return [
        Row(
            row["instance"],
            "closed" if row["lower_bound"] == row["best_known"] else "open",
            cfl.Problem(cfl.read_corpus(args.data / f"{row['instance']}.jsonl"), lam=row["lam"]),
            row,
        )
        for row in pd.read_csv(args.data / "optima.csv").to_dict("records")
    ]


def fresh_rows(seed):
    """Other sources, other k and other λ than the reference rows have."""
    problems = {
        "zipf": (generators.zipf(3000, 300, seed=seed), 4, 2),
        "phrases": (generators.planted_phrases(3000, 400, seed=seed, documents=10), 6, 1),
        "dna": (generators.random_text(150, "acgt", seed=seed), 4, 1.5),
        "binary": (generators.random_text(100, "ab", seed=seed), 6, 2),
        "thue-morse": (generators.thue_morse(200, seed=seed), 7, 3),
        "fibonacci": (generators.fibonacci(250, seed=seed), 6, 0.5),
    }
    return [Row(f"{name}-{seed}", "fresh", cfl.Problem(*p), {}) for name, p in problems.items()]


def warm_up():
    """Load every kernel, so that no row pays for it."""
    cfl.solve(cfl.Problem(generators.random_text(90, "acgt")), threads=1)


def outcome(result):
    return {
        "seconds": result.seconds,
        "objective": float(result.objective),
        "bound": float(result.lower_bound),
        "proved": result.status == "optimal",
    }

"""The benchmarks' problems: the rows of `cfl.datasets`, and freshly seeded ones."""

from argparse import Namespace
from typing import Any, NamedTuple

import pandas as pd

import cfl_opt as cfl
from cfl_opt import generators


class Row(NamedTuple):
    """`kind` is `closed` or `open` for a listed row, as its optimum was known, else `fresh`."""

    instance: str
    kind: str
    problem: cfl.Problem
    reference: dict[Any, Any]

    @property
    def labels(self) -> dict[str, Any]:
        problem = self.problem
        size = {"tokens": problem.corpus.token_count, "k": problem.k, "lam": str(problem.lam)}
        return {"instance": self.instance, "kind": self.kind, **size}

    @property
    def is_easy(self) -> bool:
        """Whether the table says that HiGHS takes at most a second."""
        return bool(self.reference.get("textbook_seconds", float("nan")) <= 1)


def listed_rows(args: Namespace, name: str = "reference") -> list[Row]:
    """A benchmark's rows, or those of an `optima.csv` in --data; under --quick, two tiny ones."""
    if args.quick:
        corpus = generators.random_text(24, "ab")
        return [Row("ab-24", "fresh", cfl.Problem(corpus, lam=lam), {}) for lam in (1, 2)]
    if name == "reference" and args.data and (args.data / "optima.csv").is_file():
        rows = pd.read_csv(args.data / "optima.csv").to_dict("records")
        for row in rows:
            corpus = cfl.read_corpus(args.data / f"{row['instance']}.jsonl")
            row |= {"name": row["instance"], "problem": cfl.Problem(corpus, lam=row["lam"])}
    else:
        rows = cfl.datasets.benchmark(name, args.data).to_dict("records")
    kinds = ("open", "closed")
    return [
        Row(r["name"], kinds[r["lower_bound"] == r["best_known"]], r["problem"], r) for r in rows
    ]


def fresh_rows(seed: int) -> list[Row]:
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


def warm_up() -> None:
    """Load every kernel, so that no row pays for it."""
    cfl.solve(cfl.Problem(generators.random_text(130, "acgt")), threads=1)


def outcome(result: cfl.Result) -> dict[str, Any]:
    return {
        "seconds": result.seconds,
        "objective": float(result.objective),
        "bound": float(result.lower_bound or 0),
        "proved": result.status == "optimal",
    }

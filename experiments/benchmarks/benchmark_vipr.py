"""Proofs exported to VIPR, and the verdicts of its own checker, `viprchk`, from the path.

The rows are the closed reference rows of up to 1,000 tokens, the `rules` suite, and seeded problems
under every rule. Each certificate must be accepted, and rejected once its bound is raised.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

import cfl_opt as cfl
from cfl_opt.core.certificate import Cuts, Proof
from cfl_opt.validation.references import bundled
from experiments import common
from experiments.benchmarks.parts import instances

PAGE = "docs/proof-files.md"
MINUTES = 2

KINDS = ("Prices", "Branch", "Fix", "Cut", "StringCut", "Between", "Above")
# The last three are too fine or too large for 64 bits, which leads to `between` and `above`.
LAMS = (0, "1/4", "1/2", 1, 1, "3/2", 2, 4, 0.1 + 0.2, 1e-19, 1e30)


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--seeded", type=int, default=1000, help="how many seeded problems")
    args = options.parse_args(argv)
    if not (args.quick or shutil.which("viprchk")):
        raise common.NeedsData("viprchk is not on the path: see docs/proof-files.md")
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(
            {"group": group, "instance": name, **measure(result, Path(folder, "proof.vipr"))}
            for group, name, result in common.progress(proved_results(args))
        )
    common.publish(args.out, "benchmark_vipr", table)
    groups = table.groupby("group")
    counts = groups[["optimal", "accepted", "rejected", "has_escapes", *KINDS]].sum()
    print(counts.assign(rows=groups.size()).to_string())
    sizes = groups[["megabytes", "export_seconds", "check_seconds"]].agg(["median", "max"])
    print(sizes.round(2).to_string())
    if not args.quick and not table[["optimal", "accepted", "rejected"]].all(axis=None):
        sys.exit("some optimum was not confirmed")


def proved_results(args: Namespace) -> Iterator[tuple[str, str, cfl.Result]]:
    for row in instances.listed_rows(args):
        if row.kind != "open" and row.problem.corpus.token_count <= 1000:
            yield "reference", row.instance, cfl.solve(row.problem, prove=True, threads=1)
    for name, stored in islice(bundled("rules"), 1 if args.quick else None):
        yield "rules", name, cfl.solve(stored.problem, prove=True, threads=1)
    yield from islice(seeded_results(), 2 if args.quick else args.seeded)


def seeded_results() -> Iterator[tuple[str, str, cfl.Result]]:
    for seed in count():
        with suppress(cfl.InfeasibleError):
            yield "seeded", str(seed), cfl.solve(seeded_problem(seed), prove=True, threads=1)


def seeded_problem(seed: int) -> cfl.Problem:
    rng = random.Random(seed)
    letters, k = rng.choice(("ab", "abc", "acgt")), rng.randint(2, 5)
    texts = ["".join(rng.choices(letters, k=rng.randint(5, 30))) for _ in range(rng.randint(1, 3))]
    pair, others = texts[0][:2], sorted({text[-2:] for text in texts} - {texts[0][:2]})
    choices: dict[str, Any] = {
        "costs": rng.choice(("constant", "bits", "pointers", cfl.Costs(Fraction(1, 2), 1, 2))),
        "overlap": False,
        "max_strings": rng.randint(2, 8),
        "free_tokens": True,
        "require": [pair],
        "forbid": others,
        "allow": [*letters, *(t[j : j + k] for t in texts for j in range(0, len(t), 2))],
        "escape": rng.choice(("3/2", 2, 3)),
    }
    settings = {name: value for name, value in choices.items() if rng.random() < 0.25}
    weights = [rng.choice((1, 1, 1, 2, 7)) for _ in texts]
    corpus = cfl.Corpus.from_texts(texts, "char", weights=weights)
    return cfl.Problem(corpus, k, rng.choice(LAMS), **settings)


def measure(result: cfl.Result, path: Path) -> common.Row:
    problem, started = result.problem, time.process_time()
    assert result.proof is not None
    cfl.export(result, path)
    row = {
        **{"tokens": problem.corpus.token_count, "lam": str(problem.lam)},
        **{"nodes": len(result.proof.nodes), "has_escapes": problem.escape is not None},
        **{kind: kind in kinds_in(result.proof) for kind in KINDS},
        "optimal": result.proof.bound == result.objective,
        "megabytes": path.stat().st_size / 1e6,
        "export_seconds": time.process_time() - started,
    }
    if not shutil.which("viprchk"):
        return row | {"accepted": False, "check_seconds": 0, "rejected": False}
    before = sum(psutil.Process().cpu_times())
    row["accepted"] = run_checker(path).returncode == 0
    row["check_seconds"] = sum(psutil.Process().cpu_times()) - before
    raise_claim(path, result.objective + problem.grid)
    return row | {"rejected": b"Verification failed" in run_checker(path).stdout}  # no crash


def kinds_in(proof: Proof) -> set[str]:
    cuts = [cut for node in proof.nodes if isinstance(node, Cuts) for cut in node.cuts]
    return {type(part).__name__ for part in (*proof.nodes, *cuts)}


def raise_claim(path: Path, bound: Fraction) -> None:
    """The upper bound goes and the last row rises too, so that only the derivation can fail."""
    text = re.sub(r"RTP range .*", f"RTP range {bound} inf", path.read_text())
    path.write_text(re.sub(r" G \S+ OBJ ", f" G {bound} OBJ ", text))


def run_checker(path: Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["viprchk", path], capture_output=True)


if __name__ == "__main__":
    main()

"""What proofs add to the time of the sample's whole path, and how long they take to check.

Runs with and without proofs take turns, on one thread. All times are processor time.
"""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import cfl_opt as cfl
from experiments import common, texts
from experiments.benchmarks.parts import instances

PAGE = "docs/path.md"
MINUTES = 3

SEEDS = 3


def main(argv: common.Argv = None) -> None:
    args = common.parser(__doc__).parse_args(argv)
    corpus = texts.document("English words", 12) if args.quick else texts.sample()
    if not args.quick:
        instances.warm_up()
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(
            measure(corpus, seed, prove, Path(folder, "path.json"))
            for seed in common.progress(range(1 if args.quick else SEEDS))
            for prove in (False, True)
        )
    common.publish(args.out, "benchmark_path", table)
    print(table.round(2).to_string(index=False))
    seconds = table.groupby("prove")["seconds"].sum()
    print(f"Proving takes {seconds[True] / seconds[False]:.2f} times as long.")
    if not table["verified"].equals(table["prove"]):
        sys.exit("check must verify exactly those paths that have proofs")


def measure(corpus: cfl.Corpus, seed: int, prove: bool, file: Path) -> common.Row:
    started = time.process_time()
    path = cfl.lambda_path(corpus, prove=prove, seed=seed, threads=1)
    path.save(file)
    saved = time.process_time()
    verdict = cfl.check(file, corpus)
    assert path.lp is not None
    return {
        **{"tokens": corpus.token_count, "seed": seed, "prove": prove},
        **{"segments": len(path.segments), "lp_segments": len(path.lp.segments)},
        **{"seconds": saved - started, "megabytes": file.stat().st_size / 1e6},
        **{"check_seconds": time.process_time() - saved, "verified": verdict.proved_optimal},
    }


if __name__ == "__main__":
    main()

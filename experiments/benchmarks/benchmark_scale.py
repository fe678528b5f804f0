"""`anytime` on whole corpora, through the command, and beside the published solvers.

Time and peak memory are those of the whole `cfl-opt solve` process: reading, tokenising, solving
and saving. The first release takes 20 Newsgroups too. Needs a Unix.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import release
from experiments.benchmarks.parts.instances import warm_up
from experiments.learning.parts.data import load_dataset, select

PAGE = "docs/benchmarks.md"
MINUTES = 5

GAP = "0.001"
RACE_TOKENS = 100_000


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--imdb", action="store_true", help="also all 50,000 reviews")
    options.add_argument("--against", default=release.FIRST_RELEASE, help="a commit")
    args = options.parse_args(argv)
    if args.quick:
        news = cfl.generators.zipf(600, 100, documents=20)
    else:
        news = load_dataset(args.data, "20news").whole
    runs = [("20news, a tenth", spread_sample(news, news.token_count // 10), None)]
    if not args.quick:
        runs += [("20news", news, None), ("20news", news, args.against)]
    if args.imdb:
        runs.append(("imdb", load_dataset(args.data, "imdb").whole, None))
    cases = [dict(zip(("name", "corpus", "commit"), run, strict=True)) for run in runs]
    table = pd.DataFrame(common.saved_rows(run_commands, cases, args.out))
    common.publish(args.out, "benchmark_scale", table)
    print(table.to_string())

    (race,) = common.saved_rows(
        race_published, [{"corpus": spread_sample(news, RACE_TOKENS)}], args.out
    )
    table = pd.DataFrame(race["rows"])
    common.publish(args.out, "benchmark_published", table)
    print(table.to_string())


def spread_sample(corpus: cfl.Corpus, tokens: int) -> cfl.Corpus:
    """Seeded random documents with at least this many tokens, where the corpus has them."""
    order = np.random.default_rng(0).permutation(len(corpus))
    count = np.searchsorted(np.cumsum(corpus.lengths[order]), tokens) + 1
    return select(corpus, np.sort(order[:count]))


def run_commands(name: str, corpus: cfl.Corpus, commit: str | None) -> common.Row:
    with tempfile.TemporaryDirectory() as folder, release.unpacked(commit) as environment:
        command("solve", "--sample", "--method", "anytime", environment=environment)  # compiles
        text, saved = Path(folder, "corpus.jsonl"), Path(folder, "result.json")
        lines = (
            json.dumps({"text": " ".join(map(str, document))}) for document in corpus.documents
        )
        text.write_text("\n".join(lines))
        options = ["--method", "anytime", "--gap", GAP, "--time-limit", "inf", "-o", str(saved)]
        _, seconds, megabytes = command("solve", text, *options, environment=environment)
        output, check_seconds, _ = command("check", saved, "--json", environment=environment)
    verdict = json.loads(output)
    return {
        "corpus": name,
        "commit": commit,
        "tokens": corpus.token_count,
        "seconds": seconds,
        "megabytes": megabytes,
        "checked_gap": 1 - verdict["proved_bound"] / verdict["objective"],
        "check_seconds": check_seconds,
    }


def command(
    *arguments: str | Path, environment: dict[str, str] | None = None
) -> tuple[bytes, float, float]:
    """Its output, seconds and peak memory in MB."""
    started, call = (
        time.perf_counter(),
        [sys.executable, "-P", "-m", "cfl_opt", *map(str, arguments)],
    )
    # A child's peak starts at its parent's size, so a small interpreter stands in between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output([sys.executable, "-c", measure, *call], env=environment)
    output, _, peak = printed.rstrip().rpartition(b"\n")
    unit = 1 if sys.platform == "darwin" else 1024
    return output, time.perf_counter() - started, int(peak) * unit / 1e6


def race_published(corpus: cfl.Corpus) -> common.Row:
    """When each published solver reached its final cost, and when `anytime` did. One thread."""
    problem, rows = cfl.Problem(corpus), []
    warm_up()
    ours = cfl.solve(problem, "anytime", gap=GAP, time_limit=None, threads=1)
    for method in ("homotopy", "reweighted"):
        cfl.solve(cfl.Problem(cfl.generators.zipf(50, 10)), method)
        theirs = cfl.solve(problem, method, time_limit=None, threads=1)
        cost = float(theirs.objective)
        reached = [
            next((point.seconds for point in result.trace if point.objective <= cost), None)
            for result in (theirs, ours)
        ]
        rows.append(
            {
                "method": method,
                "tokens": corpus.token_count,
                "over_bound": cost / float(ours.lower_bound or 1) - 1,
                "seconds": theirs.seconds,
                "reached_after": reached[0],
                "anytime_reached_after": reached[1],
            }
        )
    return {"rows": rows}


if __name__ == "__main__":
    main()

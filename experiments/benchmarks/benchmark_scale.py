"""`anytime` on whole corpora, through the command, and beside the published solvers.

--data is the folder with 20 Newsgroups and IMDb. Time and peak memory are those of the whole
`cfl-opt solve` process: reading, tokenising, solving and saving. Needs a Unix.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import cfl_opt as cfl
from cfl_opt.analysis.batch import run_rows
from experiments import common
from experiments.benchmarks.parts.instances import warm_up
from experiments.learning.parts.data import load_dataset, select

GAP = "0.001"
MILLION = 1_000_000


def main(argv=None):
    args = common.parser(__doc__).parse_args(argv)
    if args.quick:
        news = imdb = cfl.generators.zipf(600, 100, documents=20)
    else:
        news, imdb = (load_dataset(args.data, name).whole for name in ("20news", "imdb"))
    million = spread_sample(news, MILLION)
    corpora = {"20news, a tenth": spread_sample(news, news.token_count // 10)}
    if not args.quick:
        corpora |= {"20news, a million words": million, "20news": news, "imdb": imdb}
    folder = args.out / "rows"
    cases = [{"name": name, "corpus": corpus} for name, corpus in corpora.items()]
    table = pd.DataFrame(run_rows(run_commands, cases, folder=folder))
    common.publish(args.out, "benchmark_scale", table)
    print(table.to_string())

    (race,) = run_rows(race_published, [{"corpus": million}], folder=folder)
    table = pd.DataFrame(race["rows"])
    common.publish(args.out, "benchmark_published", table)
    print(table.to_string())


def spread_sample(corpus, tokens):
    """Seeded random documents with at least this many tokens, where the corpus has them."""
    order = np.random.default_rng(0).permutation(len(corpus))
    count = np.searchsorted(np.cumsum(corpus.lengths[order]), tokens) + 1
    return select(corpus, np.sort(order[:count]))


def run_commands(name, corpus):
    with tempfile.TemporaryDirectory() as folder:
        text, saved = Path(folder, "corpus.jsonl"), Path(folder, "result.json")
        lines = (json.dumps({"text": " ".join(document)}) for document in corpus.documents)
        text.write_text("\n".join(lines))
        options = ["--method", "anytime", "--gap", GAP, "--time-limit", "inf", "-o", saved]
        _, seconds, megabytes = command("solve", text, *options)
        output, check_seconds, _ = command("check", saved, text, "--json")
    verdict = json.loads(output)
    return {
        "corpus": name,
        "tokens": corpus.token_count,
        "seconds": seconds,
        "megabytes": megabytes,
        "checked_gap": 1 - verdict["proved_bound"] / verdict["objective"],
        "check_seconds": check_seconds,
    }


def command(*arguments):
    """Its output, seconds and peak memory in MB."""
    started, call = time.perf_counter(), [sys.executable, "-m", "cfl_opt", *arguments]
    # A child's peak starts at its parent's size, so a small interpreter stands in between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output([sys.executable, "-c", measure, *map(os.fspath, call)])
    output, _, peak = printed.rstrip().rpartition(b"\n")
    unit = 1 if sys.platform == "darwin" else 1024
    return output, time.perf_counter() - started, int(peak) * unit / 1e6


def race_published(corpus):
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
                "over_bound": cost / ours.lower_bound - 1,
                "seconds": theirs.seconds,
                "reached_after": reached[0],
                "anytime_reached_after": reached[1],
            }
        )
    return {"rows": rows}


if __name__ == "__main__":
    main()

"""`anytime` on whole corpora, through the command, and beside the published solvers.

Time and peak memory are those of the whole `cfl-opt solve` process: reading, tokenising, solving
and saving. Needs a Unix.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import release
from experiments.benchmarks.parts.instances import warm_up
from experiments.learning.parts.data import load_dataset, select

PAGE = "docs/benchmarks.md"
MINUTES = 12

GAP = "0.001"
RACE_TOKENS = 100_000
MILLIONS, GENERATED_VOCABULARY, GENERATED_DOCUMENT = 50, 100_000, 250  # of words


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--imdb", action="store_true", help="also all 50,000 reviews")
    options.add_argument("--against", help="a commit that takes 20 Newsgroups too")
    args = options.parse_args(argv)
    if args.quick:
        news = cfl.generators.zipf(600, 100, documents=20)
    else:
        news = load_dataset(args.data, "20news").whole
    usual = {"corpus": news, "commit": None, "options": ["--gap", GAP]}
    tenth = spread_sample(news, news.token_count // 10)
    cases = [usual | {"name": "20news, a tenth", "corpus": tenth}]
    if not args.quick:
        cases += [
            usual | {"name": "20news"},
            usual | {"name": "20news, one thread", "options": ["--gap", GAP, "--threads", "1"]},
            *[usual | {"name": "20news", "commit": args.against}] * bool(args.against),
            usual | {"name": "generated", "corpus": None, "options": ["--gap", "0.01", "-k", "3"]},
        ]
    if args.imdb:
        cases.append(usual | {"name": "imdb", "corpus": load_dataset(args.data, "imdb").whole})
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


def run_commands(
    name: str, corpus: cfl.Corpus | None, commit: str | None, options: list[str]
) -> common.Row:
    """With no `corpus`, the text is generated."""
    with tempfile.TemporaryDirectory() as folder, release.unpacked(commit) as environment:
        command("solve", "--sample", environment=environment)  # compiles
        text, saved = Path(folder, "corpus.jsonl"), Path(folder, "result.json")
        tokens = write_words(text, generated_parts() if corpus is None else [corpus])
        options = [*options, "--method", "anytime", "--time-limit", "inf", "-o", str(saved)]
        _, seconds, megabytes = command("solve", text, *options, environment=environment)
        output, *checking = command("check", saved, "--json", environment=environment)
    verdict = json.loads(output)
    return {
        "corpus": name,
        "commit": commit,
        "tokens": tokens,
        "seconds": seconds,
        "megabytes": megabytes,
        "checked_gap": 1 - verdict["proved_bound"] / verdict["objective"],
        "check_seconds": checking[0],
        "check_megabytes": checking[1],
    }


def generated_parts() -> Iterable[cfl.Corpus]:
    for seed in range(MILLIONS):
        documents = 10**6 // GENERATED_DOCUMENT
        yield cfl.generators.zipf(10**6, GENERATED_VOCABULARY, seed=seed, documents=documents)


def write_words(path: Path, parts: Iterable[cfl.Corpus]) -> int:
    """As JSON Lines. Returns how many there are."""
    tokens = 0
    with path.open("w", encoding="ascii") as file:
        for part in parts:
            texts = (" ".join(map(str, document)) for document in part.documents)
            file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
            tokens += part.token_count
    return tokens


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

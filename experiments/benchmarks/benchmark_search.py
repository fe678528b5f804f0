"""Three properties of the search: a larger k, a second core, and the time to compile."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator

import pandas as pd

import cfl_opt as cfl
from experiments import common
from experiments.benchmarks.parts import instances, release

PAGE = "docs/benchmarks.md"
MINUTES = 2

BY_K = {"bases-48502": (5, 6, 8, 12), "chars-alice-100000": (5, 8, 16), "purines-300": (10, 20, 60)}
BY_THREADS = ("bases-200", "purines-160", "chars-asyoulik-2000")
COMPILE = """
import cfl_opt as cfl
from cfl_opt._support import clock
cfl.solve(cfl.Problem(cfl.generators.fibonacci(20)))
first = clock.compile_seconds
cfl.solve(cfl.Problem(cfl.generators.random_text(200, "acgt")), time_limit=1)
cfl.solve(cfl.Problem(cfl.generators.zipf(100_000), max_strings=2000), time_limit=1)
print(first, clock.compile_seconds - first)
"""


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__)
    options.add_argument("--time-limit", type=float, default=4, help="for each k")
    options.add_argument("--parts", nargs="+", default=["k", "threads", "compile"])
    args = options.parse_args(argv)
    problems = {row.instance: row.problem for row in instances.listed_rows(args, "hard")}
    instances.warm_up()
    if args.quick:
        rows = list(by_threads("ab-24", problems["ab-24"]))
    else:
        rows = []
        for name in BY_THREADS if "threads" in args.parts else ():
            rows += by_threads(name, problems[name])
        for name, values in BY_K.items() if "k" in args.parts else ():
            for k in values:
                result = cfl.solve(
                    problems[name].replace(k=k), time_limit=args.time_limit, threads=1
                )
                rows.append({"instance": name, "k": k, "threads": 1, **instances.outcome(result)})
        rows += compiling() if "compile" in args.parts else ()
    table = pd.DataFrame(rows)
    common.publish(args.out, "benchmark_search", table)
    print(table.to_string(index=False))


def by_threads(name: str, problem: cfl.Problem) -> Iterator[common.Row]:
    results = [cfl.solve(problem, threads=threads) for threads in (1, 2)]
    for threads, result in enumerate(results, start=1):
        is_same = result.dictionary == results[0].dictionary
        labels = {"instance": name, "k": problem.k, "threads": threads}
        yield labels | instances.outcome(result) | {"same_dictionary": is_same}


def compiling() -> list[common.Row]:
    with release.unpacked(None) as environment, tempfile.TemporaryDirectory() as empty:
        call = [sys.executable, "-c", COMPILE]
        first, later = subprocess.check_output(
            call, env=environment | {"NUMBA_CACHE_DIR": empty}
        ).split()
    return [
        {"instance": "compiling, at the first solve", "seconds": float(first)},
        {"instance": "compiling, for larger inputs", "seconds": float(later)},
    ]


if __name__ == "__main__":
    main()

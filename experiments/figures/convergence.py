"""Each method's cost against time, over the LP bound, as in Figure 4 of the 2014 paper.

The text is alice29 of the Canterbury Corpus. Every method has one thread.
"""

import math

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common
from experiments.figures.approximations import METHODS

PAGE = "docs/approximations.md"
MINUTES = 1

TIME_LIMIT = 120
HIGHEST_SHOWN = 30  # per cent


def main(argv: common.Argv = None) -> None:
    args = common.parser(__doc__).parse_args(argv)
    if args.quick:
        corpus = cfl.generators.zipf(200, 50)
    else:
        corpus = cfl.Corpus.from_texts([cfl.datasets.text("alice29", args.data)])
    problem = cfl.Problem(corpus)
    lp = cfl.relax(problem, time_limit=TIME_LIMIT).lower_bound or math.nan
    methods = common.progress(METHODS)
    table = pd.DataFrame(row for method in methods for row in measure(problem, method))
    table = table.assign(tokens=corpus.token_count, lp=lp, over_lp=table["objective"] / lp - 1)
    common.publish(args.out, "convergence", table, draw(table))
    print(table.groupby("method", sort=False)[["seconds", "objective", "over_lp"]].last())


def measure(problem: cfl.Problem, method: str) -> list[common.Row]:
    cfl.solve(cfl.Problem(cfl.generators.zipf(200, 50)), method, threads=1)  # loads the kernels
    result = cfl.solve(problem, method, time_limit=TIME_LIMIT, threads=1)
    return [{"method": method, **point._asdict()} for point in result.trace]


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    figure, ax = common.subplots(size=(7.5, 4))
    for method, marker in zip(METHODS, common.palette.MARKERS, strict=False):
        rows = table[table["method"] == method]
        excess = (100 * rows["over_lp"]).clip(lower=0.001)
        ax.step(rows["seconds"], excess, where="post", marker=marker, markevery=[-1], label=method)
    ax.axhspan(0.5, 0.8, color=common.palette.GREY, alpha=0.25, lw=0, label="2014 paper's end")
    common.log_scale(ax, "x")
    common.log_scale(ax, "y")
    ax.set(xlabel="seconds", ylabel="best cost above the LP bound (%)", ylim=(None, HIGHEST_SHOWN))
    ax.set_title(f"{table['tokens'].iloc[0]:,} words, k = 5, λ = 1")
    figure.legend(loc="outside right center")
    return figure


if __name__ == "__main__":
    main()

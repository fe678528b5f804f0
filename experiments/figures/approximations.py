"""Every approximate method against the optimum across λ, on words and on characters.

The texts are the four English ones of the Canterbury Corpus.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common

PAGE = "docs/approximations.md"
MINUTES = 3

METHODS = ("anytime", "reweighted", "homotopy", "rounding", "greedy", "bpe")
TEXTS = ("alice29", "asyoulik", "lcet10", "plrabn12")
SIZES = {"word": (1000, 3000), "char": (200, 400)}
LAMS = ("1/4", "1/2", 1, 2, 4)
SKIPPED_TOKENS = 2000  # title pages and tables of contents
REFERENCE_SECONDS = 10


def main(argv: common.Argv = None) -> None:
    args = common.parser(__doc__).parse_args(argv)
    corpora, lams = (generated(), (1, 4)) if args.quick else (excerpts(args.data), LAMS)
    cases = [(name, cfl.Problem(corpus, lam=lam)) for name, corpus in corpora for lam in lams]
    table = pd.DataFrame(row for case in common.progress(cases) for row in measure(*case))
    common.publish(args.out, "approximations", table, draw(table))
    for title, rows in (("λ = 1", table[table["lam"] == 1]), ("every λ", table)):
        summary = rows.groupby(["unit", "method"], sort=False)[["excess", "over_lp"]]
        print(f"Per cent, {title}:", (100 * summary.agg(["mean", "max"])).round(2), sep="\n")


def generated() -> Iterator[tuple[str, cfl.Corpus]]:
    yield "planted", cfl.generators.planted_phrases(150, 30)
    yield "fibonacci", cfl.generators.fibonacci(34)


def excerpts(folder: Path | None) -> Iterator[tuple[str, cfl.Corpus]]:
    for text in TEXTS:
        for unit, sizes in SIZES.items():
            whole = cfl.Corpus.from_texts([cfl.datasets.text(text, folder)], unit)
            for size in sizes:
                excerpt = whole.tokenizer.join(whole.string_at(SKIPPED_TOKENS, size))
                yield text, cfl.Corpus.from_texts([excerpt], unit)


def measure(name: str, problem: cfl.Problem) -> Iterator[common.Row]:
    """Where the optimum stays open, the excess is over the lower bound, and so overstated."""
    reference = cfl.solve(problem, time_limit=REFERENCE_SECONDS, threads=1)
    lp = cfl.relax(problem).lower_bound or math.nan
    for method in METHODS:
        result = cfl.solve(problem, method, threads=1)
        yield {
            "text": name,
            "unit": problem.corpus.unit,
            "tokens": problem.corpus.token_count,
            "lam": float(problem.lam),
            "method": method,
            "objective": float(result.objective),
            "lower_bound": float(reference.lower_bound or 0),
            "reference": reference.status,
            "lp": lp,
            "excess": cfl.validate(problem, result, reference=reference).excess_high,
            "over_lp": float(result.objective) / lp - 1,
            "seconds": result.seconds,
        }


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    figure, axes = common.subplots(1, 2, size=(9, 3.6))
    for ax, (unit, title) in zip(
        axes, {"word": "Words", "char": "Characters"}.items(), strict=True
    ):
        means = table[table["unit"] == unit].pivot_table("excess", "lam", "method")
        for method, marker in zip(METHODS, common.palette.MARKERS, strict=False):
            ax.plot(100 * means[method], marker=marker, label=method, clip_on=False)
        common.log_scale(ax, "x", base=2)
        ax.set(
            title=title,
            xlabel="λ (log scale)",
            ylabel="mean excess over the optimum (%)",
            ylim=(0, None),
        )
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


if __name__ == "__main__":
    main()

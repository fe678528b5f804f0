"""What overlaps are worth, and how each rule changes the integrality gap, across λ.

Each curve comes from an exact path in λ, of the ILP and of the LP. The worth of overlaps is the
share of the optimum without them that allowing them saves.
"""

from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from cfl_opt.core.path import corners
from experiments import common, texts
from experiments.common import palette

PAGE = "docs/gaps.md"
MINUTES = 1

K, LOW, HIGH = 5, Fraction(1, 10), Fraction(10)
SECONDS = 120  # for a path
LENGTHS = dict(zip(texts.KINDS, (200, 300, 60, 100), strict=True))
SPARE_STRINGS = 2  # in the budget, beyond the fewest that cover the text
PLAIN, NO_OVERLAPS = "no rule", "no overlaps"
EVEN_LAMS = [Fraction(f"{lam:.3g}") for lam in np.geomspace(float(LOW), float(HIGH), 41)]


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    lengths = {"Thue–Morse": 8} if options.quick else LENGTHS
    paths = {
        (kind, rule): cfl.lambda_path(problem, low=LOW, high=HIGH, time_limit=SECONDS, threads=1)
        for kind, length in lengths.items()
        for rule, problem in common.progress(variants(kind, length).items(), kind)
    }
    worths = pd.concat(
        worth(kind, paths[kind, PLAIN], paths[kind, NO_OVERLAPS]) for kind in lengths
    )
    gaps = pd.DataFrame(summary(*case, path) for case, path in paths.items())
    common.publish(options.out, "overlaps", worths, draw_worth(worths))
    common.publish(options.out, "overlaps_gaps", gaps, draw_gaps(paths))


def variants(kind: str, length: int) -> dict[str, cfl.Problem]:
    """The text as two documents of equal length, under one rule at a time."""
    (tokens,) = texts.document(kind, length).documents
    halves = tokens[: length // 2], tokens[length // 2 :]
    plain = cfl.Problem(cfl.Corpus.from_tokens(halves), K)
    counts = Counter(
        half[start:end]
        for half in halves
        for start in range(len(half))
        for end in range(start + 1, min(start + K, len(half)) + 1)
    )
    pairs = [string for string, _ in counts.most_common() if len(string) == 2][:2]
    repeated = [string for string, count in counts.items() if count > 1 or len(string) == 1]
    fewest = cfl.solve(plain.replace(costs="constant", lam=0), threads=1).dictionary
    return {
        PLAIN: plain,
        NO_OVERLAPS: plain.replace(overlap=False),
        "budget": plain.replace(max_strings=len(fewest) + SPARE_STRINGS),
        "free tokens": plain.replace(free_tokens=True),
        "require": plain.replace(require=pairs),
        "forbid": plain.replace(forbid=pairs),
        "allow": plain.replace(allow=repeated),
        "weights": plain.replace(corpus=cfl.Corpus.from_tokens(halves, weights=[1, 4])),
    }


def lams_of(*paths: cfl.LambdaPath) -> list[Fraction]:
    """A ratio of two paths is monotone between their corners, so its extremes are among these."""
    return sorted({*EVEN_LAMS, *(lam for path in paths for lam in corners(path))})


def worth(kind: str, plain: cfl.LambdaPath, apart: cfl.LambdaPath) -> pd.DataFrame:
    assert plain.lp is not None and apart.lp is not None
    return pd.DataFrame(
        {
            "text": kind,
            "lam": lam,
            "with_overlaps": plain.objective(lam),
            "without_overlaps": apart.objective(lam),
            "worth": float(1 - plain.objective(lam) / apart.objective(lam)),
            "lp_worth": float(1 - plain.lp.objective(lam) / apart.lp.objective(lam)),
            "proved": plain.stop_reason == apart.stop_reason == "proved",
        }
        for lam in lams_of(plain, apart)
    )


def summary(kind: str, rule: str, path: cfl.LambdaPath) -> common.Row:
    peak = path.max_gap
    return {
        "text": kind,
        "rule": rule,
        "max_strings": path.problem.max_strings,
        "greatest_gap_low": float(peak.low),
        "greatest_gap_high": float(peak.high),
        "at_lam": peak.lam,
        "mean_gap": float(np.mean([float(path.integrality_gap(lam).high) for lam in EVEN_LAMS])),
        "segments": len(path.segments),
        "stop_reason": path.stop_reason,
        "seconds": round(path.seconds, 2),
    }


@common.styled
def draw_worth(table: pd.DataFrame) -> Figure:
    kinds = table.text.unique()
    size = (2.7 * len(kinds) + 0.6, 3.2)
    figure, axes = common.subplots(1, len(kinds), size, squeeze=False, sharey=True)
    for kind, ax in zip(kinds, axes[0], strict=True):
        rows = table[table.text == kind]
        lams = rows.lam.astype(float)
        ax.plot(lams, 100 * rows.worth, color=palette.ILP_COLOUR, label="ILP")
        ax.plot(lams, 100 * rows.lp_worth, "--", color=palette.LP_COLOUR, label="LP")
        ax.set(title=kind if rows.proved.all() else f"{kind}, not proved", xlabel="λ (log scale)")
        common.log_scale(ax)
    axes[0, 0].set(ylabel="cost saved by overlaps (%)")
    axes[0, 0].legend()
    return figure


@common.styled
def draw_gaps(paths: dict[tuple[str, str], cfl.LambdaPath]) -> Figure:
    kinds = list(dict.fromkeys(kind for kind, _ in paths))
    rules = list(dict.fromkeys(rule for _, rule in paths if rule != PLAIN))
    size = (2.7 * len(kinds) + 0.8, 1.35 * len(rules) + 1)
    shared = {"sharex": True, "sharey": "col", "squeeze": False}
    figure, axes = common.subplots(len(rules), len(kinds), size, **shared)
    for (row, column), ax in np.ndenumerate(axes):
        for rule, colour, label in (
            (PLAIN, palette.GREY, "with no rule"),
            (rules[row], palette.GAP_COLOUR, "with the row's rule"),
        ):
            path = paths[kinds[column], rule]
            lams, low, high = np.array([*map(path.integrality_gap, lams_of(path))], dtype=float).T
            ax.plot(lams, 100 * low, color=colour, label=label, lw=1 if rule == PLAIN else 1.6)
            ax.fill_between(lams, 100 * low, 100 * high, color=colour, alpha=0.25, lw=0)
        ax.set(title="" if row else kinds[column], ylabel="" if column else rules[row])
        ax.set(xlabel="λ (log scale)" if row == len(rules) - 1 else "")
        common.log_scale(ax)
    figure.supylabel("integrality gap (%)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


if __name__ == "__main__":
    main()

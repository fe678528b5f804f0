"""The integrality gap against a document's length, k and the size of the alphabet."""

from collections.abc import Iterator
from string import ascii_lowercase

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common, texts
from experiments.common import palette

PAGE = "docs/gaps.md"
MINUTES = 0.5

LAMS = (1, 4)
SECONDS = 5
LENGTH = 80  # where k or the alphabet varies
SERIES = (*texts.KINDS, "random letters")
TITLES = {
    "length": "k = 5",
    "k": f"{LENGTH} tokens",
    "alphabet": f"{LENGTH} tokens, k = 5, three seeds",
}
AXES = {"length": "tokens (log scale)", "k": "k", "alphabet": "letters in the alphabet (log scale)"}


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    labels, cases = [], []
    for factor, value, text, corpus, k in instances(options.quick):
        for lam in LAMS:
            labels.append({"factor": factor, "value": value, "text": text, "lam": lam})
            cases.append({"problem": cfl.Problem(corpus, k, lam), "seconds": SECONDS})
    rows = common.saved_rows(integrality_gap, cases, options.out)
    table = pd.DataFrame(labels).join(pd.DataFrame(rows))
    common.publish(options.out, "gap_factors", table, draw(table))


def instances(quick: bool) -> Iterator[tuple[str, int, str, cfl.Corpus, int]]:
    fixed_length = 10 if quick else LENGTH
    for kind in texts.KINDS[-1:] if quick else texts.KINDS:
        for length in (8, 12) if quick else (16, 32, 64, 128, 256, 500):
            yield "length", length, kind, texts.document(kind, length), 5
        for k in (2, 3) if quick else range(1, 9):
            yield "k", k, kind, texts.document(kind, fixed_length), k
    for size in (2,) if quick else (1, 2, 3, 4, 6, 8, 12, 16, 26):
        for seed in range(3):
            corpus = cfl.generators.random_text(fixed_length, ascii_lowercase[:size], seed=seed)
            yield "alphabet", size, SERIES[-1], corpus, 5


def integrality_gap(problem: cfl.Problem, seconds: float) -> common.Row:
    result, lp = cfl.solve(problem, time_limit=seconds, threads=1), cfl.relax(problem)
    bound = float(result.lower_bound or 0)
    return {
        "objective": float(result.objective),
        "lower_bound": bound,
        "lp_objective": lp.objective,
        "gap_low": max(0, 1 - lp.objective / max(bound, lp.objective)),
        "gap_high": max(0, 1 - (lp.lower_bound or 0) / result.objective),
        "stop_reason": result.stop_reason if lp.status == "optimal" else lp.stop_reason,
    }


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    figure, axes = common.subplots(len(LAMS), len(AXES), (11.5, 6.4), sharex="col", sharey=True)
    key: dict[str, Artist] = {}
    for _, rows in table.groupby(["lam", "factor", "text"], sort=False):
        lam, factor, text = rows[["lam", "factor", "text"]].iloc[0]
        ax, number = axes[LAMS.index(lam), list(AXES).index(factor)], SERIES.index(text)
        colour, marker = palette.COLOURS[number], palette.MARKERS[number]
        low, high = 100 * rows.gap_low, 100 * rows.gap_high
        ax.plot(low.groupby(rows.value).mean(), color=colour)
        (key[text],) = ax.plot(rows.value, low, marker, color=colour)
        if (is_open := rows.stop_reason != "proved").any():
            ends = rows.value[is_open], low[is_open], high[is_open]
            key["interval, not proved"] = ax.vlines(*ends, colour, linewidth=5, alpha=0.4)
        ax.set(title=f"λ = {lam}, {TITLES[factor]}")
    for ax, (factor, label) in zip(axes[-1], AXES.items(), strict=True):
        ax.set(xlabel=label)
        if factor != "k":
            common.log_scale(ax, base=2)
    for ax in axes[:, 0]:
        ax.set(ylabel="integrality gap (%)")
    names = sorted(key, key=lambda name: name not in SERIES)
    figure.legend([key[name] for name in names], names, loc="outside lower center", ncols=len(key))
    return figure


if __name__ == "__main__":
    main()

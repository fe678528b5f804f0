"""Shares of pointers by the length of their string, against λ (figure 2 of AISTATS 2014)."""

from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common, texts

PAGE = "docs/results.md"
MINUTES = 0.5

KS = (3, 5)
SECONDS = 10


def main(argv: common.Argv = None) -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--input", nargs="+", help="your own texts, in place of the sample")
    options = parser.parse_args(argv)
    corpus = texts.document("English words", 40) if options.quick else texts.sample()
    if options.input:
        corpus = cfl.read_corpus(options.input)
    lams = [f"{lam:.2g}" for lam in np.geomspace(0.02, 20, 4 if options.quick else 31)]
    cases = [{"problem": cfl.Problem(corpus, k, lam)} for k in KS for lam in lams]
    table = pd.DataFrame(common.saved_rows(shares, cases, options.out))
    common.publish(options.out, "pointer_lengths", table, draw(table, corpus.token_count))


def shares(problem: cfl.Problem) -> common.Row:
    result = cfl.solve(problem, time_limit=SECONDS, threads=1)
    lengths = Counter(len(result.dictionary[s]) for pairs in result.pointers for _, s in pairs)
    return {
        "k": problem.k,
        "lam": float(problem.lam),
        "stop_reason": result.stop_reason,
        "gap": result.gap,
        **{f"share_{n}": lengths[n] / lengths.total() for n in range(1, problem.k + 1)},
    }


@common.styled
def draw(table: pd.DataFrame, tokens: int) -> Figure:
    figure, axes = common.subplots(1, len(KS), size=(9.5, 3.8), sharey=True)
    for ax, k in zip(axes, KS, strict=True):
        rows = table[table.k == k]
        for length, marker in zip(range(1, k + 1), common.palette.MARKERS, strict=False):
            ax.plot(rows.lam, 100 * rows[f"share_{length}"], marker=marker, ms=3.5, label=length)
        common.log_scale(ax)
        ax.set(title=f"k = {k}, {tokens:,} tokens", xlabel="λ (log scale)")
    axes[0].set(ylabel="share of pointers (%)")
    axes[-1].legend(title="tokens in\nthe string", loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


if __name__ == "__main__":
    main()

"""The first figure of both papers: `manamana` (NIPS 2013) and `thatthat` (AISTATS 2014)."""

import pandas as pd

import cfl_opt as cfl
from experiments import common

PAGE = "docs/results.md"
MINUTES = 0.1

TEXTS = ("manamana", "thatthat")
LAMS = (0, 1, 8)


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    figure, axes = common.subplots(len(LAMS), len(TEXTS), size=(8.4, 4.6))
    rows = []
    for column, text in enumerate(TEXTS):
        for row, lam in enumerate(LAMS):
            result = cfl.solve(cfl.Problem(cfl.Corpus.from_texts([text], "char"), k=8, lam=lam))
            cfl.plots.solution(result, axes[row, column])
            rows.append(
                {
                    "text": text,
                    "lam": lam,
                    "objective": result.objective,
                    "status": result.status,
                    "dictionary": " ".join("".join(map(str, s)) for s in result.dictionary),
                    "pointer_count": result.pointer_count,
                }
            )
    common.publish(options.out, "first_figure", pd.DataFrame(rows), figure)


if __name__ == "__main__":
    main()

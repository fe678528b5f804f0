"""The README's picture: one sentence at two values of λ."""

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common

PAGE = "README.md"
MINUTES = 0.1

TEXT = "the cat sat on the mat and the dog sat on the cat and the cat sat on the dog"
LAMS = ("1/10", "2/3")


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    corpus = cfl.Corpus.from_texts([TEXT])
    results = [cfl.solve(cfl.Problem(corpus, lam=lam)) for lam in LAMS]
    table = pd.DataFrame({"lam": LAMS, "objective": [result.objective for result in results]})
    common.publish(options.out, "readme", table, draw(results))


@common.styled
def draw(results: list[cfl.Result]) -> Figure:
    figure, axes = common.subplots(2, size=(7, 3.6), height_ratios=(1, 1.3))
    for ax, result in zip(axes, results, strict=True):
        cfl.plots.solution(result, ax)
    return figure


if __name__ == "__main__":
    main()

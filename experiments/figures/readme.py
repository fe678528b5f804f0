"""The README's picture: one text at three values of λ, beside its whole path."""

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common

PAGE = "README.md"
MINUTES = 0.1

TEXT = "the cat sat on the mat and the dog sat on the cat and the cat sat on the dog"
LAMS = ("1/10", "2/3", "3")


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    path = cfl.lambda_path(cfl.Corpus.from_texts([TEXT]), high=4)
    table = pd.DataFrame(
        {"low": s.low, "high": s.high, "dictionary": s.dictionary_cost, "pointers": s.pointer_cost}
        for s in path.segments
    )
    common.publish(options.out, "readme", table, draw(path))


@common.styled
def draw(path: cfl.LambdaPath) -> Figure:
    figure, _ = common.subplots(size=(10.5, 5.1))
    figure.clear()
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(1.9, 1))[0]
    for ax, lam in zip(left.subplots(3, height_ratios=(1, 1.3, 1)), LAMS, strict=True):
        cfl.plots.solution(path.result(lam), ax)
    cost, gap = right.subplots(2, sharex=True, height_ratios=(3, 2))
    cfl.plots.path(path, cost).set(xlabel="")
    cfl.plots.gap(path, gap)
    return figure


if __name__ == "__main__":
    main()

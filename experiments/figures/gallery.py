"""One of each picture of a solution, for the manual."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from cfl_opt.relaxation.outcome import Relaxation
from experiments import common

PAGE = "docs/pictures.md"
MINUTES = 0.2


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    problem = cfl.Problem(cfl.Corpus.from_texts(["aabbaabab"], "char"), k=3)
    result, lp = cfl.solve(problem), cfl.relax(problem)
    dna = cfl.generators.random_text(12 if options.quick else 60, "acgt")
    proved = cfl.solve(cfl.Problem(dna), prove=True)
    table = pd.DataFrame({"token": problem.corpus.documents[0], "price": lp.prices})
    common.publish(options.out, "gallery", table, draw(result, lp, proved))


@common.styled
def draw(result: cfl.Result, lp: Relaxation, proved: cfl.Result) -> Figure:
    figure, axes = common.subplots(size=(10, 8))
    axes.remove()
    layout: Any = [["solution", "fractional"], ["prices", "matrix"], ["proof", "proof"]]
    axes = figure.subplot_mosaic(layout, height_ratios=(2, 2, 3))
    cfl.plots.solution(result, axes["solution"])
    cfl.plots.fractional(lp, axes["fractional"])
    cfl.plots.prices(lp, axes["prices"])
    cfl.plots.matrix(result, axes["matrix"])
    cfl.plots.proof(proved, axes["proof"])
    return figure


if __name__ == "__main__":
    main()

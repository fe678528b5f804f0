"""The tutorial's picture: the path of the README's sentence, and its integrality gap."""

import pandas as pd

import cfl_opt as cfl
from experiments import common
from experiments.figures.readme import TEXT

PAGE = "docs/tutorial.md"
MINUTES = 0.1


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    path = cfl.lambda_path(cfl.Corpus.from_texts([TEXT]), high=2)
    table = pd.DataFrame(
        {"low": s.low, "high": s.high, "dictionary": s.dictionary_cost, "pointers": s.pointer_cost}
        for s in path.segments
    )
    figure, (cost, gap) = common.subplots(1, 2, size=(9, 3.4))
    cfl.plots.path(path, cost)
    cfl.plots.gap(path, gap)
    common.publish(options.out, "tutorial", table, figure)


if __name__ == "__main__":
    main()

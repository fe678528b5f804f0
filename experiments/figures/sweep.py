"""The ILP and the LP at five values of λ on the sample text, as `cfl-opt sweep` draws them."""

import cfl_opt as cfl
from experiments import common, texts

PAGE = "docs/sweeps.md"
MINUTES = 0.2

LAMS = ("1/4", "1/2", "1", "2", "4")


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    corpus = texts.document("English words", 40) if options.quick else texts.sample()
    table = cfl.sweep(corpus, LAMS)
    figure, axes = common.subplots(1, 3, size=(11, 3.6))
    cfl.plots.sweep(table, axes)
    common.publish(options.out, "sweep", table, figure)


if __name__ == "__main__":
    main()

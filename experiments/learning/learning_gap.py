"""Does a dictionary that is closer to optimal give better features?

The solver is stopped at several gaps, at λ = 1. Each way of counting keeps one strength of
regularisation throughout, so that only the dictionary changes.
"""

import pandas as pd

from experiments.common import publish
from experiments.learning.parts.drawing import dot_chart
from experiments.learning.parts.feature_sets import cfl_features, solved_vectorizer
from experiments.learning.parts.study import Study

GAPS = (1, 0.03, 0.001)  # 1 takes the solver's first cover


def main(argv=None):
    study = Study(__doc__, argv)
    ways = [cfl_features(lam=1), cfl_features(lam=1, counts="pointers", min_uses=1)]
    rows = [
        study.tested(split, way | {"gap": gap}, level=study.validated(split, way)["level"])
        | study.row(reached, corpus=split.train, lam=way["lam"], gap=gap)
        for split in study.datasets()
        for way in ways
        for gap in GAPS[: 2 if study.quick else None]
    ]
    table, measures = pd.DataFrame(rows), {"accuracy": "test accuracy (%)"}
    publish(study.out, "learning_gap", table, dot_chart(table, measures))


def reached(corpus, lam, gap, cache):
    vectorizer = solved_vectorizer(corpus, lam, gap, cache)
    cost = sum(map(len, vectorizer.dictionary_)) + lam * int(vectorizer.uses_.sum())
    return {"proved_gap": vectorizer.gap_, "cost": cost}


if __name__ == "__main__":
    main()

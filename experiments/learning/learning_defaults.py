"""How the vectorizer's defaults were chosen. No test document is used.

Each setting is fitted on four fifths of the training documents and scored on the last fifth.
The best has the highest mean accuracy of those with 30 times fewer features than all 5-grams.
"""

import pandas as pd

from experiments.common import publish
from experiments.learning.parts.drawing import dot_chart
from experiments.learning.parts.feature_sets import ALL_KGRAMS, WORDS, cfl_features
from experiments.learning.parts.study import LAMS, Study

FEWER = 30
WAYS_TO_COUNT = [("occurrences", 1), ("occurrences", 2), ("pointers", 1)]
TIGHT_GAP = 0.002


def main(argv=None):
    study = Study(__doc__, argv)
    settings = [
        cfl_features(lam=lam, counts=counts, min_uses=min_uses)
        for lam in (LAMS[:1] if study.quick else LAMS)
        for counts, min_uses in WAYS_TO_COUNT
    ]
    table = pd.concat(compare(study, split, settings) for split in study.datasets())
    small_enough = table[table.kind == "CFL"].groupby(level=0).fewer.min() >= FEWER
    mean_accuracy = table[table.kind == "CFL"].groupby(level=0).accuracy.mean()
    best = max(mean_accuracy.index, key=lambda row: (small_enough[row], mean_accuracy[row]))
    print("best on validation:", settings[best])
    tighter = [settings[best] | {"gap": TIGHT_GAP}]
    table = pd.concat([table, *(compare(study, split, tighter) for split in study.datasets())])
    table = table.drop_duplicates().sort_values("data", kind="stable")
    figure = dot_chart(table, {"accuracy": "validation accuracy (%)"})
    publish(study.out, "learning_defaults", table, figure)


def compare(study, split, settings):
    """A row for each setting, and then the two baselines."""
    rows = [study.validated(split, features) for features in [*settings, WORDS, ALL_KGRAMS]]
    table = pd.DataFrame(rows)
    return table.assign(fewer=rows[-1]["features"] / table.features)


if __name__ == "__main__":
    main()

"""Test error against training size (Paskov et al. 2013, figure 4).

Each size is drawn at random several times; bars are standard errors of the mean. One row of the
figure follows the paper's protocol, and the other uses the vectorizer's defaults with an SVM.
"""

import pandas as pd

from experiments.common import log_scale, publish, styled, subplots
from experiments.learning.parts.data import sample
from experiments.learning.parts.drawing import legend_below, look_of, name_of
from experiments.learning.parts.feature_sets import (
    ALL_KGRAMS,
    WORDS,
    paper_features,
    plain_features,
)
from experiments.learning.parts.study import Study

PROTOCOLS = {"paper": "the paper's protocol", "svm": "our defaults, SVM"}


def main(argv=None):
    study = Study(__doc__, argv)
    sizes, draws = ((20, 40), 2) if study.quick else ((30, 100, 300, 900), 5)
    ours = {"paper": paper_features(lam=1), "svm": plain_features()}
    rows = [
        study.tested(split._replace(train=sample(split.train, size, seed)), features, classifier)
        | {"documents": size, "seed": seed}
        for split in study.pairs()
        for size in sizes
        for seed in range(draws)
        for classifier in PROTOCOLS
        for features in (ours[classifier], WORDS, ALL_KGRAMS)
    ]
    table = pd.DataFrame(rows)
    publish(study.out, "learning_curves", table, draw(table))


@styled
def draw(table):
    table = table.assign(name=name_of(table), error=100 * (1 - table.accuracy))
    tasks = list(table.data.unique())
    figure, axes = subplots(2, len(tasks), size=(9, 6), squeeze=False, sharex=True, sharey=True)
    for row, (classifier, protocol) in zip(axes, PROTOCOLS.items(), strict=True):
        for ax, data in zip(row, tasks, strict=True):
            rows = table[(table.data == data) & (table.classifier == classifier)]
            for name, points in rows.groupby("name"):
                errors = points.groupby("documents").error.agg(["mean", "sem"])
                ax.errorbar(errors.index, errors["mean"], errors["sem"], capsize=3, **look_of(name))
            log_scale(ax)
            ax.set_xticks(errors.index)
            ax.set(title=f"{data}: {protocol}", xlabel="training documents")
            ax.set_ylabel("test error (%)")
            ax.label_outer()
    legend_below(figure, *axes[:, 0])
    return figure


if __name__ == "__main__":
    main()

"""Test accuracy against the number of features, across λ, with tf-idf and a linear SVM.

Dictionaries see training text only. 5-grams are cut to the size of each. Smaller dictionaries
are chosen on the validation split, for as long as they stay within a point of all 5-grams there.
"""

import pandas as pd

from experiments.common import log_scale, publish, styled, subplots
from experiments.learning.parts.drawing import legend_below, look_of, name_of
from experiments.learning.parts.feature_sets import (
    ALL_KGRAMS,
    WORDS,
    cfl_features,
    cut_kgrams,
    plain_features,
)
from experiments.learning.parts.study import LAMS, Study

POINT = 0.01
FIRST_RATIO = 100


def main(argv=None):
    study = Study(__doc__, argv)
    lams = LAMS[:1] if study.quick else LAMS
    table = pd.concat(compare(study, split, lams) for split in study.datasets())
    publish(study.out, "learning_accuracy", table, draw(table))


def compare(study, split, lams):
    def tested(role, features):
        return study.tested(split, features) | {"role": role}

    def with_cuts(role, features):
        row = tested(role, features)
        return [row, *(tested(role, cut_kgrams(rule, row["features"])) for rule in ("df", "χ²"))]

    rows = [tested("baseline", ALL_KGRAMS), tested("baseline", WORDS)]
    rows += [tested("default", plain_features())]
    for lam in lams:
        rows += with_cuts("across λ", cfl_features(lam=lam, counts="occurrences"))
        rows += [tested("across λ", cfl_features(lam=lam, counts="pointers", min_uses=1))]
    for features in shrinking_within_a_point(study, split, lams):
        rows += with_cuts("shrunk", features)
    table = pd.DataFrame(rows)
    return table.assign(fewer=rows[0]["features"] / table.features)


def shrinking_within_a_point(study, split, lams):
    """Halve `max_features` for as long as the best λ keeps the validation accuracy."""
    baseline = study.validated(split, ALL_KGRAMS)
    size = baseline["features"] // FIRST_RATIO
    while size >= 2:
        settings = [cfl_features(lam=lam, max_features=size) for lam in lams]
        best = max(settings, key=lambda features: study.validated(split, features)["accuracy"])
        if study.validated(split, best)["accuracy"] < baseline["accuracy"] - POINT:
            break
        yield best
        size //= 2


@styled
def draw(table):
    figure, axes = subplots(1, 2, size=(10, 4.4))
    table = table.assign(name=name_of(table), accuracy=100 * table.accuracy)
    for ax, (data, rows) in zip(axes, table.groupby("data", sort=False), strict=True):
        full = rows.accuracy[rows.kind == "all 5-grams"].item()
        ax.axhspan(full - 100 * POINT, full, color="0.9", zorder=0)
        for name, points in rows.groupby("name", sort=False):
            points = points.sort_values("features")
            ax.plot(points.features, points.accuracy, linewidth=1, **look_of(name))
        log_scale(ax)
        ax.set(xlabel="features", ylabel="test accuracy (%)")
        ax.set_title(f"{data} (grey: within a point of all 5-grams)")
    legend_below(figure, axes[0])
    return figure


if __name__ == "__main__":
    main()

"""PCA of CFL features beside 5-grams (Paskov et al. 2013, figure 3), and sparse PCA's phrases.

Of the top ten components, each panel shows the two from which linear discriminant analysis best
recovers the classes. Labels play no other part. Rows are scaled as in the paper, or by tf-idf.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, SparsePCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import normalize

from experiments.common import publish, styled, subplots
from experiments.learning.parts.classifiers import merge_equal_columns, scaler
from experiments.learning.parts.data import Split, select
from experiments.learning.parts.drawing import legend_below
from experiments.learning.parts.feature_sets import (
    ALL_KGRAMS,
    WORDS,
    cfl_features,
    counts_of,
    fitted_vectorizer,
)
from experiments.learning.parts.study import PAIRS, Study

COMPONENTS = 10
FEATURE_SETS = {
    "CFL, pointers": cfl_features(lam=1, counts="pointers", min_uses=1),
    "CFL, occurrences": cfl_features(),
    "all 5-grams": ALL_KGRAMS,
    "words": WORDS,
}
SCALINGS = {
    "sum 1": lambda counts: normalize(counts, "l1"),
    "sum 1, then deviation 1": lambda counts: scaler("paper").fit_transform(counts),
    "tf-idf": lambda counts: scaler("svm").fit_transform(counts),
}


def main(argv=None):
    study = Study(__doc__, argv)
    split = study.dataset("20news")
    if not study.quick:
        split = split.only("four newsgroups", [label for pair in PAIRS.values() for label in pair])
    split = Split(split.name, split.train, select(split.test, slice(0)))
    rows = [
        {"features": name, "scaling": scaling}
        | study.row(best_plane, split=split, features=features, scaling=scaling)
        for scaling in SCALINGS
        for name, features in FEATURE_SETS.items()
    ]
    table = pd.DataFrame(rows)
    figure = draw(table, np.array(split.train.labels))
    publish(study.out, "learning_pca", table.drop(columns="points"), figure)
    phrases = study.row(sparse_components, split=split, size=30 if study.quick else 1500)
    publish(study.out, "learning_sparse_pca", pd.DataFrame(phrases))


def best_plane(split, features, scaling, cache):
    counts = counts_of(split, features, cache)[0].astype(float)
    scaled, _ = merge_equal_columns(SCALINGS[scaling](counts))  # which keeps every distance
    scores = PCA(COMPONENTS, svd_solver="arpack", random_state=0).fit_transform(scaled)

    def separation(columns):
        points, labels = scores[:, list(columns)], split.train.labels
        return LinearDiscriminantAnalysis().fit(points, labels).score(points, labels)

    plane = max(combinations(range(COMPONENTS), 2), key=separation)
    return {
        "first": plane[0] + 1,
        "second": plane[1] + 1,
        "accuracy_of_two": separation(plane),
        "accuracy_of_ten": separation(range(COMPONENTS)),
        "points": scores[:, list(plane)].tolist(),
    }


def sparse_components(split, size, cache):
    """For the most used strings: each component's heaviest, and the class that scores highest."""
    vectorizer = fitted_vectorizer(split, cfl_features(lam=1, max_features=size), cache)
    scaled = (
        scaler("svm")
        .fit_transform(vectorizer.transform(split.train)[:, :-1].astype(float))
        .toarray()
    )
    model = SparsePCA(COMPONENTS, alpha=0.1, method="cd", max_iter=30, random_state=0)
    scores = model.fit_transform(scaled)
    names = vectorizer.get_feature_names_out()
    rows = []
    for weights, score in zip(model.components_, scores.T, strict=True):
        sign = np.sign(weights[np.abs(weights).argmax()])
        top = [column for column in np.argsort(-sign * weights)[:6] if sign * weights[column] > 0]
        leaning = pd.Series(sign * score).groupby(list(split.train.labels)).mean().idxmax()
        rows.append((int(np.count_nonzero(weights)), leaning, " | ".join(names[top])))
    return dict(zip(("nonzero", "class", "phrases"), zip(*rows, strict=True), strict=True))


@styled
def draw(table, labels):
    figure, axes = subplots(len(SCALINGS), len(FEATURE_SETS), size=(11, 8))
    for ax, row in zip(axes.flat, table.itertuples(), strict=True):
        points = np.array(row.points)
        for label in np.unique(labels):
            ax.plot(*points[labels == label].T, ".", markersize=2, alpha=0.6, label=label)
        low, high = np.quantile(points, [0.01, 0.99], axis=0)
        low, high = low - 0.15 * (high - low), high + 0.15 * (high - low)
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
        ax.set(xlabel=f"component {row.first}", ylabel=f"component {row.second}")
        ax.set_title(f"{row.features}: {row.accuracy_of_two:.0%}\n{row.scaling}", fontsize=10)
    figure.suptitle(
        "The best two of ten components, and how many posts they classify (outliers cut)"
    )
    legend_below(figure, axes[0, 0], markerscale=6)
    return figure


if __name__ == "__main__":
    main()

"""LZ77 features depend on the order of documents; CFL's do not (Paskov et al. 2013, figure 2).

Both compress the training and the test documents together, afresh for each order, and both go
through the paper's scaling and elastic net.
"""

import numpy as np
import pandas as pd

import cfl_opt as cfl
from experiments.common import publish, styled, subplots
from experiments.learning.parts.classifiers import best_level
from experiments.learning.parts.data import held_out, select
from experiments.learning.parts.drawing import legend_below, look_of
from experiments.learning.parts.feature_sets import K, seen_in_training
from experiments.learning.parts.kgrams import lz77_counts
from experiments.learning.parts.study import Study, accuracy_by_level

ORDERS = ("first class first", "second class first", "random", "alternating")


def main(argv=None):
    study = Study(__doc__, argv)
    rows = [
        {"data": split.name, "method": method, "order": order}
        | study.row(error_under, split=split, method=method, order=order)
        for split in study.pairs()
        for method in ("LZ77", "CFL")
        for order in ORDERS
    ]
    table = pd.DataFrame(rows)
    publish(study.out, "learning_order", table, draw(table))


def arrange(labels, order):
    """The documents' indices, in one of `ORDERS`."""
    classes = np.unique(labels, return_inverse=True)[1]
    keys = {
        "first class first": classes,
        "second class first": -classes,
        "random": np.random.default_rng(0).random(len(classes)),
        "alternating": pd.Series(classes).groupby(classes).cumcount().to_numpy(),
    }
    return np.argsort(keys[order], kind="stable")


def error_under(split, method, order, cache):
    documents = arrange(split.whole.labels, order)
    corpus = select(split.whole, documents)
    if method == "LZ77":
        counts = lz77_counts(corpus, K)
    else:
        vectorizer = cfl.CFLVectorizer(K, lam=1, counts="pointers", uncovered="ignore")
        counts = vectorizer.fit_transform(corpus)
    counts = counts[np.argsort(documents)].astype(float)
    train, test = seen_in_training(counts[: len(split.train)], counts[len(split.train) :])
    held = held_out(split.train.labels)
    validation = seen_in_training(train[~held], train[held])
    level, _ = best_level(accuracy_by_level(split.validation(), *validation, "paper"))
    return {
        "features": train.shape[1],
        "pointers": int(counts.sum()),
        "level": level,
        "error": 1 - accuracy_by_level(split, train, test, "paper")(level),
    }


@styled
def draw(table):
    figure, axes = subplots(1, table.data.nunique(), size=(9, 3.4), squeeze=False, sharey=True)
    colours = {"LZ77": "0.55", "CFL": look_of("CFL, pointers")["color"]}
    for ax, (data, rows) in zip(axes[0], table.groupby("data", sort=False), strict=True):
        for shift, (method, colour) in zip((-0.2, 0.2), colours.items(), strict=True):
            errors = 100 * rows.error[rows.method == method]
            bars = ax.barh(np.arange(len(ORDERS)) + shift, errors, 0.38, color=colour, label=method)
            ax.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
        ax.set_yticks(range(len(ORDERS)), ORDERS)
        ax.set(title=data, xlabel="test error (%)", ylim=(len(ORDERS) - 0.5, -0.5), xmargin=0.1)
        ax.grid(axis="y", visible=False)
    legend_below(figure, axes[0, 0])
    return figure


if __name__ == "__main__":
    main()

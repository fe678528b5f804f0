"""Two ways from counts to labels: the paper's elastic net, and tf-idf with a linear SVM.

Each has one strength of regularisation, a `level`: one level up regularises a third as much.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from experiments.learning.parts.elastic_net import Array, ElasticNet
from experiments.learning.parts.kgrams import Matrix

LEVELS = range(-7, 8)
FLAT = 0.001  # a gain in accuracy that is too small to walk on for
DEVIATIONS = ("training text", "all text")
FIRST_PENALTY = {0.0: 0.3, 0.1: 0.03}  # at level 0, for each share of the ℓ1 norm


class Classifier(NamedTuple):
    classifier: str
    rows_sum_to_1: bool | None = None
    deviation_from: str | None = None
    l1_share: float | None = None


SVM = Classifier("svm")


def elastic_nets(rows_sum_to_1: bool) -> list[Classifier]:
    """The classifier of Paskov et al. (NIPS 2013), under each choice that we know nothing of."""
    return [
        Classifier("elastic net", rows_sum_to_1, deviation, share)
        for deviation in DEVIATIONS
        for share in FIRST_PENALTY
    ]


def scaled(train: Matrix, test: Matrix, classifier: Classifier) -> tuple[Matrix, Matrix]:
    """Both matrices as the classifier sees them."""
    if classifier == SVM:
        scaler = TfidfTransformer(sublinear_tf=True).fit(train)
    else:
        if classifier.rows_sum_to_1:
            train, test = normalize(train, "l1"), normalize(test, "l1")
        seen = vstack([train, test]) if classifier.deviation_from == "all text" else train
        scaler = StandardScaler(with_mean=False).fit(seen)
    return scaler.transform(train), scaler.transform(test)


def merge_equal_columns(train: Matrix, test: Matrix) -> tuple[Matrix, Matrix, Array]:
    """Replace m columns that are equal in `train` by their sum over √m; also return each m.

    A ridge penalty gives equal columns equal weights, so no prediction changes. But most 5-grams
    occur in one document or in one quoted passage, and so the matrix shrinks many times.
    """
    signatures = train.T @ np.random.default_rng(0).standard_normal(train.shape[0])
    groups = pd.factorize(signatures)[0]
    sizes = np.bincount(groups)
    shares = (sizes[groups] ** -0.5).astype(train.dtype)
    merging = csr_matrix((shares, groups, np.arange(len(groups) + 1)))
    return train @ merging, test @ merging, sizes


def predictor(
    train: Matrix, labels: Sequence[Any], test: Matrix, classifier: Classifier
) -> Callable[[int], Array]:
    """A function from a level to the labels that it predicts for `test`."""
    train, test, sizes = merge_equal_columns(*scaled(train, test, classifier))

    def svm(level: int) -> Array:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=3.0**level, tol=0.1, dual=True, random_state=0)
            return np.asarray(model.fit(train, labels).predict(test))

    if (share := classifier.l1_share) is None:
        return svm
    classes = np.unique(labels)
    binary = len(classes) == 2
    net = ElasticNet(train, np.array(labels)[:, None] == classes[1 if binary else 0 :])

    @cache
    def elastic_net(level: int) -> Array:
        if level > 0:  # from a cold start, a weak penalty stalls far from its optimum
            elastic_net(level - 1)
        penalty = FIRST_PENALTY[share] / 3.0**level
        weights, bias = net.fit(penalty * share * np.sqrt(sizes), penalty * (1 - share))
        scores = test @ weights + bias
        return np.array(classes.take(scores[:, 0] > 0 if binary else scores.argmax(axis=1)))

    return elastic_net


def best_level(accuracy_at: Callable[[int], float]) -> tuple[int, float]:
    """Walk up or down from level 0 while the accuracy rises. Returns the level and its accuracy."""
    level, accuracy = 0, accuracy_at(0)
    for step in (1, -1):
        while level + step in LEVELS and (tried := accuracy_at(level + step)) > accuracy:
            level, accuracy, gain = level + step, tried, tried - accuracy
            if gain < FLAT:
                break
        if level != 0:
            break
    return level, accuracy

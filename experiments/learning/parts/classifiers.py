"""Two ways from counts to labels, each with one setting: a higher `level` regularises less.

`svm` is sublinear tf-idf and a linear SVM. `paper` is that of Paskov et al. (NIPS 2013): rows
scaled to sum to 1, columns to deviation 1, and an elastic net.
"""

import warnings

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from experiments.learning.parts.elastic_net import fit_elastic_net

LEVELS = range(-4, 5)
L1_SHARE = 0.1  # our choice


def scaler(classifier):
    if classifier == "svm":
        return TfidfTransformer(sublinear_tf=True)
    return make_pipeline(Normalizer("l1"), StandardScaler(with_mean=False))


def merge_equal_columns(train, *others):
    """Replace m columns that are equal in `train` by their sum over √m; also return each m.

    A ridge penalty gives equal columns equal weights, so no prediction changes. But most 5-grams
    occur in one document or in one quoted passage, and so the matrix shrinks many times.
    """
    signatures = train.T @ np.random.default_rng(0).standard_normal(train.shape[0])
    groups = pd.factorize(signatures)[0]
    sizes = np.bincount(groups)
    merging = csr_matrix((sizes[groups] ** -0.5, groups, np.arange(len(groups) + 1)))
    return *(matrix @ merging for matrix in (train, *others)), sizes


def predictor(train, labels, test, classifier):
    """A function from a level to the labels that it predicts for `test`."""
    scaling = scaler(classifier)
    train, test, sizes = merge_equal_columns(scaling.fit_transform(train), scaling.transform(test))

    def svm(level):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=3.0**level, tol=0.1, dual=True, random_state=0)
            return model.fit(train, labels).predict(test)

    def paper(level):
        classes, alpha = np.unique(labels), 0.03 / 3.0**level
        targets = (np.array(labels)[:, None] == classes).astype(float)
        l1, l2 = alpha * L1_SHARE * np.sqrt(sizes), alpha * (1 - L1_SHARE)
        if len(classes) == 2:
            weights, bias = fit_elastic_net(train, targets[:, 1:], l1, l2)
            return classes[(test @ weights + bias > 0).ravel().astype(int)]
        weights, bias = fit_elastic_net(train, targets, l1, l2)
        return classes[(test @ weights + bias).argmax(axis=1)]

    return svm if classifier == "svm" else paper


def best_level(accuracy_at):
    """Walk up or down from level 0 while the accuracy rises. Returns the level and its accuracy."""
    level, accuracy = 0, accuracy_at(0)
    for step in (1, -1):
        while level + step in LEVELS and (tried := accuracy_at(level + step)) > accuracy:
            level, accuracy = level + step, tried
        if level != 0:
            break
    return level, accuracy

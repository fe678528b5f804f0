"""Clustering and ranking by similarity, on a sample of the test documents.

Features and their tf-idf weights come from the training documents. Clustering is k-means on the
top 100 singular directions, scored by normalised mutual information with the classes. Ranking
orders all other documents by cosine, and is scored by mean average precision.
"""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import average_precision_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from experiments.common import publish
from experiments.learning.parts.classifiers import scaler
from experiments.learning.parts.data import sample
from experiments.learning.parts.drawing import dot_chart
from experiments.learning.parts.feature_sets import (
    ALL_KGRAMS,
    WORDS,
    cfl_features,
    counts_of,
    cut_kgrams,
    plain_features,
)
from experiments.learning.parts.study import Study

DOCUMENTS = 3000
DIRECTIONS = 100
STARTS = 5


def main(argv=None):
    study = Study(__doc__, argv)
    rows = []
    for whole in study.datasets():
        split = whole._replace(test=sample(whole.test, DOCUMENTS, seed=0))

        def measured(features, split=split):
            row = study.row(measure, split=split, features=features)
            return {"data": split.name, **features, **row}

        rows.append(measured(cfl_features()))
        others = [plain_features(), plain_features(lam=1, counts="pointers"), WORDS, ALL_KGRAMS]
        rows += map(measured, [*others, cut_kgrams("df", rows[-1]["features"])])
    table, measures = (
        pd.DataFrame(rows),
        {"nmi": "clustering: NMI (%)", "mean_average_precision": "ranking: MAP (%)"},
    )
    publish(study.out, "learning_similarity", table, dot_chart(table, measures))


def measure(split, features, cache):
    train, test = counts_of(split, features, cache)
    scaled = scaler("svm").fit(train).transform(test)
    cosines = (scaled @ scaled.T).toarray()
    labels = np.array(split.test.labels)
    agreements = cluster_agreements(cosines, labels)
    return {
        "features": train.shape[1],
        "nmi": float(np.mean(agreements)),
        "nmi_deviation": float(np.std(agreements, ddof=1)),
        "mean_average_precision": mean_average_precision(cosines, labels),
    }


def cluster_agreements(cosines, labels):
    vectors, values, _ = randomized_svd(cosines, min(DIRECTIONS, len(labels)), random_state=0)
    points = normalize(vectors * np.sqrt(values))
    models = (KMeans(len(set(labels)), n_init=3, random_state=seed) for seed in range(STARTS))
    return [normalized_mutual_info_score(labels, model.fit_predict(points)) for model in models]


def mean_average_precision(cosines, labels):
    precisions = [
        average_precision_score(np.delete(labels == label, query), np.delete(cosines[query], query))
        for query, label in enumerate(labels)
    ]
    return float(np.mean(precisions))


if __name__ == "__main__":
    main()

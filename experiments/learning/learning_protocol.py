"""Test accuracy under the protocol of Paskov et al. (NIPS 2013).

Training and test documents are compressed together, without labels. Features are pointer counts,
rows sum to 1, columns have deviation 1, and the classifier is an elastic net.
"""

import pandas as pd

from experiments.common import publish
from experiments.learning.parts.drawing import dot_chart
from experiments.learning.parts.feature_sets import ALL_KGRAMS, WORDS, paper_features
from experiments.learning.parts.study import Study

LAMS = (0.25, 1)


def main(argv=None):
    study = Study(__doc__, argv)
    feature_sets = [*map(paper_features, LAMS), WORDS, ALL_KGRAMS]
    rows = [
        study.tested(split, features, "paper")
        for split in study.datasets()
        for features in feature_sets
    ]
    table, measures = pd.DataFrame(rows), {"accuracy": "test accuracy (%)"}
    publish(study.out, "learning_protocol", table, dot_chart(table, measures))


if __name__ == "__main__":
    main()

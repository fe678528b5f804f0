"""The vectorizer's settings on validation documents, with tf-idf and a linear SVM.

Each is fitted on four fifths of the training documents and scored on the last fifth.
"""

import pandas as pd

from experiments import common
from experiments.learning.parts.drawing import dot_chart
from experiments.learning.parts.feature_sets import ALL_KGRAMS, WORDS, cfl_features
from experiments.learning.parts.study import Study

PAGE = "docs/learning.md"
MINUTES = 4


def main(argv: common.Argv = None) -> None:
    study = Study(__doc__, argv)
    sets = [cfl_features(lam, way) for way in ("occurrences", "pointers") for lam in study.lams]
    sets += [cfl_features()._replace(min_uses=2), WORDS, ALL_KGRAMS]
    table = pd.DataFrame(
        study.validated(split.validation(), features)
        for split in study.datasets()
        for features in common.progress(sets, split.name)
    )
    figure = dot_chart(table, {"validation": "validation accuracy (%)"})
    common.publish(study.out, "learning_defaults", table, figure)


if __name__ == "__main__":
    main()

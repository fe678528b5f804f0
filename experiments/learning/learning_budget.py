"""The best N phrases under `max_strings`, beside the N most frequent.

Single words are outside the budget, so the phrases are tested both with all words and alone. The
classifier is tf-idf and a linear SVM.
"""

import pandas as pd

from experiments import common
from experiments.learning.parts.drawing import dot_chart
from experiments.learning.parts.feature_sets import phrases
from experiments.learning.parts.study import Study

PAGE = "docs/learning.md"
MINUTES = 5

BUDGET = 10_000


def main(argv: common.Argv = None) -> None:
    study = Study(__doc__, argv)
    budget = 8 if study.quick else BUDGET
    sets = [phrases(budget, best, words) for words in (False, True) for best in (True, False)]
    table = pd.DataFrame(
        study.tested(split, [features])
        for split in study.datasets()
        for features in common.progress(sets, split.name)
    )
    figure = dot_chart(table, {"accuracy": "test accuracy (%)"})
    common.publish(study.out, "learning_budget", table, figure)


if __name__ == "__main__":
    main()

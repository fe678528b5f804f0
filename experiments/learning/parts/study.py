"""The options of a learning script, its data, and its rows, which are saved as they finish."""

import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import platformdirs

from cfl_opt.analysis.batch import Task, run_rows
from experiments import common
from experiments.common import Row
from experiments.learning.parts.classifiers import SVM, Classifier, best_level, predictor
from experiments.learning.parts.data import TITLES, Split, load_dataset
from experiments.learning.parts.feature_sets import Features, counts_of
from experiments.learning.parts.generated import generated_dataset
from experiments.learning.parts.kgrams import Matrix

LAMS = (0.05, 0.25, 1.0)
PAIRS = {
    "atheism against graphics": ["alt.atheism", "comp.graphics"],
    "baseball against hockey": ["rec.sport.baseball", "rec.sport.hockey"],
}


class Study:
    def __init__(self, description: str | None, argv: common.Argv) -> None:
        options = common.parser(description)
        options.add_argument(
            "--cache",
            type=Path,
            default=platformdirs.user_cache_path("cfl-opt") / "learning",
            help="where a full run keeps dictionaries and finished rows (default: %(default)s)",
        )
        given = options.parse_args(argv)
        self.quick, self.out, self._data = given.quick, given.out, given.data
        self.cache = Path(_scratch_folder().name) if self.quick else given.cache
        self.lams = LAMS[1:2] if self.quick else LAMS

    def dataset(self, name: str) -> Split:
        return generated_dataset(name) if self.quick else load_dataset(self._data, name)

    def datasets(self) -> list[Split]:
        return [self.dataset(name) for name in TITLES]

    def pairs(self) -> list[Split]:
        """The two-class tasks of the paper's figures, as far as we can tell."""
        if self.quick:
            return [self.dataset("imdb")]
        return [self.dataset("20news").only(name, labels) for name, labels in PAIRS.items()]

    def row(self, task: Task, **case: object) -> Row:
        """`task(**case, cache=…)`, unless an earlier run has saved it."""
        return run_rows(task, [case], folder=self.cache / "rows", extras={"cache": self.cache})[0]

    def validated(self, split: Split, features: Features, classifier: Classifier = SVM) -> Row:
        """The best level on a validation split, and its accuracy there."""
        row = self.row(tune, split=split, features=features, classifier=classifier)
        return {"data": split.name, **features._asdict(), **classifier._asdict(), **row}

    def tested(
        self,
        split: Split,
        feature_sets: Iterable[Features],
        classifiers: Iterable[Classifier] = (SVM,),
        validation: Split | None = None,
    ) -> Row:
        """The test accuracy of the features, classifier and level that do best on validation."""
        validation = validation or split.validation()
        tuned = {p: self.validated(validation, *p) for p in product(feature_sets, classifiers)}
        features, classifier = best = max(tuned, key=lambda pair: tuned[pair]["validation"])
        case = {"features": features, "classifier": classifier, "level": tuned[best]["level"]}
        return tuned[best] | self.row(score, split=split, **case)


def tune(split: Split, features: Features, classifier: Classifier, cache: Path) -> Row:
    train, test = counts_of(split, features, cache)
    level, accuracy = best_level(accuracy_by_level(split, train, test, classifier))
    return {"level": level, "features": train.shape[1], "validation": accuracy}


def score(split: Split, features: Features, classifier: Classifier, level: int, cache: Path) -> Row:
    train, test = counts_of(split, features, cache)
    accuracy = accuracy_by_level(split, train, test, classifier)(level)
    return {"features": train.shape[1], "accuracy": accuracy}


def accuracy_by_level(
    split: Split, train: Matrix, test: Matrix, classifier: Classifier
) -> Callable[[int], float]:
    predict = predictor(train, split.train.labels, test, classifier)
    return lambda level: float(np.mean(predict(level) == np.array(split.test.labels)))


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Quick runs share it within a process, and leave nothing behind."""
    return tempfile.TemporaryDirectory()

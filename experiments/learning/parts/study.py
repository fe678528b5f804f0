"""The options of a learning script, its data, and its rows, which are saved as they finish."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from cfl_opt.analysis.batch import run_rows
from experiments import common
from experiments.learning.parts.classifiers import best_level, predictor
from experiments.learning.parts.data import TITLES, load_dataset
from experiments.learning.parts.feature_sets import counts_of
from experiments.learning.parts.generated import generated_dataset

LAMS = (0.25, 0.5, 1, 2)
PAIRS = {
    "atheism against graphics": ["alt.atheism", "comp.graphics"],
    "baseball against hockey": ["rec.sport.baseball", "rec.sport.hockey"],
}


class Study:
    def __init__(self, description, argv):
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

    def dataset(self, name):
        return generated_dataset(name) if self.quick else load_dataset(self._data, name)

    def datasets(self):
        return map(self.dataset, TITLES)

    def pairs(self):
        """The two-class tasks of the paper's figures, as far as we can tell."""
        if self.quick:
            return [self.dataset("imdb")]
        return [self.dataset("20news").only(name, labels) for name, labels in PAIRS.items()]

    def row(self, task, **case):
        """`task(**case, cache=…)`, unless an earlier run has saved it."""
        return run_rows(task, [case], folder=self.cache / "rows", extras={"cache": self.cache})[0]

    def validated(self, split, features, classifier="svm"):
        """The best level and its accuracy, from training documents alone."""
        row = self.row(tune, split=split.validation(), features=features, classifier=classifier)
        return {"data": split.name, **features, "classifier": classifier, **row}

    def tested(self, split, features, classifier="svm", level=None):
        """The test accuracy, by default at the level that validation chose."""
        if level is None:
            level = self.validated(split, features, classifier)["level"]
        row = self.row(score, split=split, features=features, classifier=classifier, level=level)
        return {"data": split.name, **features, "classifier": classifier, "level": level, **row}


def tune(split, features, classifier, cache):
    train, test = counts_of(split, features, cache)
    level, accuracy = best_level(accuracy_by_level(split, train, test, classifier))
    return {"level": level, "features": train.shape[1], "accuracy": accuracy}


def score(split, features, classifier, level, cache):
    train, test = counts_of(split, features, cache)
    accuracy = accuracy_by_level(split, train, test, classifier)(level)
    return {"features": train.shape[1], "accuracy": accuracy}


def accuracy_by_level(split, train, test, classifier):
    predict = predictor(train, split.train.labels, test, classifier)
    return lambda level: float(np.mean(predict(level) == np.array(split.test.labels)))


@cache
def _scratch_folder():
    """Quick runs share it within a process, and leave nothing behind."""
    return tempfile.TemporaryDirectory()

"""Which string to branch on: the one whose two cases promise to raise the LP most."""

import math
from typing import NamedTuple

import numpy as np

from ...kernels.branching import ALL, TRIALS, score_strings
from ...kernels.model import IN, OUT, Model
from .bounding import Bounder, Node
from .heuristics import token_cost

PROBE_STEPS, MOST_PROBES = 80, 16
SHALLOW = 6  # usual rises from the cutoff: a node that near has too small a subtree to probe for
PROBES_PER_RISE = 4
PROBE_POINTERS = 60_000  # probes × pointers, at most
NEAR = 3  # strings' costs per token: the same, whatever the usual rise


class Trial(NamedTuple):
    string: int
    children: tuple[Node, Node]  # with the string forced in, and out
    rises: tuple[float, float]  # of the LP, in each
    sizes: tuple[float, float]  # as in `score_strings`


Split = list[Trial]  # the best first


class Brancher:
    """Keeps pseudo-costs: for each string, its rises per size on either side and their number.

    Row ALL adds up those of all strings, and stands in for a string that has not been tried.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._record = np.zeros((len(model.string_cost), 3))
        self._record[ALL] = 1e-3, 1e-3, 1e-2  # a faint guess, which the first trial outweighs
        self._rises, self._near = 0.0, NEAR * token_cost(model)

    @property
    def usual_rise(self) -> float:
        """Of the LP, from a node to its child; 0 before the first branch."""
        return self._rises / self._record.item(ALL, TRIALS)

    def split(self, parent: Node, bounder: Bounder) -> Split:
        """Branch, and bound both children. This only reads the record, so threads can share it."""
        distance, scores = bounder.distance(parent), np.zeros((3, len(self._record)))
        score_strings(self._model, parent.point, self._record, distance, scores)

        def trial(string: int, *effort: int) -> Trial:
            children, rises = (parent.child(string, IN), parent.child(string, OUT)), []
            for child in children:
                bounder.converge(child, *effort)
                proved = min(2 * distance, child.value / bounder.scale - parent.estimate)
                rises.append(max(0.0, proved, child.estimate - parent.estimate))
            sizes = scores.item(1, string), scores.item(2, string)
            return Trial(string, children, (rises[0], rises[1]), sizes)

        usual = self.usual_rise
        probes = (
            int(min(MOST_PROBES, (distance / usual - SHALLOW) * PROBES_PER_RISE)) if usual else 0
        )
        probes = min(probes, PROBE_POINTERS // len(parent.point.w))
        if probes < 2 or distance < self._near:
            return [trial(int(scores[0].argmax()))]
        strings = np.argsort(-scores[0], kind="stable")[:probes]
        trials = [trial(s, PROBE_STEPS, 1) for s in strings[scores[0, strings] > 0].tolist()]
        # A subtree shrinks about exponentially as its LP rises.
        trials.sort(key=lambda each: sum(math.exp(-rise / (1.2 * usual)) for rise in each.rises))
        for child in trials[0].children:
            bounder.converge(child)
        return trials

    def learn(self, split: Split) -> None:
        for string, _, rises, sizes in split:
            for row in (ALL, string):
                self._record[row] += rises[0] / sizes[0], rises[1] / sizes[1], 1
            self._rises += (rises[0] + rises[1]) / 2

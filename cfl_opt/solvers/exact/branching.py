"""Which string to branch on: the one whose two cases promise to raise the LP most."""

import math
from typing import NamedTuple

import numpy as np

from ...kernels.branching import ALL, TRIALS, score_strings
from ...kernels.model import IN, OUT
from .relaxation import Effort, Node, Relaxation

# What a child gets. On a longer text, prices take longer to settle, and gain from polishing.
STEPS_PER_ROOT, FIRST_STEPS = 1.4, (28, 90)  # for the square root of its length; their limits
LONG_TEXT, CAUTION = 2_500, 0.3  # tokens; as in `Effort`
# Strong branching tries those of the best few strings that have no pseudo-costs yet. That pays
# only so many usual rises from the cutoff, and where branching would not soon try them all.
MOST_TRIALS, DEEP = 8, 5
LEAST_RISE = 0.5  # typical prices: the first few rises can be far below the usual one


class Split(NamedTuple):
    string: int
    children: tuple[Node, ...]  # with the string forced in, and out
    rises: list[float]  # of the LP, in each
    sizes: list[float]  # as in `score_strings`


class Brancher:
    """Keeps pseudo-costs: for each string, its rises per size on either side and their number.

    Row ALL adds up those of all strings, and stands in for a string that has not been tried.
    """

    def __init__(self, lp: Relaxation, fixes: bool) -> None:
        self._record = np.zeros((len(lp.model.string_cost), 3))
        self._record[ALL] = 1e-3, 1e-3, 1e-2  # a faint guess, which the first trial outweighs
        steps = int(np.clip(STEPS_PER_ROOT * lp.tokens**0.5, *FIRST_STEPS))
        self._effort = Effort(
            steps, 32 * steps, CAUTION, polishes=lp.tokens > LONG_TEXT, fixes=fixes
        )
        self._rises, self._least_rise = 0.0, LEAST_RISE * lp.scaling.least

    @property
    def usual_rise(self) -> float:
        """Of the LP, from a node to its child."""
        return max(self._rises / self._record.item(ALL, TRIALS), self._least_rise)

    def split(self, lp: Relaxation, parent: Node) -> list[Split]:
        """The branches that it has tried, the best first. Threads can share this: it only reads."""
        distance, scores = lp.distance(parent), np.zeros((3, len(self._record)))
        score_strings(lp.model, parent.point, self._record, distance, scores)

        def trial(string: int) -> Split:
            children, rises = (parent.child(string, IN), parent.child(string, OUT)), []
            for child in children:
                lp.advance(child, self._effort)
                proved = min(2 * distance, child.value / lp.scale - parent.estimate)
                rises.append(max(0.0, proved, child.estimate - parent.estimate))
            return Split(string, children, rises, scores[1:, string].tolist())

        usual = self.usual_rise
        is_deep = lp.parts.strong_branching and distance > DEEP * usual
        if not (is_deep and parent.point.fractional_strings > lp.limits.many_fractional):
            return [trial(int(scores[0].argmax()))]
        best, *others = np.argsort(-scores[0], kind="stable")[:MOST_TRIALS].tolist()
        untried = [s for s in others if scores[0, s] and not self._record[s, TRIALS]]
        splits = map(trial, [best, *untried])
        # A subtree shrinks about exponentially as its LP rises.
        return sorted(splits, key=lambda s: sum(math.exp(-rise / usual) for rise in s.rises))

    def learn(self, splits: list[Split]) -> None:
        for string, _, rises, sizes in splits:
            found = np.array((rises[0] / sizes[0], rises[1] / sizes[1], 1))
            self._record[ALL] += found
            self._record[string] += found
            self._rises += sum(rises) / 2

"""Which string to branch on: pseudo-costs that begin with probes (Achterberg et al., 2005)."""

import numpy as np

from ..._support.arrays import Ints
from ...kernels.model import IN, OUT, Model, Point
from .bounding import FRACTIONAL, Bounder, Node, fractionality

Pair = tuple[Node, Node]  # with the string forced in, and out
Lesson = tuple[int, float, float]  # a string, and the LP's rise per unit of z in each child

PROBES, PROBE_STEPS = 4, 40  # untried strings that a node probes, and the steps for each child
RELIABLE = 1
FLOOR, CAP = 0.02, 1.5


class Brancher:
    """Remembers how far forcing each string in and out has raised the LP, per unit of z."""

    def __init__(self, model: Model) -> None:
        self._string, self._length = model.string.astype(np.intp), model.length.astype(np.float32)
        self._gains = np.zeros((2, len(model.string_cost)))
        self._trials = np.zeros(len(model.string_cost))

    def split(self, parent: Node, bounder: Bounder) -> tuple[int, Pair, list[Lesson]]:
        """A free string, its two children with their bounds, and what was learnt on the way."""
        point, distance = parent.point, bounder.distance(parent)
        candidates = self._candidates(point)
        z, trials = point.z[candidates], self._trials[candidates]
        rates = self._gains[:, candidates] / np.maximum(trials, 1)
        probed: dict[int, Pair] = {}
        lessons = []
        for entry in np.flatnonzero(trials < RELIABLE)[:PROBES].tolist():
            string = int(candidates[entry])
            probed[string] = parent.child(string, IN), parent.child(string, OUT)
            for child in probed[string]:
                bounder.converge(child, (PROBE_STEPS,))
            lessons.append(_lesson(parent, string, probed[string], bounder))
            rates[:, entry] = lessons[-1][1:]
        # Rising far past the cutoff is worth no more, and the floor lets one side count alone.
        rises = np.minimum(rates * (1 - z, z), CAP * distance) + FLOOR * distance
        string = int(candidates[np.argmax(rises[0] * rises[1])])
        children = probed.get(string) or (parent.child(string, IN), parent.child(string, OUT))
        for child in children:
            bounder.converge(child)
        return string, children, [*lessons, _lesson(parent, string, children, bounder)]

    def learn(self, lessons: list[Lesson]) -> None:
        for string, with_it, without_it in lessons:
            self._gains[0, string] += with_it
            self._gains[1, string] += without_it
            self._trials[string] += 1

    def _candidates(self, point: Point) -> Ints:
        """The fractional strings, led by those under which most text is in doubt."""
        fraction = fractionality(point)
        strings = np.flatnonzero(fraction >= min(FRACTIONAL, fraction.max()))
        if self._trials[strings].min() >= RELIABLE:
            return strings
        text = np.bincount(self._string, point.w * self._length, len(point.z))[strings]
        doubt = (fraction[strings] + 1e-3) * text / np.maximum(point.z[strings], 1e-3)
        return strings[np.argsort(-doubt, kind="stable")]


def _lesson(parent: Node, string: int, children: Pair, bounder: Bounder) -> Lesson:
    z, most = float(parent.point.z[string]), 2 * bounder.distance(parent)
    rises = [
        max(
            0.0,
            child.estimate - parent.estimate,
            min(most, child.value / bounder.scale - parent.estimate),
        )
        for child in children
    ]
    return string, rises[0] / max(1 - z, FRACTIONAL), rises[1] / max(z, FRACTIONAL)

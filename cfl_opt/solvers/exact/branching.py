"""Which string to branch on: pseudo-costs that begin with probes (Achterberg et al., 2005)."""

import numpy as np

from ...kernels.model import IN, OUT, Model
from .bounding import FRACTIONAL, Bounder, Node, fractionality

Pair = tuple[Node, Node]  # with the string forced in, and out
Lesson = tuple[int, float, float]  # a string, and the LP's rise per unit of z in each child

PROBES, PROBE_STEPS = 4, 40  # untried strings that a node probes, and the steps for each child
POW, PRIOR, A, MODE = 0.75, 1.0, 0.6, 0
FLOOR, CAP = 0.02, 1.5


class Brancher:
    """Remembers how far forcing each string in and out has raised the LP, per unit of z."""

    def __init__(self, model: Model) -> None:
        self._string, self._length = model.string.astype(np.intp), model.length.astype(np.float32)
        self._gains = np.zeros((2, len(model.string_cost)))
        self._trials = np.zeros_like(self._gains)
        self._gains[:, 0], self._trials[:, 0] = 1e-3, 1e-2

    def split(self, parent: Node, bounder: Bounder) -> tuple[int, Pair, list[Lesson]]:
        """A free string, its two children with their bounds, and what was learnt on the way."""
        point, distance = parent.point, bounder.distance(parent)
        fraction = fractionality(point)
        candidates = np.flatnonzero(fraction >= min(FRACTIONAL, fraction.max()))
        z = np.clip(point.z[candidates], FRACTIONAL, 1 - FRACTIONAL)
        text = (
            np.bincount(self._string, point.w * self._length, len(point.z))[candidates] / z + 1e-3
        )
        sizes = np.array((1 - z, z)) * text**POW
        usual = self._gains[:, 0] / self._trials[:, 0]
        rates = (self._gains[:, candidates] + PRIOR * usual[:, None]) / (
            self._trials[:, candidates] + PRIOR
        )
        rises = np.minimum(rates * sizes, CAP * distance) + FLOOR * distance
        scores = (
            rises[0] ** A * rises[1] if MODE == 0 else rises.min(axis=0) + A * rises.max(axis=0)
        )
        entry = int(np.argmax(scores))
        string = int(candidates[entry])
        children = parent.child(string, IN), parent.child(string, OUT)
        lesson = []
        for side, child in enumerate(children):
            bounder.converge(child)
            rise = max(
                0.0,
                child.estimate - parent.estimate,
                min(2 * distance, child.value / bounder.scale - parent.estimate),
            )
            lesson.append(rise / sizes[side, entry])
        return string, children, [(string, *lesson)]

    def learn(self, lessons: list[Lesson]) -> None:
        for string, *rates in lessons:
            for s in (0, string):
                self._gains[:, s] += rates
                self._trials[:, s] += 1

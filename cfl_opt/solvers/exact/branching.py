"""Which string to branch on: pseudo-costs that begin with probes (Achterberg et al., 2005)."""

import numpy as np

from ..._support.arrays import Floats, Ints
from ...kernels.prices import FREE, IN, OUT
from .pricing import NodeRelaxation

Pair = tuple[NodeRelaxation, NodeRelaxation]  # with the string forced in, and out

FRACTIONAL = 0.02
PROBES, PROBE_STEPS = 4, 40  # untried strings that a node probes, and the steps for each child


class Brancher:
    """Remembers how far forcing each string in and out has raised the LP, per unit of z."""

    def __init__(self, strings: int) -> None:
        self._gains = np.zeros((2, strings))
        self._trials = np.zeros(strings)

    def split(self, parent: NodeRelaxation, room: float) -> tuple[int, Pair]:
        """A free string and its two children. A rise of `room` would close a child."""
        candidates = _candidates(parent)
        z = parent.point.z[candidates]
        untried = candidates[self._trials[candidates] == 0]
        probed = {string: _probe(parent, string) for string in untried[:PROBES].tolist()}
        for string, children in probed.items():
            self.learn(parent, string, children)
        rates = self._gains[:, candidates] / np.maximum(self._trials[candidates], 1)
        # Rising far past the room is worth no more, and the floor lets one side count alone.
        rises = np.minimum(rates * (1 - z, z), 1.5 * room) + 0.02 * room
        string = int(candidates[np.argmax(rises.prod(axis=0))])
        return string, probed.get(string) or _probe(parent, string)

    def learn(self, parent: NodeRelaxation, string: int, children: Pair) -> None:
        z = float(parent.point.z[string])
        rises = np.maximum([child.estimate - parent.estimate for child in children], 0)
        self._gains[:, string] += rises / np.maximum((1 - z, z), FRACTIONAL)
        self._trials[string] += 1


def _probe(parent: NodeRelaxation, string: int) -> Pair:
    children = parent.forcing(string, IN), parent.forcing(string, OUT)
    for child in children:
        child.advance(PROBE_STEPS)
    return children


def doubt(relaxation: NodeRelaxation) -> Floats:
    """How far each z is from 0 and 1; negative for a string that is forced."""
    z = relaxation.point.z
    return np.where(relaxation.terms.forced == FREE, np.minimum(z, 1 - z), -1)


def _candidates(relaxation: NodeRelaxation) -> Ints:
    """The fractional strings, led by those under which most text is in doubt."""
    model, point, distance = relaxation.setting.model, relaxation.point, doubt(relaxation)
    strings = np.flatnonzero(distance >= min(FRACTIONAL, distance.max()))
    usage = np.bincount(model.string.ravel() + 1, point.w.ravel())[strings + 1]
    text = usage / np.maximum(point.z[strings], 1e-3) * model.length[strings]
    return strings[np.argsort(-(distance[strings] + 1e-3) * text, kind="stable")]

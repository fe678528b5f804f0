"""From a branching tree over the model to a proof about the corpus."""

from fractions import Fraction

import numpy as np

from .. import certificate
from ..arrays import Ints
from ..certificate import Branch, Prices, Proof
from ..rationals import round_up
from .folding import Folded
from .tree import Node


def proof_of(folded: Folded, scale: int, root: Node) -> Proof:
    nodes: list[certificate.Node] = []
    previous: Ints | None = None
    values = []
    step = folded.unit / scale
    pending = [root]
    while pending:
        node = pending.pop()
        if node.children is not None:
            nodes.append(Branch(folded.tokens_of(node.string)))
            pending += reversed(node.children)
            continue
        assert node.bound is not None
        prices = _times((node.bound.prices // folded.copies)[folded.target], step.numerator)
        nodes.append(_leaf(prices, previous))
        previous = prices
        values.append(node.value)
    bound = round_up(max(min(values) * step, Fraction(0)), folded.problem.grid)
    return Proof(step.denominator, tuple(nodes), bound)


def _leaf(prices: Ints, previous: Ints | None) -> Prices:
    """Whichever is shorter to write: a change takes about as much room as three prices."""
    if previous is not None and 3 * len(changed := np.flatnonzero(prices != previous)) < len(prices):
        return Prices(prices[changed], changed)
    return Prices(prices)


def _times(values: Ints, factor: int) -> Ints:
    fits = (int(values.max(initial=0)) + 1) * factor < 2**63
    return values.astype(np.int64 if fits else object) * factor

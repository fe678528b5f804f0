"""From a branching tree over the model to a proof about the corpus."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ... import certificate
from ..._support.arrays import Ints, times
from ..._support.rationals import round_up
from ...certificate import Branch, Cut, Cuts, Prices, Proof
from ..presolve import Folded
from .pricing import Bound

if TYPE_CHECKING:
    from .cuts import Separator


@dataclass
class TreeNode:
    value: int  # a bound on every cover below this node, in steps of price
    bound: Bound | None  # the prices that show it, where they are kept
    branch: tuple[int, TreeNode, TreeNode] | None = None  # a string; with it in; with it out


def proof_of(
    folded: Folded, scale: int, top: TreeNode, separator: Separator | None = None
) -> Proof:
    """The smallest part of the tree that proves as much as all of it."""
    step = folded.unit / scale

    def proved(node: TreeNode) -> Fraction:
        return round_up(max(node.value * step, Fraction(0)), folded.problem.grid)

    bound = proved(min((n for n in _preorder(top) if not n.branch), key=lambda node: node.value))
    kept = list(_preorder(top, enough=bound - folded.problem.grid, step=step))
    bounds = [node.bound for node in kept if not node.branch and node.bound]
    cuts = np.unique(np.concatenate([each.cuts for each in bounds]))

    nodes: list[certificate.Node] = []
    if len(cuts) and separator:
        nodes.append(Cuts(tuple(_cut(folded, *separator.origin(number)) for number in cuts)))
    previous: Ints | None = None
    for node in kept:
        if node.branch:
            nodes.append(Branch(folded.tokens_of(node.branch[0])))
        elif node.bound:
            _, merged_prices, numbers, cut_prices = node.bound
            prices = times((merged_prices // folded.copies)[folded.target], step.numerator)
            indices = np.searchsorted(cuts, numbers).tolist()
            by_cut = zip(indices, times(cut_prices, step.numerator).tolist(), strict=True)
            nodes.append(replace(_leaf(prices, previous), cut_prices=tuple(by_cut)))
            previous = prices
    return Proof(step.denominator, tuple(nodes), bound)


def _preorder(
    top: TreeNode, enough: Fraction | None = None, step: Fraction = Fraction(1)
) -> Iterator[TreeNode]:
    """The nodes, with each one whose own prices prove more than `enough` made a leaf."""
    pending = [top]
    while pending:
        node = pending.pop()
        if enough is not None and max(node.value * step, Fraction(0)) > enough:
            node = replace(node, branch=None)
        yield node
        pending += node.branch[:0:-1] if node.branch else ()


def _cut(folded: Folded, positions: Ints, links: Ints, caps: Ints) -> Cut:
    def spans(pointers: Ints) -> tuple[tuple[int, int], ...]:
        starts, columns = np.divmod(pointers, folded.problem.longest)
        return tuple(zip(folded.source[starts].tolist(), (columns + 1).tolist(), strict=True))

    return Cut(tuple(folded.source[positions].tolist()), spans(links), spans(caps))


def _leaf(prices: Ints, previous: Ints | None) -> Prices:
    """Whichever is shorter to write: a change takes about as much room as three prices."""
    if previous is not None:
        changed = np.flatnonzero(prices != previous)
        if 3 * len(changed) < len(prices):
            return Prices(prices[changed], changed)
    return Prices(prices)

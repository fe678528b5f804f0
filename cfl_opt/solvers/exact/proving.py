"""From a branching tree over the model to a proof about the corpus."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..._support.arrays import Ints, times
from ..._support.rationals import round_up
from ...core import certificate
from ...core.certificate import Above, AnyCut, Branch, Cuts, Fix, Prices, Proof
from ..presolve import Presolved
from ..run import Run
from .node_lp import Bound


@dataclass(slots=True)
class TreeNode:
    value: int  # a bound on every cover below this node that could matter, in steps of price
    bound: Bound | None  # the prices that show it, where they are kept
    fixings: tuple[tuple[Bound, int], ...] = ()  # prices that fixed strings, and their target
    branch: tuple[int, TreeNode, TreeNode] | None = None  # a string; with it in; with it out


def prove_least_pointers(run: Run) -> None:
    """A bound that takes no work: the required strings, and the fewest pointers possible."""
    problem, costs = run.problem, run.problem.effective_costs
    bound = costs.dictionary_cost(problem.require) + problem.lam * costs.least_pointer_cost
    bound = round_up(bound, problem.grid)

    def proof() -> Proof:
        no_prices = Prices(np.zeros(problem.corpus.token_count, dtype=np.int64))
        return Proof(1, (Above(Fraction(0)), no_prices), bound)

    run.raise_bound(bound, proof)


def proof_of(
    presolved: Presolved, top: TreeNode, cut_of: Callable[[int], AnyCut] | None = None
) -> Proof:
    """The smallest part of the tree that proves as much as all of it."""
    units, grid = presolved.units, presolved.problem.grid
    targets = [target for node in _preorder(top) for _, target in node.fixings]
    least = min(targets + [node.value for node in _preorder(top) if not node.branch])
    bound = round_up(max(presolved.bound(least), Fraction(0)), grid)
    kept = list(_preorder(top, enough=(bound - grid - presolved.offset) // units.step))
    priced = [prices.cuts for node in kept for prices, _ in node.fixings]
    cuts = np.unique(
        np.concatenate(priced + [n.bound.cuts for n in kept if n.bound and not n.branch])
    )
    previous: Ints | None = None

    def leaf(prices: Bound) -> Prices:
        nonlocal previous
        factor = units.step.numerator
        values = times(presolved.text.share_out(prices.y), factor)
        indices = np.searchsorted(cuts, prices.cuts).tolist()
        by_cut = tuple(zip(indices, times(prices.cut_prices, factor).tolist(), strict=True))
        written, previous = _shortest_form(values, previous), values
        return replace(written, cut_prices=by_cut)

    nodes: list[certificate.Node] = []
    if len(cuts) and cut_of:
        nodes.append(Cuts(tuple(map(cut_of, cuts.tolist()))))
    for node in kept:
        nodes += (Fix(leaf(prices), bound) for prices, _ in node.fixings)
        if node.branch:
            nodes.append(Branch(presolved.tokens_of(node.branch[0])))
        elif node.bound:
            nodes.append(leaf(node.bound))
    return Proof(units.step.denominator, tuple(nodes), bound)


def _preorder(top: TreeNode, enough: int | None = None) -> Iterator[TreeNode]:
    """The nodes, with each one whose own prices prove more than `enough` made a leaf."""
    pending = [top]
    while pending:
        node = pending.pop()
        if enough is not None and node.value > enough:
            node = replace(node, branch=None)
        yield node
        pending += node.branch[:0:-1] if node.branch else ()


def _shortest_form(prices: Ints, previous: Ints | None) -> Prices:
    """All prices, or the changes: one of those takes about as much room as three prices."""
    if previous is not None:
        changed = np.flatnonzero(prices != previous)
        if 3 * len(changed) < len(prices):
            return Prices(prices[changed], changed)
    return Prices(prices)

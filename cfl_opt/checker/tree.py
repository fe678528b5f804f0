"""Work out the bound that a proof's tree proves, as docs/proofs.md explains it."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from .._support.rationals import round_up
from ..core.certificate import Above, Between, Branch, Cuts, Fix, Node, Prices, Proof
from ..core.problem import Problem
from .costs import SAFE, ZERO, LevelCosts, StatedCosts
from .cuts import CutRows
from .strings import IN, OUT, UNDECIDED, Strings
from .verdict import InvalidProof

Rule = Callable[..., Fraction]  # a node's bound, given those of its subtrees


class Case(NamedTuple):
    """What holds at a node: its λ, what is decided about each string, and the cuts in force."""

    lam: Fraction
    status: Ints
    cuts: CutRows | None = None


def proved_bound(problem: Problem, proof: Proof, strings: Strings | None = None) -> Fraction:
    """A cost that no cover can beat. The problem's `strings`, if at hand, save sorting them."""
    return subtree_bounds(problem, proof, strings)[0]


def relaxed_bound(problem: Problem, lam: Fraction, proof: Proof) -> Fraction:
    """A cost that no fractional cover can beat at `lam`: one leaf of prices, not rounded up."""
    if len(proof.nodes) != 1 or not isinstance(proof.nodes[0], Prices):
        raise InvalidProof("a bound on the LP needs one leaf of prices")
    walk = _Walk(Strings(problem), proof.denominator)
    return _Leaf(walk, proof.nodes[0], Case(lam, walk.strings.under_rules)).bound


def subtree_bounds(
    problem: Problem, proof: Proof, strings: Strings | None = None
) -> list[Fraction]:
    """What each node's subtree proves. Cases go down the tree in one pass, and bounds come up
    in another, so any depth will do."""
    walk = _Walk(Strings(problem) if strings is None else strings, proof.denominator)
    cases, rules = [Case(problem.lam, walk.strings.under_rules)], []
    for node in proof.nodes:
        if not cases:
            raise InvalidProof("nodes are left over after the tree ends")
        case = cases.pop()
        below, rule = walk.visit(node, case)
        cases += reversed(below)
        rules.append((rule, len(below), walk.grid_at(case.lam)))
    if cases:
        raise InvalidProof("a subtree is missing")
    bounds, unused = [], list[Fraction]()
    for rule, subtrees, grid in reversed(rules):
        bound = rule(*(unused.pop() for _ in range(subtrees)))
        bounds.append(round_up(max(bound, ZERO), grid))
        unused.append(bounds[-1])
    return bounds[::-1]


class _Walk:
    """Takes the nodes in order, since a leaf may list only its changes to the last prices."""

    def __init__(self, strings: Strings, denominator: int) -> None:
        if denominator < 1:
            raise InvalidProof("its denominator is not positive")
        self.strings, self.problem, self.denominator = strings, strings.problem, denominator
        self.costs = costs = StatedCosts(strings.problem)
        self.prices: Ints | None = None
        self.find = cache(lambda string: strings.find([string]))
        self.grid_at = cache(costs.grid)
        self.scaled_at = lru_cache(maxsize=4)(lambda lam: costs.scaled(strings, lam, denominator))

    def visit(self, node: Node, case: Case) -> tuple[list[Case], Rule]:
        """The case of each of a node's subtrees, and its rule."""
        lam = case.lam
        match node:
            case Prices():
                bound = _Leaf(self, node, case).bound
                return [], lambda: bound

            case Branch(string):  # every cover either pays for the string or does without it
                if not (number := self.find(string)):
                    raise InvalidProof(f"it branches on {string!r:.80}, which is not a string here")
                taken, left_out = case.status.copy(), case.status.copy()
                taken[number], left_out[number] = IN, OUT
                return [case._replace(status=taken), case._replace(status=left_out)], min

            case Fix(prices, target):  # a cover below the target agrees with what the prices decide
                leaf, grid = _Leaf(self, prices, case), self.grid_at(lam)
                # A bound above this one rounds up to the target.
                bound, status = leaf.bound, leaf.fixed(round_up(target, grid) - grid)
                return [case._replace(status=status)], lambda below: max(bound, min(target, below))

            case Between((one, other)):  # the optimum is concave in λ, so it lies above each chord
                if one == other or not 0 <= min(one, other) <= lam <= max(one, other):
                    raise InvalidProof(f"λ = {lam} does not lie between {one} and {other}")
                ends = [case._replace(lam=one), case._replace(lam=other)]
                return ends, lambda a, b: a + (b - a) * (lam - one) / (other - one)

            case Above(lower):  # as λ rises, every cover gets dearer by its pointers' cost
                if not 0 <= lower <= lam:
                    raise InvalidProof(f"λ = {lam} does not lie above {lower}")
                # Below a decision, the bound may count strings that no cover needs.
                is_of_all = case.status is self.strings.under_rules

                def risen(below: Fraction) -> Fraction:
                    slope = self.costs.least_slope(lower, below if is_of_all else ZERO)
                    return below + (lam - lower) * slope

                return [case._replace(lam=lower)], risen

            case Cuts(cuts):
                if case.cuts is not None:
                    raise InvalidProof("it has cuts below cuts")
                return [case._replace(cuts=CutRows(self.strings, cuts))], lambda below: below

    def next_prices(self, leaf: Prices) -> Ints:
        tokens = self.problem.corpus.token_count
        if leaf.values.dtype.kind not in "iO":
            raise InvalidProof("its prices are not integers")
        if self.problem.overlap and leaf.values.min(initial=0) < 0:
            raise InvalidProof("a price is negative, but pointers may overlap")
        if leaf.positions is None:
            if len(leaf.values) != tokens:
                raise InvalidProof(f"a leaf has {len(leaf.values):,} prices for {tokens:,} tokens")
            self.prices = leaf.values
        elif self.prices is None:
            raise InvalidProof("its first leaf has changes, but there is nothing to change")
        elif np.any((leaf.positions < 0) | (leaf.positions >= tokens)):
            raise InvalidProof("a leaf changes a price outside the corpus")
        else:
            self.prices = self.prices.astype(np.result_type(self.prices, leaf.values))
            self.prices[leaf.positions] = leaf.values
        return self.prices


class _Leaf:
    """No cover in this case costs less than `bound`, which is

        Σ y + what the cuts earn + the margins of the strings that are IN
            + the most negative undecided margins, as many as the budget has `places` for

    All the terms are integers, in multiples of 1 / `scale`.
    """

    def __init__(self, walk: _Walk, node: Prices, case: Case) -> None:
        strings, status, places = walk.strings, case.status, walk.problem.max_strings
        self.scale, levels = walk.scaled_at(case.lam)
        factor = self.scale // walk.denominator
        before = _running_sums(walk.next_prices(node), factor)
        total, lowered = int(before[-1]), None
        if node.cut_prices:
            if case.cuts is None:
                raise InvalidProof("a leaf prices cuts, but there are none")
            earned, lowered = case.cuts.charge(node.cut_prices, factor)
            total += earned
        if places is not None:
            places -= int(np.count_nonzero(status[strings.free :] == IN))

        def margins() -> Iterable[tuple[slice, Ints]]:
            return (_margins(lowered(costs) if lowered else costs, before) for costs in levels())

        self.margins, self.status, self.places = strings.kept(margins), status, places
        self.wanted: Ints = np.zeros(0, dtype=np.int64)  # those that fill the places, and one more
        for which, margin in self.margins():
            total += int(margin[status[which] == IN].sum())
            negative = margin[(status[which] == UNDECIDED) & (margin < 0)]
            if places is None:
                total += int(negative.sum())
            else:
                self.wanted = np.sort(np.append(self.wanted, negative))[: max(places + 1, 0)]
            del margin, negative  # before the next level is sorted
        if places is not None and places < 0:  # there is no cover here, so any bound is true
            self.bound = walk.costs.most(case.lam)
        else:
            self.bound = Fraction(total + sum(self.wanted[:places].tolist()), self.scale)

    def fixed(self, limit: Fraction) -> Ints:
        """`status`, with each string decided whose other choice lifts the bound above `limit`."""
        places, wanted, status = self.places, self.wanted, self.status.copy()
        if places is not None and places <= 0:
            status[status == UNDECIDED] = OUT
            return status
        rise = max((limit - self.bound) * self.scale // 1 + 1, 1)
        # A string that comes in takes the last place, and one that goes out frees its own.
        last = int(wanted[places - 1]) if places and places <= len(wanted) else 0
        following = int(wanted[places]) if places and places < len(wanted) else 0
        for which, margin in self.margins():
            is_open = self.status[which] == UNDECIDED
            status[which][is_open & (margin >= last + rise)] = OUT
            status[which][is_open & (margin <= following - rise)] = IN
        return status


def _margins(costs: LevelCosts, before: Ints) -> tuple[slice, Ints]:
    """Which strings a level has, and for each, with y(p) the sum of the prices under pointer p:

    margin(s) = c(s) − Σ_{p in J(s)} max(0, y(p) − d_p)
    """
    level, c, d = costs
    width = max(level.length, 1)  # an escape covers one token
    gain = before[width:][level.starts] - before[level.starts] - d
    gain = _summable(np.maximum(gain, 0, out=gain))
    gain = np.add.reduceat(gain, level.first[:-1])
    return slice(level.strings.start, level.strings.stop), _summable(c - gain)


def _running_sums(prices: Ints, factor: int) -> Ints:
    """The sums of the first 0, 1, 2, … prices × factor, in 64 bits only if all are below SAFE."""
    sums = np.insert(_summable(prices, factor), 0, 0)
    sums *= factor
    return np.cumsum(sums, out=sums)


def _summable(values: Ints, factor: int = 1) -> Ints:
    """As Python's own integers, unless Σ |value| · factor is well below SAFE."""
    if values.dtype == object:
        return values
    size = int(np.abs(values, dtype=np.float64).sum()) + 1  # off by far less than half
    return values.astype(np.int64 if size * factor < SAFE // 2 else object, copy=False)

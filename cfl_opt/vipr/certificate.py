"""Write the certificate: the ILP, the claim, the cover, and the derivation of the bound."""

import math
import shutil
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from .._support.arrays import Ints
from .._support.files import replacing
from ..checker.costs import StatedCosts
from ..checker.strings import IN, OUT, UNDECIDED
from ..checker.tree import subtree_bounds
from ..checker.verdict import concerning
from ..core.certificate import Above, AnyCut, Between, Branch, Cuts, Fix, Node, Prices, Proof
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from ..formulations.program import Program, Size, require_textbook_size
from ..version import __version__
from .rows import Case, Decision, Derived, Duals, Model, Terms, derive_cut, terms, written

SUBTREES = {Prices: 0, Fix: 1, Cuts: 1, Above: 1, Branch: 2, Between: 2}
MAX_POINTER_LEAVES = 20_000_000  # pointers × nodes with prices: a file of up to about a gigabyte


def write_certificate(result: Result, path: Path) -> None:
    problem, proof = result.problem, _writable_proof(result)
    with concerning("the proof is invalid"):
        bounds = subtree_bounds(problem, proof)
    if bounds[0] < (result.lower_bound or 0):
        message = f"the proof shows only {bounds[0]} of the lower bound {result.lower_bound}"
        warnings.warn(f"{message}: solve with --prove for all of it", stacklevel=3)

    program = Program.of(problem.with_lam(1), cast(Any, Fraction), object)
    model, cost = Model(program), np.append(program.d * problem.lam, program.c)
    least = bounds[0] if cost.any() else "-inf"  # viprchk aborts if it is asked to prove 0 ≥ 0
    with (
        replacing(path) as scratch,
        # The derivations wait in a file of their own, because their count comes before them.
        tempfile.TemporaryFile("w+", encoding="ascii") as derivations,
    ):
        rows = Derived(model, derivations)
        try:
            Translation(problem, model, proof, bounds, rows).derive()
        except RecursionError:
            raise InputError("the proof's tree is too deep to export") from None
        derivations.seek(0)
        with scratch.open("w", encoding="ascii", newline="\n") as file:
            file.write(f"% cfl-opt {__version__}: k = {problem.k}, lambda = {problem.lam}\n")
            file.writelines(f"{line}\n" for line in model.lines(written(enumerate(cost))))
            file.write(f"RTP range {least} {result.objective}\n")
            file.write(f"SOL 1\ncover {_solution(model, result)}\nDER {rows.count}\n")
            shutil.copyfileobj(derivations, file)


def _writable_proof(result: Result) -> Proof:
    if not result.problem.corpus.token_count:
        raise InputError("an empty corpus has no model")
    if result.proof is None:
        raise InputError("this result has no proof: solve it with --prove")
    require_textbook_size(result.problem, "verify the result with check")
    pointers = Size.of(result.problem).pointers
    leaves = sum(isinstance(node, Prices | Fix) for node in result.proof.nodes)
    if pointers * leaves > MAX_POINTER_LEAVES:
        raise InputError(
            f"VIPR is limited to pointers × nodes with prices ≤ {MAX_POINTER_LEAVES:,}, and this "
            f"proof has {pointers:,} × {leaves:,}: verify the result with check"
        )
    return result.proof


def _solution(model: Model, result: Result) -> str:
    positions, lengths = result.cover.spans
    pointers = model.pointers_at(zip(positions.tolist(), lengths.tolist(), strict=True))
    strings = np.union1d(model.program.string[pointers], model.required)
    return written((x, 1) for x in np.union1d(pointers, model.z[strings]).tolist())


class Objective(NamedTuple):
    """The costs at one λ, in whole steps of their grid."""

    lam: Fraction
    grid: Fraction
    cost: Ints


class Bounded(NamedTuple):
    """`row` bounds the objective by so many steps."""

    row: int
    objective: Objective
    steps: int

    @property
    def value(self) -> Fraction:
        return self.steps * self.objective.grid


class Translation:
    """Assume that a cover costs less than the bound. That is the *cutoff*, a row like any other.
    Each node then derives 0 ≥ 1 from it, and so the assumption is false.

    The model's costs are fractions at λ = 1. `bounds` has what each node's subtree proves.
    """

    def __init__(
        self, problem: Problem, model: Model, proof: Proof, bounds: list[Fraction], rows: Derived
    ) -> None:
        self.problem, self.model, self.proof, self.bounds = problem, model, proof, bounds
        self.costs = StatedCosts(problem)
        self.rows, self.place = rows, 0  # of the next node
        self.no_prices = self.prices = np.zeros(model.program.tokens, dtype=object)
        self.cuts: tuple[AnyCut, ...] = ()
        self.cut_row = cache(partial(derive_cut, model, rows))
        self.number_of = {s: n for n, s in enumerate(model.program.strings(problem.corpus))}

    def derive(self) -> None:
        """End with the row that VIPR looks for: the objective itself, with its bound."""
        model, decisions = self.model, []
        rules = (model.require, model.required, IN), (model.forbid, model.forbidden, OUT)
        for rows, strings, choice in rules:
            if len(strings):
                summed = ((row, choice) for row in rows.tolist())
                row = self.rows.combine("rule", self._decided(strings, choice), summed)
                decisions.append(Decision(row, strings, choice))
        bound = self._bound(Case(model, decisions), self.problem.lam)
        self.rows.combine("claim", f"G {bound.value} OBJ", [(bound.row, bound.objective.grid)])

    def _bound(self, case: Case, lam: Fraction) -> Bounded:
        """What the next subtree proves. The cost is whole, so it is below that or it is not."""
        program, grid = self.model.program, self.costs.grid(lam)
        objective = Objective(lam, grid, np.append(program.d * lam, program.c) // grid)
        steps = self.bounds[self.place] // grid
        left = written(enumerate(objective.cost.tolist()))
        cutoff = Bounded(self.rows.assume("cutoff", f"L {steps - 1} {left}"), objective, steps - 1)
        absurd = self._refute(case, cutoff)
        other = self.rows.assume("otherwise", row := f"G {steps} {left}")
        row_number = self.rows.join("bound", row, (absurd, cutoff.row), (other, other))
        return Bounded(row_number, objective, steps)

    def _refute(self, case: Case, cutoff: Bounded) -> int:
        """Derive 0 ≥ 1 by the next subtree."""
        if case.places < 0:  # the strings that are in are over the budget
            self._skip_subtree()
            nothing = Duals(case, 0 * cutoff.objective.cost, self.no_prices, budget_price=1)
            return self._absurd("over_budget", nothing.multipliers, nothing.bound)
        if cutoff.steps < 0:  # no cost is negative
            self._skip_subtree()
            return self._leaf(Duals(case, cutoff.objective.cost, self.no_prices), cutoff, scale=1)
        match node := self._next():
            case Prices():
                duals, scale = self._priced(case, node, cutoff.objective)
                return self._leaf(duals(0), cutoff, scale)
            case Fix():
                return self._fix(node, case, cutoff)
            case Branch():
                return self._branch(node, case, cutoff)
            case Between((one, other)):  # the objective at λ is a weighted mean of those two
                share = (cutoff.objective.lam - one) / (other - one)
                ends = [(self._bound(case, one), 1 - share), (self._bound(case, other), share)]
                return self._against(cutoff, "between", ends)
            case Above(lower):  # it is that at a lower λ, and a multiple of the pointers' cost
                below, rise = self._bound(case, lower), cutoff.objective.lam - lower
                parts = [(below, Fraction(1)), (self._least_slope(case, below), rise)]
                return self._against(cutoff, "above", parts)
            case Cuts():
                self.cuts = node.cuts
                return self._refute(case, cutoff)

    def _leaf(self, duals: Duals, cutoff: Bounded, scale: int) -> int:
        multipliers = [*duals.multipliers, (cutoff.row, -scale)]
        return self._absurd("leaf", multipliers, duals.bound - scale * cutoff.steps)

    def _branch(self, branch: Branch, case: Case, cutoff: Bounded) -> int:
        string, cases = np.array([self.number_of[branch.string]]), []
        for choice, row in ((IN, "G 1"), (OUT, "L 0")):
            assumed = self.rows.assume("branch", f"{row} 1 {self.model.z[string[0]]} 1")
            decided = self.rows.combine("so", self._decided(string, choice), [(assumed, choice)])
            absurd = self._refute(case.after(Decision(decided, string, choice)), cutoff)
            cases.append((absurd, assumed))
        return self.rows.join("either", Derived.ABSURD, *cases)

    def _fix(self, fix: Fix, case: Case, cutoff: Bounded) -> int:
        """With the cutoff, the prices say: rise × (the strings chosen otherwise) ≤ rise − 1."""
        duals, scale = self._priced(case, fix.prices, cutoff.objective)
        plain = duals(0)
        if (rise := scale * cutoff.steps - plain.bound + 1) <= 0:
            self._skip_subtree()
            return self._leaf(plain, cutoff, scale)
        is_counted = np.isin(np.arange(len(plain.margin)), self.model.counted).astype(object)
        # A string that comes in displaces the last one in, and one that goes lets the first out in.
        decisions = []
        for choice, rival in ((OUT, plain.last_in), (IN, plain.first_out)):
            is_decided = -choice * (plain.margin + rival * is_counted) >= rise
            is_decided |= (choice == OUT and case.places == 0) & (is_counted == 1)
            if len(strings := np.flatnonzero(is_decided & (case.status == UNDECIDED))):
                shift = np.zeros_like(cutoff.objective.cost)
                shift[self.model.z[strings]] = choice * rise
                shifted = duals(shift)
                left = written((z, choice * rise) for z in self.model.z[strings].tolist())
                row = f"G {shifted.bound - scale * cutoff.steps} {left}"
                summed = [*shifted.multipliers, (cutoff.row, -scale)]
                slack = self.rows.combine("slack", row, summed)
                row = self._decided(strings, choice)
                fixed = self.rows.round("fix", row, [(slack, Fraction(1, rise))])
                decisions.append(Decision(fixed, strings, choice))
        return self._refute(case.after(*decisions), cutoff)

    def _least_slope(self, case: Case, below: Bounded) -> Bounded:
        """The pointers cost at least their shortest path. Under a budget, they also cost what is
        left of a bound once the dearest strings that fit have been paid for."""
        model, (lam, grid, cost) = self.model, below.objective
        step = self.costs.pointer_step or Fraction(1)
        pointers = Objective(lam, step, np.append(model.program.d // step, 0 * model.z))
        path = Duals(case, pointers.cost, model.shortest_path_prices(pointers.cost[model.w]))
        multipliers, steps = path.multipliers, path.bound
        if lam:
            strings = Duals(case, np.append(0 * model.w, -cost[model.z]), self.no_prices)
            factor = grid / (lam * step)
            if (rest := math.ceil((below.steps + strings.bound) * factor)) > steps:
                summed = [(below.row, 1), *strings.multipliers]
                multipliers, steps = [(row, times * factor) for row, times in summed], rest
        row = f"G {steps} {written(terms(model.w, pointers.cost[model.w]))}"
        return Bounded(self.rows.round("slope", row, multipliers), pointers, steps)

    def _against(self, cutoff: Bounded, name: str, parts: list[tuple[Bounded, Fraction]]) -> int:
        """The parts, so weighted, add up to the cutoff's objective."""
        parts = [*parts, (cutoff, Fraction(-1))]
        multipliers = [(part.row, weight * part.objective.grid) for part, weight in parts]
        return self._absurd(name, multipliers, sum(weight * part.value for part, weight in parts))

    def _absurd(self, name: str, multipliers: Terms, right_side: Fraction | int) -> int:
        if right_side <= 0:
            raise InputError(f"node {self.place - 1} of the proof cannot be put in VIPR's terms")
        return self.rows.combine(name, Derived.ABSURD, multipliers)

    def _priced(
        self, case: Case, leaf: Prices, objective: Objective
    ) -> tuple[Callable[[Ints | int], Duals], int]:
        """A scale that makes the prices whole, and their duals for scale × cost + any shift."""
        steps, factor = objective.grid.as_integer_ratio()
        scale, prices = self.proof.denominator * steps, self.prices * factor
        by_cut = Counter[AnyCut]()
        for index, price in leaf.cut_prices:  # VIPR takes each row only once
            by_cut[self.cuts[index]] += price * factor
        cuts = [(self.cut_row(cut), price) for cut, price in by_cut.items()]
        return lambda shift: Duals(case, objective.cost * scale + shift, prices, cuts), scale

    def _decided(self, strings: Ints, choice: int) -> str:
        left = written((z, choice) for z in self.model.z[strings].tolist())
        return f"G {len(strings) * (choice == IN)} {left}"

    def _next(self) -> Node:
        """Also brings the prices up to date, since a leaf may list only its changes."""
        node, self.place = self.proof.nodes[self.place], self.place + 1
        if isinstance(leaf := node.prices if isinstance(node, Fix) else node, Prices):
            self.prices = self.prices.copy()
            self.prices[slice(None) if leaf.positions is None else leaf.positions] = leaf.values
        return node

    def _skip_subtree(self) -> None:
        subtrees = 1
        while subtrees:
            subtrees += SUBTREES[type(self._next())] - 1

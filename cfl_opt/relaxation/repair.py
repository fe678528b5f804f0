"""Turn a solver's approximate w[start, length − 1] into a fractional cover that keeps the rules.

An escape has length 0, so where a problem has escapes, w has a last column for them.
"""

from collections.abc import Callable, Mapping

import numpy as np

from .._support.arrays import Bools, Floats
from .._support.trie import tokens_to_end
from ..core.parsing import permitted_prefixes
from ..core.problem import Problem
from ..core.repeats import number_strings
from ..core.spans import Spans
from ..core.tokenizer import String
from ..formulations.program import strings_at
from .outcome import TOLERANCE, Relaxation, tidy

NOISE = 1e-9  # in w
SLIGHT = 1e-6  # of a token left uncovered


def repaired(
    problem: Problem,
    w: Floats,
    spare: Relaxation | None = None,
    is_late: Callable[[], bool] = lambda: False,
) -> Relaxation | None:
    """A fractional cover near w, with its cost and no bound yet; None if there is none near.

    One that is over the budget is mixed with `spare`, a fractional cover that is under it. Before
    each pass over the text, it gives up if it `is_late`.
    """
    if is_late() or (covering := made_covering(problem, w)) is None or is_late():
        return None
    lp, budget = scored(problem, covering), problem.max_strings
    if budget is None or (size := _counted_size(lp)) <= budget * (1 + TOLERANCE):
        return lp
    if spare is None or _counted_size(spare) >= budget or is_late():
        return None
    share = (size - budget) / (size - _counted_size(spare))  # enough, because Σ z is convex in w
    return scored(problem, (1 - share) * covering + share * by_place(problem, spare.spans, spare.w))


def made_covering(problem: Problem, w: Floats) -> Floats | None:
    """Keeps every rule but the budget."""
    w = np.where(w > NOISE, np.minimum(w, 1), 0).astype(np.float64)
    pointers = w[:, : problem.longest]
    usable = _usable(problem)
    pointers[~usable] = 0
    if problem.escape is None:
        return _completed(pointers, usable[:, 0], problem.overlap)
    # Escapes count as pointers of one token for now. Then each position's sum is split again.
    single = pointers[:, 0].copy()
    pointers[:, 0] += w[:, -1]
    if (whole := _completed(pointers, np.full(len(w), True), problem.overlap)) is None:
        return None
    kept = np.where(w[:, -1] == 0, whole[:, 0] * (single > 0), np.minimum(single, whole[:, 0]))
    return np.column_stack((kept, whole[:, 1:], whole[:, 0] - kept))


def _completed(w: Floats, has_single: Bools, overlap: bool) -> Floats | None:
    covered = _coverage(w)
    if covered.min() < 1 - SLIGHT:  # short of that, scaling calls on no string of prohibitive cost
        filling = np.maximum(0, 1 - covered) * has_single
        w[:, 0] += filling
        covered += filling
    return _scaled_up(w, covered) if overlap else _as_unit_flow(w, has_single)


def scored(
    problem: Problem, w: Floats, least_z: Mapping[String, float] | None = None
) -> Relaxation:
    """The cost of w, where each z is the greatest of its pointers' w, or `least_z` if more."""
    costs, (positions, columns) = problem.effective_costs, np.nonzero(w)
    pointers = Spans(positions, np.where(columns < problem.longest, columns + 1, 0))
    examples, string_of = number_strings(problem.corpus, pointers)
    shares, z = w[positions, columns], np.zeros(len(examples.lengths))
    np.maximum.at(z, string_of, shares)
    cost = float(costs.in_floats(*examples)[0] @ z)
    cost += float(problem.lam) * float(costs.in_floats(*pointers)[1] @ shares)

    held = np.flatnonzero((z > NOISE) & (examples.lengths > 0))
    held = held[np.argsort(examples.lengths[held], kind="stable")]
    names = strings_at(problem.corpus, Spans(examples.positions[held], examples.lengths[held]))
    strings = dict(zip(names, z[held].round(12).tolist(), strict=True))
    for string, least in {**(least_z or {}), **dict.fromkeys(problem.require, 1.0)}.items():
        if (rise := least - strings.get(string, 0)) > 0:
            cost += rise * float(costs.string_cost(string))
            if least > NOISE:
                strings[string] = round(least, 12)
    used = shares > NOISE
    spans, prices = Spans(positions[used], pointers.lengths[used]), np.zeros(len(w))
    return Relaxation(problem, tidy(cost), None, strings, prices, spans, shares[used].round(12))


def _counted_size(lp: Relaxation) -> float:
    """Σ z over the strings that count towards the budget."""
    counts = lp.problem.rules.counts
    return sum(z for string, z in lp.strings.items() if counts(string))


def by_place(problem: Problem, spans: Spans, shares: Floats) -> Floats:
    w = np.zeros((problem.corpus.token_count, problem.longest + (problem.escape is not None)))
    w[spans.positions, spans.lengths - 1] = shares
    return w


def _usable(problem: Problem) -> Bools:
    """Which pointers stay in their document and have a permitted string."""
    left = np.minimum(tokens_to_end(problem.corpus.lengths), problem.longest)
    prefixes = permitted_prefixes(problem, Spans(np.arange(len(left)), left))
    return np.column_stack([is_permitted for _, is_permitted in prefixes])


def _coverage(w: Floats) -> Floats:
    """Xw"""
    covered, reaching = np.zeros(len(w)), np.zeros(len(w))
    for offset in reversed(range(w.shape[1])):
        reaching += w[:, offset]
        covered[offset:] += reaching[: len(w) - offset]
    return covered


def _scaled_up(w: Floats, covered: Floats) -> Floats | None:
    """Xw ≥ 1, by dividing each pointer by the least coverage of a token under it."""
    if covered.min() <= 0:
        return None
    least = np.ones(len(w))
    for offset in range(w.shape[1]):
        least[: len(w) - offset] = np.minimum(least[: len(w) - offset], covered[offset:])
        w[:, offset] = np.minimum(1, w[:, offset] / least)
    return w


def _as_unit_flow(w: Floats, has_single: Bools) -> Floats | None:
    """Xw = 1, by sending one unit of flow through the text, split at each position as w is."""
    from scipy.linalg.lapack import dtbtrs
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    tokens, arcs = len(w), w > 0
    arcs[:, 0] |= has_single
    starts, columns = np.nonzero(arcs)
    ends = starts + columns + 1
    backwards = csr_array((np.ones(len(ends)), (ends, starts)), shape=(tokens + 1, tokens + 1))
    leads_to_end = np.zeros(tokens + 1, dtype=bool)
    leads_to_end[breadth_first_order(backwards, tokens, return_predecessors=False)] = True
    if not leads_to_end[0]:
        return None
    w[starts, columns] *= leads_to_end[ends]
    w[~w.any(axis=1), 0] = 1  # flow reaches such a position only if its token can stand alone
    split = w / w.sum(axis=1, keepdims=True)
    # inflow[j] − Σ_l split[j − l, l − 1] · inflow[j − l] = [j is 0], a banded triangular system.
    source = np.eye(tokens, 1)
    inflow = dtbtrs(np.vstack((np.ones(tokens), -split.T)), source, uplo="L")[0]
    flow: Floats = np.minimum(1, inflow * split)
    return flow

"""The kernels of `exact` and `anytime`, each beside a plain, slow twin."""

import ast
from itertools import combinations
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import COST_MODELS, random_problem
from scipy.optimize import linprog, minimize_scalar
from scipy.sparse import csr_array

import cfl_opt.kernels
from cfl_opt.kernels import iteration
from cfl_opt.kernels.index import BLOCKED, ONCE
from cfl_opt.kernels.moves import parse_with, try_moves
from cfl_opt.kernels.parity import Lists, odd_sets
from cfl_opt.kernels.prices import FREE, IN, OUT, Cuts, Terms, evaluate, polish
from cfl_opt.solvers.exact.pricing import NO_CUTS, NodeRelaxation
from cfl_opt.solvers.exact.simplex import Simplex
from cfl_opt.solvers.presolve import fold


def pointers_of(model):
    return [(int(at), int(column)) for at, column in np.argwhere(model.pointer_cost != BLOCKED)]


def plain_cost(model, chosen):
    """The dictionary, and a shortest path on which any other string is paid for at each use."""
    best = [0] + [np.inf] * len(model.string)
    for start, column in pointers_of(model):
        string = model.string[start, column]
        charge = 0 if string == ONCE or chosen[string] else model.string_cost[string]
        for end in range(start + 1, start + column + 2):
            best[end] = min(best[end], best[start] + model.pointer_cost[start, column] + charge)
    return best[-1] + model.string_cost[chosen].sum()


def plain_lp(model, forced):
    pointers, tokens = pointers_of(model), len(model.string)
    rows = np.zeros((tokens + len(pointers), len(pointers) + len(forced)))
    for p, (start, column) in enumerate(pointers):
        rows[start : start + column + 1, p] = -1
        if (string := model.string[start, column]) != ONCE:
            rows[tokens + p, [p, len(pointers) + string]] = 1, -1
    cost = [*(model.pointer_cost[p] for p in pointers), *model.string_cost]
    bounds = [(0, 1)] * len(pointers) + [(int(f == IN), int(f != OUT)) for f in forced]
    return linprog(cost, rows, [-1] * tokens + [0] * len(pointers), bounds=bounds).fun


def node_of(seed, costs="length"):
    """A relaxation with a few longer strings forced, so that a cover remains."""
    folded, rng = fold(random_problem(seed, costs, tokens=30)), np.random.default_rng(seed)
    relaxation = NodeRelaxation.at_root(folded, 1, lambda: None)
    for string in rng.permutation(np.flatnonzero(folded.model.length > 1))[:3]:
        relaxation = relaxation.forcing(string, rng.choice([IN, OUT]))
    return folded.model, relaxation, rng


@pytest.mark.parametrize("costs", COST_MODELS)
def test_moves_change_the_cost_as_encoding_afresh_does(costs):
    for seed in range(12):
        model, rng = fold(random_problem(seed, costs, tokens=40)).model, np.random.default_rng(seed)
        chosen = rng.random(len(model.length)) < 0.4
        parse = parse_with(model, chosen)
        for string in rng.permutation(np.flatnonzero(model.string_cost))[:15]:
            flipped, tolerance = chosen ^ (np.arange(len(chosen)) == string), rng.uniform(0, 3, 1)
            change = plain_cost(model, flipped) - plain_cost(model, chosen)
            is_taken = change <= tolerance[0]
            assert (
                try_moves(model, parse, np.array([string]), tolerance, lambda: None)
                == change * is_taken
            )
            chosen = flipped if is_taken else chosen
            assert np.array_equal(parse.increment, parse_with(model, chosen).increment)


def test_moves_resume_after_each_checkpoint(monkeypatch):
    model = fold(random_problem(0, tokens=60, k=4)).model
    strings, outcomes = np.tile(np.arange(len(model.length)), 2), []
    for work in (1, 10**9):
        monkeypatch.setattr("cfl_opt.kernels.moves.CHUNK_WORK", work)
        parse, checkpoint = parse_with(model, np.zeros(len(model.length), dtype=bool)), Mock()
        change = try_moves(model, parse, strings, np.zeros(len(strings)), checkpoint)
        outcomes.append((change, parse.charge.tolist()))
        assert checkpoint.call_count == (len(strings) if work == 1 else 1)
    assert outcomes[0] == outcomes[1]


def test_the_bound_is_the_lagrangian_of_rows_and_cuts():
    for seed in range(25):
        model, relaxation, rng = node_of(seed)
        forced, size = relaxation.terms.forced, model.string.size
        rows = csr_array(rng.integers(0, 3, (2, size + len(forced))))
        parts = rows.indptr, rows.indices, rows.data, rng.integers(0, 9, 2), np.arange(2)
        cuts = Cuts(*(part.astype(np.int64) for part in parts))
        y, u = rng.integers(0, 20, len(model.string)), rng.integers(0, 4, 2)
        offer = u @ rows
        expected, margin = y.sum() + u @ cuts.demand, 8 * model.string_cost - offer[size:]
        for start, column in pointers_of(model):
            earned = (
                y[start : start + column + 1].sum() + offer[start * model.string.shape[1] + column]
            )
            gain = max(0, earned - 8 * model.pointer_cost[start, column])
            if model.string[start, column] == ONCE:
                expected -= gain
            else:
                margin[model.string[start, column]] -= gain
        expected += margin[(forced == IN) | ((forced == FREE) & (margin < 0))].sum()
        assert evaluate(model, Terms(forced, cuts), y, u, 8).bound == expected


def test_polishing_gives_the_exact_cost_once_every_string_is_paid_for():
    for seed in range(25):
        model, _, rng = node_of(seed)
        terms, none = Terms(np.full(len(model.length), IN, np.int8), NO_CUTS), np.zeros(0, np.int64)
        market = evaluate(model, terms, rng.integers(0, 20, len(model.string)), none, 8)
        bound = evaluate(model, terms, polish(model, terms.forced, market), none, 8).bound
        assert bound == 8 * plain_cost(model, terms.forced == IN)


def test_one_step_is_chambolle_and_pocks():
    for seed in range(15):
        _, relaxation, _ = node_of(seed)
        relaxation.advance(7)
        lp = relaxation.restricted()
        working, y, count = lp.working, lp.dual.copy(), len(lp.working.start)
        X = np.array([(working.start <= j) & (j < working.end) for j in range(len(y))], dtype=float)
        stiffness, w = 2 * X.sum(axis=0), working.value[:count].copy()
        wanted = w + (X.T @ y - working.cost[:count]) / stiffness
        state = iteration.begin(working, lp.cuts, lp.dual, lp.setting.blocks, 2.0)
        iteration.iterate(working, lp.cuts, state, 1)

        for group in range(1, len(working.string)):
            own, price = working.group == group, working.cost[count + group]

            def prox(z, own=own, price=price, stiffness=stiffness, wanted=wanted):
                return (
                    price * z + stiffness[own] @ (np.clip(wanted[own], 0, z) - wanted[own]) ** 2 / 2
                )

            least = minimize_scalar(prox, bounds=(0, 1), method="bounded").fun
            assert prox(state.level[group]) < least + 1e-2
        stepped = np.clip(wanted, 0, state.level[working.group])
        prices = np.maximum(0, y + 2 * (1 - X @ (2 * stepped - w)) / np.maximum(X.sum(axis=1), 1))
        assert working.value[:count] == pytest.approx(stepped, abs=1e-4)
        assert lp.dual == pytest.approx(prices, abs=1e-4)


@pytest.mark.parametrize("costs", COST_MODELS)
def test_the_iteration_on_working_sets_and_the_simplex_reach_the_whole_lp(costs):
    for seed in range(12):
        model, relaxation, _ = node_of(seed, costs)
        value, scale = plain_lp(model, relaxation.terms.forced), relaxation.setting.scale
        for _ in range(10):
            relaxation.advance(200)
        assert 0.995 * value - 0.02 <= relaxation.bound().value / scale <= value + 1e-6
        vertex = Simplex(relaxation.setting, penalty=10**5).solve(relaxation)
        assert value - 0.02 <= relaxation.move_to(vertex).value / scale <= value + 1e-6


def test_odd_sets_cancel_and_are_found_when_they_exist():
    outcomes = set()
    for seed in range(80):
        rng = np.random.default_rng(seed)
        matrix, is_odd = rng.random((7, 7)) < 0.35, rng.random(7) < 0.5
        lists = (csr_array(m) for m in (matrix, matrix.T))
        lists = [Lists(m.indptr.astype(np.int64), m.indices.astype(np.int64)) for m in lists]
        first, entries = odd_sets(*lists, is_odd, rng.uniform(1, 2, 7), np.arange(7))

        def is_wanted(items, matrix=matrix, is_odd=is_odd):
            return is_odd[items].sum() % 2 and not np.any(matrix[items].sum(axis=0) % 2)

        found = np.split(entries, first[1:])[:-1]
        exists = any(is_wanted(list(c)) for n in range(1, 8) for c in combinations(range(7), n))
        assert all(map(is_wanted, found)) and bool(found) == exists
        outcomes.add(exists)
    assert outcomes == {True, False}


def test_no_kernel_calls_one_in_another_file():
    """numba's cache would not notice a change in the callee."""
    files = {
        path: ast.parse(path.read_text()) for path in Path(*cfl_opt.kernels.__path__).glob("*.py")
    }
    compiled = {
        path: {node.name: node for node in tree.body if getattr(node, "decorator_list", None)}
        for path, tree in files.items()
    }
    assert sum(map(len, compiled.values())) > 20
    for path, functions in compiled.items():
        foreign = {name for other in compiled.values() for name in other} - set(functions)
        calls = (node for f in functions.values() for node in ast.walk(f) if type(node) is ast.Call)
        assert not foreign & {getattr(call.func, "id", None) for call in calls}, path

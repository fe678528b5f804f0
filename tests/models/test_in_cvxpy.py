import random

import cvxpy as cp
import pytest
from helpers import (
    COST_MODELS,
    all_pointers,
    char_problem,
    escape_problems,
    random_problem,
    random_rules,
)
from lp_oracle import lp_by_scipy, require_fractional_cover

import cfl_opt as cfl

GAPPED = char_problem("aabbaabab", k=3, overlap=False, max_strings=3)


@pytest.mark.parametrize("solver", ["HIGHS", "CLARABEL", "SCS", "SCIPY"])
def test_any_solver_gives_an_interval_around_the_value(solver):
    model, value = cfl.cvxpy_model(GAPPED), lp_by_scipy(GAPPED)
    lp = model.solve(solver)
    require_fractional_cover(lp)
    assert isinstance(model.model, cp.Problem)
    assert 0.99 * value < lp.lower_bound <= value + 1e-9 <= lp.objective + 1e-7 < 1.01 * value

    model.add(model.z["ab"] <= 0.25, model.w[0, 0, 3] >= 0.5)
    changed = model.solve(solver)
    assert changed.objective == pytest.approx(model.model.value, rel=1e-3)
    assert changed.objective > value and changed.strings.get(("a", "b"), 0) < 0.251
    assert (changed.lower_bound, changed.status) == (None, "feasible")
    assert changed.to_json()["lower_bound"] is None


def test_constraints_and_rules_hold_together():
    for seed in range(40):
        problem = random_rules(random_problem(seed, [*COST_MODELS, "pointers"][seed % 5]), seed)
        _, string = random.Random(seed).choice(list(all_pointers(problem)))
        value = lp_by_scipy(problem, z_bounds={string: (0.5, 0.5)})
        try:
            model = cfl.cvxpy_model(problem)
            model.add(model.z[string] == 0.5)
            lp = model.solve()
        except cfl.InfeasibleError:
            assert value is None
        else:
            require_fractional_cover(lp)
            assert (lp.objective, lp.strings[string]) == pytest.approx((value, 0.5))


def test_a_model_may_be_replaced_and_keeps_no_needless_string():
    model = cfl.cvxpy_model(char_problem("manamana", k=4, costs="pointers"))
    model.model = cp.Problem(model.model.objective, [*model.model.constraints, model.z["nam"] == 1])
    lp = model.solve("CLARABEL")
    assert {s for s, z in lp.strings.items() if z > 1e-6} == {tuple("mana"), tuple("nam")}
    assert (lp.objective, lp.lower_bound) == (pytest.approx(2), None)


def test_refusals():
    model = cfl.cvxpy_model(GAPPED)
    with pytest.raises(cfl.InputError, match="NONESUCH"):
        model.solve("NONESUCH")
    with pytest.raises(cfl.InputError, match="takes CVXPY constraints"):
        model.add(True)
    with pytest.raises(cfl.InfeasibleError, match="budget"):
        cfl.cvxpy_model(GAPPED.replace(max_strings=1)).solve()


@pytest.mark.parametrize("solver", ["HIGHS", "CLARABEL", "SCS"])
def test_a_bad_option_or_a_model_that_is_not_convex_is_an_input_error(solver):
    lp = cfl.cvxpy_model(GAPPED)
    with pytest.raises(cfl.InputError, match=r"the solver cannot run.*nonesuch"):
        lp.solve(solver, nonesuch=1)
    lp.add(lp.z["a"] * lp.z["b"] >= 0.5)
    with pytest.raises(cfl.InputError, match="not convex"):
        lp.solve(solver)


@pytest.mark.parametrize(("solver", "is_whole"), [("HIGHS", 0), ("HIGHS", 1), ("CLARABEL", 0)])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_model_has_its_own_value_and_status(solver, is_whole):
    lp, y = cfl.cvxpy_model(GAPPED), cp.Variable(1, integer=bool(is_whole))
    optimum = lp.solve(solver).objective
    assert (lp.status, lp.value) == ("optimal", optimum)
    lp.model = cp.Problem(cp.Minimize(lp.model.objective.expr + y), [*lp.model.constraints, y <= 5])
    with pytest.raises(cfl.InputError, match="is unbounded"):
        lp.solve(solver)
    assert (lp.status, lp.value) == ("unbounded", None)
    lp.add(y >= -2)
    assert lp.solve(solver).objective == pytest.approx(optimum)
    assert (lp.status, lp.value) == ("optimal", pytest.approx(optimum - 2))
    lp.add(y >= 6)
    with pytest.raises(cfl.InfeasibleError):
        lp.solve(solver)
    assert lp.status == "infeasible"


def test_escapes_and_any_costs_are_kept():
    for seed, problem in enumerate(escape_problems(16)):
        model, pointers = cfl.cvxpy_model(problem), list(all_pointers(problem))
        assert set(model.z) == {string for _, string in pointers}
        lp, value = model.solve(), lp_by_scipy(problem)
        assert (lp.lower_bound, lp.objective) == pytest.approx((value, value), abs=1e-6)
        _, string = random.Random(seed).choice(pointers)
        if string not in problem.require:
            model.add(model.z[string] <= 0.25)
            require_fractional_cover(lp := model.solve())
            value = lp_by_scipy(problem, z_bounds={string: (0, 0.25)})
            assert lp.objective == pytest.approx(value, abs=1e-6)


def test_an_escape_is_the_pointer_of_length_0():
    model = cfl.cvxpy_model(char_problem("abxab", k=2, escape="3/2"))
    model.add(model.w[0, 2, 0] >= 0.5, model.w[0, 0, 0] == 0)
    assert (2, 0) in [(start, length) for start, length, _ in model.solve().pointers]

"""Escapes with every other rule: the methods, the LP, `encode` and the exports agree."""

import highspy
import pytest
from helpers import all_pointers, char_problem, escape_problems
from lp_oracle import lp_by_scipy, plain_bound, require_fractional_cover

import cfl_opt as cfl
from cfl_opt.checker.parse import least_pointer_cost
from cfl_opt.solvers.encoding import cheapest_pointers


def test_ilp_and_brute_agree():
    rules = set()
    for problem in escape_problems(40, tokens=10):
        result = cfl.solve(problem, "ilp")
        assert result.lower_bound == result.objective == cfl.solve(problem, "brute").objective
        assert cfl.check(result.to_json(), problem)
        rules.update(problem.rules.names)
    assert len(rules) == 7


def test_exact_proves_the_optimum_of_the_ilp_where_brute_cannot_reach():
    for problem in escape_problems(15, tokens=40):
        verdict = cfl.check(cfl.solve(problem, prove=True, threads=1).to_json(), problem)
        assert verdict.proved_optimal
        assert float(verdict.objective) == pytest.approx(lp_by_scipy(problem, integer=True))


def test_the_price_iteration_encloses_the_value_of_the_lp(monkeypatch):
    monkeypatch.setattr("cfl_opt.formulations.program.MAX_MODEL_POINTERS", 0)
    for problem in escape_problems(10, tokens=14):
        lp, value = cfl.relax(problem, threads=1), lp_by_scipy(problem)
        require_fractional_cover(lp)
        assert 0.99 * lp.objective <= lp.lower_bound <= value + 1e-9


def test_relax_reaches_the_value_of_the_lp():
    for problem in escape_problems(15, tokens=14):
        lp, value = cfl.relax(problem), lp_by_scipy(problem)
        require_fractional_cover(lp)
        assert lp.status == "optimal"
        assert lp.objective == pytest.approx(value)
        assert float(plain_bound(problem, lp.prices)) == pytest.approx(value, abs=1e-6)


def test_encode_writes_out_what_is_cheaper_so():
    for problem in escape_problems(40):
        problem = problem.replace(max_strings=None)
        strings = sorted({s for _, s in all_pointers(problem) if problem.rules.permits(s)})
        free = [s for s in strings if not problem.rules.counts(s)]
        least = least_pointer_cost(problem, [*strings[::2], *free, *problem.require])
        assert cfl.encode(problem, strings[::2]).pointer_cost == least
        every = least_pointer_cost(problem, strings)
        assert cheapest_pointers(problem).cost_line(problem)[1] == every


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_an_exported_model_has_the_same_optimum(tmp_path, suffix):
    problem = char_problem("abab", "xaby", overlap=False, max_strings=1, escape=2)
    model, legend = cfl.export(problem, tmp_path / f"model.{suffix}")
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(model))
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(9)
    assert legend.read_text().count("[]") == 1 + problem.corpus.token_count

import csv

import numpy as np
import pytest
from helpers import COST_MODELS, char_problem, random_problem, random_rules
from lp_oracle import lp_by_scipy, plain_bound, require_fractional_cover

import cfl_opt as cfl
from cfl_opt.formulations import program
from cfl_opt.formulations.cvxpy_lp import Proposal, solve_lp
from cfl_opt.relaxation import relax as relaxation
from cfl_opt.relaxation.relax import capped
from cfl_opt.relaxation.repair import by_place, repaired
from cfl_opt.solvers.duality import price_bound

GAPPED = "aaaaaabbbabaaaab"  # at k = 5 and λ = 1, the LP is a whole unit below the ILP


@pytest.mark.parametrize("text", ["manamana", "thatthat"])
@pytest.mark.parametrize(("lam", "cost"), [(0, 3), (1, 6), (8, 16)])
def test_known_values(text, lam, cost):
    lp = cfl.relax(char_problem(text, lam=lam))
    assert (lp.objective, lp.status, lp.stop_reason) == (cost, "optimal", "proved")


@pytest.mark.parametrize("costs", COST_MODELS)
@pytest.mark.parametrize("lam", [None, 0, 1e-7, 1e6, 0.1 + 0.2])
def test_value_is_held_between_its_prices_and_the_optimum(costs, lam):
    for seed in range(4):
        problem = random_problem(seed, costs, lam)
        lp = cfl.relax(problem)
        assert lp.status == "optimal"
        assert float(plain_bound(problem, lp.prices)) == pytest.approx(lp.objective, rel=1e-8)
        assert lp.objective == pytest.approx(lp_by_scipy(problem), rel=1e-9, abs=2e-6)
        assert lp.objective <= cfl.solve(problem, "brute").objective * (1 + 1e-12)


def test_a_tiny_lambda_still_counts():
    assert cfl.relax(char_problem("manamana", lam=1e-7)).objective == 3.0000008


def test_fractional_strings_carry_a_cover_of_that_cost():
    problem = char_problem(GAPPED, k=5)
    lp = cfl.relax(problem)
    assert lp.fractional_strings
    assert lp.objective == pytest.approx(lp_by_scipy(problem, fixed_z=lp.strings))
    assert lp.objective == pytest.approx(lp.dictionary_cost + sum(w for *_, w in lp.pointers))
    for j in range(len(GAPPED)):
        assert sum(w for i, length, w in lp.pointers if i <= j < i + length) > 1 - 1e-8
    assert lp.dictionary_size == pytest.approx(sum(lp.strings.values()))
    assert lp.dictionary_cost == pytest.approx(sum(len(s) * z for s, z in lp.strings.items()))


def test_a_prohibitive_cost_does_not_blur_the_others():
    problem = char_problem("manamana", string_cost=lambda s: 1e30 if len(s) == 4 else len(s))
    moderate = char_problem("manamana", string_cost=lambda s: 99 if len(s) == 4 else len(s))
    lp = cfl.relax(problem)
    assert (lp.status, lp.objective) == ("optimal", pytest.approx(lp_by_scipy(moderate)))


@pytest.mark.parametrize("costs", COST_MODELS)
def test_price_bound_is_the_formula(costs):
    for seed in range(10):
        problem = random_problem(seed, costs)
        prices = np.random.default_rng(seed).random(problem.corpus.token_count)
        expected = max(0, plain_bound(problem, prices))
        assert float(price_bound(problem, prices)) == pytest.approx(float(expected), abs=1e-12)


def test_an_empty_corpus_costs_nothing():
    lp = cfl.relax(char_problem("", ""))
    assert (lp.objective, lp.status, lp.strings) == (0, "optimal", {})


@pytest.mark.parametrize("costs", COST_MODELS)
def test_too_large_an_lp_gives_a_narrow_interval(monkeypatch, costs):
    monkeypatch.setattr(program, "MAX_MODEL_POINTERS", 0)
    problems = [random_problem(seed, costs, tokens=40) for seed in range(4)]
    for problem in [*problems, char_problem(GAPPED, "ab", GAPPED, k=5, lam=0.1 + 0.2)]:
        lp, value = cfl.relax(problem, time_limit=None, threads=1), lp_by_scipy(problem)
        assert lp.stop_reason == ("proved" if lp.status == "optimal" else "size")
        assert 0.99 * value <= lp.lower_bound <= value + 1e-9
        assert value - 1e-9 <= lp.objective <= 1.01 * value


def test_an_iteration_that_is_cut_short_also_offers_a_whole_cover(monkeypatch):
    attempt, offered = relaxation._Attempt(char_problem(GAPPED, "ab", GAPPED, k=5), 60, 1), []
    monkeypatch.setattr(attempt, "take_w", offered.append)
    attempt.iterate(sparing=60)
    whole, _ = offered
    assert set(whole.flat) == {0, 1}
    lp = repaired(attempt.problem, whole)
    assert np.array_equal(by_place(lp.problem, lp.spans, lp.w), whole)  # it needed no repair


def test_any_w_is_repaired_into_a_cover_that_keeps_the_rules():
    refused = 0
    for seed in range(150):
        problem = random_rules(random_problem(seed, COST_MODELS[seed % 4]), seed)
        if lp_by_scipy(problem) is not None:
            spare = relaxation.first_fractional_cover(problem, 60, 1)
            shape = problem.corpus.token_count, problem.longest
            lp = repaired(problem, np.random.default_rng(seed).normal(0, 0.5, shape), spare)
            if lp is not None:
                require_fractional_cover(lp)
            else:
                assert {"max_strings", "forbid", "allow"} & set(problem.rules.names)
                refused += 1
    assert refused < 40


@pytest.mark.parametrize("costs", [*COST_MODELS, "pointers"])
def test_rules_and_weights_give_the_value_of_the_plain_lp(costs):
    infeasible = 0
    for seed in range(20):
        problem = random_rules(random_problem(seed, costs, tokens=18), seed)
        if (value := lp_by_scipy(problem)) is None:
            infeasible += 1
            with pytest.raises(cfl.InfeasibleError, match=r"budget|covers"):
                cfl.relax(problem)
            continue
        lp = cfl.relax(problem)
        require_fractional_cover(lp)
        assert (lp.status, lp.objective) == ("optimal", pytest.approx(value))
        assert float(plain_bound(problem, lp.prices)) == pytest.approx(value)
    assert 0 < infeasible < 15


def test_without_overlaps_a_price_can_be_negative():
    problem = char_problem("abc", k=2, lam=0, overlap=False, string_cost=lambda s: 17 - 8 * len(s))
    lp = cfl.relax(problem)
    assert (lp.status, lp.objective) == ("optimal", 10)
    assert lp.prices[1] < 0
    assert cfl.relax(problem.replace(overlap=True)).objective == 2


def test_a_budget_too_small_for_the_lp_says_what_it_needs():
    with pytest.raises(cfl.InfeasibleError, match=r"1 string is too small: even a fract.* needs 2"):
        cfl.relax(char_problem("abcd", k=2, max_strings=1))


@pytest.mark.parametrize("size", ["capped", "too large", "no time"])
def test_larger_lps_keep_the_rules(monkeypatch, size):
    monkeypatch.setattr(relaxation, "BRIEF_ENTRIES", 0)
    if size == "too large":
        monkeypatch.setattr(program, "MAX_MODEL_POINTERS", 0)
    rules = {"overlap": False, "require": ["bab"], "forbid": ["aa", "b"], "max_strings": 4}
    problem = char_problem(GAPPED, "abab", k=4, free_tokens=True, **rules)
    if size == "no time":
        problem = problem.replace(forbid=["aa"])
    lp = cfl.relax(problem, threads=1, time_limit=0 if size == "no time" else None)
    require_fractional_cover(lp)
    assert lp.lower_bound - 1e-9 <= lp_by_scipy(problem) <= lp.objective + 1e-9
    assert lp.lower_bound >= {"capped": 1 - 1e-8, "too large": 0.95}.get(size, 0) * lp.objective


def test_no_time_still_gives_an_interval():
    lp = cfl.relax(char_problem(GAPPED, k=5), time_limit=0)
    assert (lp.status, lp.stop_reason) == ("feasible", "time_limit")
    assert lp.lower_bound <= 13 <= lp.objective


def test_a_solvers_wrong_answer_is_not_believed(monkeypatch):
    def wrong(report, program, *_):
        report(Proposal(np.full((8, 8), 0.01), np.full(program.tokens, 5.0)))

    monkeypatch.setattr(relaxation, "solve_lp", wrong)
    lp = cfl.relax(char_problem("manamana"))
    assert lp.status == "feasible"
    assert lp.lower_bound <= 6 <= lp.objective


def test_a_failing_solver_says_so(monkeypatch):
    monkeypatch.setattr(relaxation, "solve_lp", lambda *_: 1 / 0)
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        lp = cfl.relax(char_problem(GAPPED, k=5), threads=1)
    assert lp.stop_reason == ("proved" if lp.status == "optimal" else "solver_failed")
    assert lp.objective == pytest.approx(13, rel=0.01)


@pytest.mark.parametrize("margins", [relaxation.MARGINS, (-0.5,)], ids=["enough", "too low"])
def test_a_larger_lp_is_capped_and_widened_to_the_same_optimum(monkeypatch, margins):
    monkeypatch.setattr(relaxation, "BRIEF_ENTRIES", 0)
    monkeypatch.setattr(relaxation, "MARGINS", margins)
    problem = char_problem(GAPPED, k=5, lam=0.3)
    lp = cfl.relax(problem, threads=1)
    assert lp.status == "optimal"
    assert lp.objective == pytest.approx(lp_by_scipy(problem), rel=1e-11)


@pytest.mark.parametrize("costs", COST_MODELS)
def test_a_ceiling_over_optimal_prices_keeps_the_optimum_with_fewer_pointers(costs):
    kept = pointers = 0
    for seed in range(5):
        problem, answers = random_problem(seed, costs, tokens=30), []
        whole, value = program.Program.of(problem), lp_by_scipy(problem)
        smaller = capped(whole, cfl.relax(problem).prices + 0.01)
        solve_lp(answers.append, smaller, 60)
        assert repaired(problem, answers[0].w).objective == pytest.approx(value)
        assert float(plain_bound(problem, answers[0].prices)) == pytest.approx(value)
        kept, pointers = kept + len(smaller.d) - whole.tokens, pointers + len(whole.d)
    assert kept < 0.9 * pointers


def test_reference_values(shared):
    with (shared / "instances" / "optima.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["tokens"]) <= 500]
    assert rows
    for row in rows:
        corpus = cfl.read_corpus(shared / "instances" / f"{row['instance']}.jsonl")
        lp = cfl.relax(cfl.Problem(corpus, lam=row["lam"]))
        assert lp.objective == pytest.approx(float(row["lp"]), abs=1e-6)


def test_scoring_that_would_run_far_past_the_limit_is_given_up():
    problem = random_problem(1, tokens=30, k=3, lam=1)
    attempt, best = relaxation._Attempt(problem, 60, 1), cfl.relax(problem)
    attempt.clock.limit = -10
    attempt.take_w(by_place(problem, best.spans, best.w))
    assert attempt.best.objective == attempt.first.objective > best.objective
    attempt.clock.limit = 60
    attempt.take_w(by_place(problem, best.spans, best.w))
    assert attempt.best.objective == pytest.approx(best.objective)


def test_ctrl_c_keeps_the_interval_that_the_iteration_reached(monkeypatch):
    from cfl_opt.solvers.exact.relaxation import Relaxation

    rounds, advance = iter(range(3)), Relaxation.advance

    def interrupted_in_its_fourth_round(*arguments):
        if next(rounds, None) is None:
            raise KeyboardInterrupt
        return advance(*arguments)

    monkeypatch.setattr(Relaxation, "advance", interrupted_in_its_fourth_round)
    monkeypatch.setattr(relaxation, "BRIEF_ENTRIES", 0)
    problem = char_problem(GAPPED, k=5)
    lp = cfl.relax(problem, threads=1)
    require_fractional_cover(lp)
    assert lp.stop_reason == "interrupted"
    assert 0 < lp.lower_bound <= lp_by_scipy(problem) + 1e-9


@pytest.mark.parametrize("escape", [10**6, 10**12])
@pytest.mark.parametrize("weights", [[10**12, 720927331624], [1, 10**12], [3, 5]])
def test_a_budget_may_force_costs_far_above_the_cheapest_pointers(escape, weights):
    corpus = cfl.Corpus.from_texts(["b", "cddaad"], "char", weights=weights)
    rules = {"max_strings": 3, "require": ["ad", "dd"], "escape": escape}
    problem = cfl.Problem(corpus, 3, "1/4", costs="pointers", **rules)
    lp = cfl.relax(problem)
    assert (lp.status, lp.stop_reason) == ("optimal", "proved")
    assert lp.objective == pytest.approx(cfl.lambda_path(problem).lp.objective("1/4"))

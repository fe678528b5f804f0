"""`exact` under rules and weights, and at the corners of the limits."""

import random
from fractions import Fraction

import pytest
from helpers import COST_MODELS, char_problem, feasible_problems, random_problem, random_rules

import cfl_opt as cfl


def proved(problem, **options):
    result = cfl.solve(problem, prove=True, threads=1, **options)
    assert cfl.check(result.to_json(), problem, require_proof=True).proved_optimal
    return result.objective


def optimum(problem, solve):
    try:
        return solve(problem)
    except cfl.InfeasibleError:
        return None


@pytest.mark.parametrize(("oracle", "tokens", "seeds"), [("brute", 13, 120), ("ilp", 24, 4)])
@pytest.mark.parametrize("costs", [*COST_MODELS, "pointers"])
def test_agrees_with_an_oracle(costs, oracle, tokens, seeds):
    for seed in range(seeds):
        problem = random_rules(random_problem(seed, costs, tokens=tokens), seed)
        expected = optimum(problem, lambda problem: cfl.solve(problem, oracle).objective)
        assert optimum(problem, proved) == expected


def test_a_vocabulary_of_three_beats_bpe():
    rules = {"overlap": False, "free_tokens": True, "max_strings": 3, "costs": "pointers"}
    problem = char_problem("abc", "abd", "abe", "bc", "bd", "be", **rules)
    assert (proved(problem), cfl.solve(problem, "bpe").objective) == (9, 10)


@pytest.mark.parametrize("lam", [1e-7, 0.1 + 0.2, 1e6, 1e40])
def test_awkward_lams_are_right_under_rules(lam):
    for problem in feasible_problems(12, costs=("length", "bits", "pointers")):
        problem = problem.with_lam(lam)
        assert proved(problem) == cfl.solve(problem, "brute").objective


@pytest.mark.parametrize("method", ["anytime", "exact", "greedy", "bpe", "rounding"])
@pytest.mark.parametrize("limit", [0, None])
def test_every_answer_keeps_the_rules_and_its_bound_is_true(method, limit):
    answers = 0
    for problem in feasible_problems(25):
        try:
            result = cfl.solve(problem, method, time_limit=limit)
        except cfl.InputError as error:
            assert method == "bpe" and "cannot keep the rule" in str(error)
            continue
        assert (result.lower_bound or 0) <= cfl.solve(problem, "brute").objective
        answers += cfl.check(result.to_json(), problem).ok
    assert answers == 25 or (method == "bpe" and answers > 8)


@pytest.mark.parametrize("method", ["reweighted", "homotopy"])
def test_a_published_solver_refuses_a_rule_by_name(method):
    with pytest.raises(cfl.InputError, match=f"{method} cannot keep the rule max_strings"):
        cfl.solve(char_problem("abab", max_strings=2), method)


def test_a_limit_before_any_cover_says_so():
    problem = cfl.Problem(cfl.generators.random_text(300, "ab"), max_strings=3, forbid=["a"])
    with pytest.raises(cfl.InputError, match="time limit came before any cover") as error:
        cfl.solve(problem, time_limit=0)
    assert not isinstance(error.value, cfl.InfeasibleError)


def test_many_copies_cost_what_their_weight_does():
    words = "one two three four five six seven eight nine ten"
    copied = cfl.Corpus.from_tokens([words.split()] * 400_000)
    result = cfl.solve(cfl.Problem(copied))
    assert (result.objective, result.status) == (800_010, "optimal")
    for weight in (400_000, 10**9 + 7, 10**14):
        assert (
            proved(cfl.Problem(cfl.Corpus.from_texts([words], weights=[weight]))) == 2 * weight + 10
        )


def test_seeded_copies_and_weights_far_apart():
    for seed in range(30):
        rng = random.Random(seed)
        texts = ["".join(rng.choices("ab", k=4)) for _ in range(3)]
        weights = [rng.choice([1, 3, 10**4, 10**9]) for _ in texts]
        corpus = cfl.Corpus.from_texts([*texts, texts[0]], "char", weights=[*weights, 7])
        problem = cfl.Problem(corpus, 4, Fraction(1, 3), overlap=seed % 2 == 0)
        assert proved(problem) == cfl.solve(problem, "brute").objective


def test_k_near_the_length_is_no_worse_than_a_small_k():
    corpus = cfl.Corpus.from_texts([" ".join(cfl.generators.zipf(200, 40).documents[0])], "char")
    small = cfl.solve(cfl.Problem(corpus, k=20), "anytime")
    large = cfl.solve(cfl.Problem(corpus, k=corpus.token_count), "anytime")
    assert 0.9 * small.lower_bound < large.lower_bound and large.objective < 1.01 * small.objective


@pytest.mark.parametrize("method", ["exact", "anytime", "greedy"])
def test_costs_far_apart_blur_nothing(method):
    problem = char_problem("a" * 20, k=17, string_cost=lambda s: 10**12 if len(s) == 1 else 10**18)
    assert cfl.solve(problem, method).objective == 10**12 + 20


def test_precision_means_within_one_part_in_ten_million():
    for seed in range(40):
        sizes = random.Random(seed).choices([1, 7, 10**6, 10**12 + 1, 10**18, 10**30], k=5)
        problem = random_problem(seed, k=4).replace(string_cost=lambda s, by=sizes: by[len(s)])
        result, best = cfl.solve(problem, prove=True), cfl.solve(problem, "brute").objective
        assert best * (1 - Fraction(1, 10**7)) <= result.lower_bound <= best
        assert result.stop_reason in ("proved", "precision") and cfl.check(
            result, require_proof=True
        )
        assert result.stop_reason == "proved" or best > 10**11


def test_what_is_saved_can_be_read_and_the_rest_is_refused(tmp_path):
    def harmonic(length):
        return char_problem("a" * length, k=1, pointer_cost=lambda s, d, at: Fraction(1, at + 1))

    cfl.solve(harmonic(5000)).save(tmp_path / "result.json")
    assert cfl.check(tmp_path / "result.json")
    with pytest.raises(cfl.InputError, match="common denominator"):
        harmonic(11_000)


@pytest.mark.parametrize(("text", "k", "cost"), [("a" * 100, 100, 20), ("abc" * 80, 60, 31)])
def test_runs_are_proved(text, k, cost):
    assert proved(char_problem(text, k=k)) == cost


def test_heavy_documents_give_a_good_first_cover_under_a_budget(monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.exact.heuristics.HEAVY_POINTERS", 25)
    words = {"abab": 1000, "cdcd": 900, "abcdbca": 1, "dcbadcb": 2}
    corpus = cfl.Corpus.from_texts(list(words), "char", weights=list(words.values()))
    rules = {"overlap": False, "free_tokens": True, "max_strings": 2}
    problem = cfl.Problem(corpus, 4, costs="pointers", **rules)
    before_any_bound = [p for p in cfl.solve(problem).trace if not p.lower_bound]
    assert before_any_bound[-1].objective == 1000 + 900 + 7 + 2 * 7


def test_a_first_cover_from_heavy_documents_keeps_every_rule(monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.exact.heuristics.HEAVY_POINTERS", 8)
    tried = 0
    for problem in feasible_problems(300, tokens=10):
        if problem.corpus.is_weighted and problem.rules.max_strings is not None:
            result, tried = cfl.solve(problem, prove=True), tried + 1
            assert cfl.check(result, problem, require_proof=True).proved_optimal
            assert result.objective == cfl.solve(problem, "brute").objective
    assert tried > 10

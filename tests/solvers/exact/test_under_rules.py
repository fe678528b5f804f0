"""`exact` under rules and weights, and at the corners of the limits."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from helpers import (
    COST_MODELS,
    char_problem,
    escape_problems,
    feasible_problems,
    random_problem,
    random_rules,
    settings,
)

import cfl_opt as cfl
from cfl_opt.kernels.branching import score_strings
from cfl_opt.kernels.model import OUT, UNDECIDED
from cfl_opt.solvers.arrangement import Arrangement
from cfl_opt.solvers.exact.easier import sample_of, sample_sizes
from cfl_opt.solvers.exact.incumbent import rounded
from cfl_opt.solvers.exact.relaxation import Effort, open_lp
from cfl_opt.solvers.exact.simplex import Simplex
from cfl_opt.solvers.presolve import presolve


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
        expected = optimum(
            problem, lambda problem: cfl.solve(problem, oracle, prove=False).objective
        )
        assert optimum(problem, proved) == expected


@pytest.mark.parametrize("few_strings", [0, 8], ids=["always cut", "seldom cut"])
def test_agrees_with_brute_force_where_tokens_may_be_written_out(few_strings):
    for problem in escape_problems(100, tokens=13):
        assert (
            proved(problem, settings=settings(few_fractional=few_strings))
            == cfl.solve(problem, "brute", prove=False).objective
        )


def test_a_vocabulary_of_three_beats_bpe():
    rules = {"overlap": False, "free_tokens": True, "max_strings": 3, "costs": "pointers"}
    problem = char_problem("abc", "abd", "abe", "bc", "bd", "be", **rules)
    assert (proved(problem), cfl.solve(problem, "bpe").objective) == (9, 10)


@pytest.mark.parametrize("lam", [1e-7, 0.1 + 0.2, 1e6, 1e40])
def test_awkward_lams_are_right_under_rules(lam):
    for problem in feasible_problems(12, costs=("length", "bits", "pointers")):
        problem = problem.with_lam(lam)
        assert proved(problem) == cfl.solve(problem, "brute", prove=False).objective


@pytest.mark.parametrize("method", ["anytime", "exact", "greedy", "bpe", "rounding"])
@pytest.mark.parametrize("limit", [0, None])
def test_every_answer_keeps_the_rules_and_its_bound_is_true(method, limit):
    answers = 0
    for problem in (*feasible_problems(25), *escape_problems(8)):
        try:
            result = cfl.solve(problem, method, time_limit=limit)
        except cfl.InputError as error:
            assert method == "bpe" and "cannot keep the rule" in str(error)
            continue
        assert (result.lower_bound or 0) <= cfl.solve(problem, "brute", prove=False).objective
        assert cfl.check(result.to_json(), problem).ok
        answers += 1
    assert answers == 33 or (method == "bpe" and answers > 8)


@pytest.mark.parametrize("method", ["reweighted", "homotopy"])
def test_a_published_solver_refuses_a_rule_by_name(method):
    with pytest.raises(cfl.InputError, match=f"{method} cannot keep the rule max_strings"):
        cfl.solve(char_problem("abab", max_strings=2), method)


def test_a_limit_before_any_cover_says_so(monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.run.GRACE", 0)
    problem = char_problem("abcdedeabcabcde", k=3, max_strings=2)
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
        assert proved(problem) == cfl.solve(problem, "brute", prove=False).objective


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
        result, best = (
            cfl.solve(problem, prove=True),
            cfl.solve(problem, "brute", prove=False).objective,
        )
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


@pytest.mark.parametrize(
    ("texts", "weights", "options"),
    [
        (["bb", "aaaaabbababab", "bbbaababbbb"], [1, 1, 1000], ("1/4", "pointers", 3)),
        (["aabababbaabbb", "aabaababaabba"], [1, 10**12], ("1e-12", "length", 4)),
        (["acccaaabbbb", "cccbccc", "acaabaabb"], [10**6, 2, 1], ("1e-6", "pointers", 4)),
    ],
)
@pytest.mark.parametrize("without", [(), ("simplex",)])
def test_bad_scaling_does_not_end_a_proof(texts, weights, options, without):
    corpus, (lam, costs, budget) = cfl.Corpus.from_texts(texts, "char", weights=weights), options
    problem = cfl.Problem(corpus, 5, lam, costs=costs, max_strings=budget)
    result = cfl.solve(problem, settings=settings(*without))
    assert (
        result.lower_bound == result.objective == cfl.solve(problem, "ilp", prove=False).objective
    )


def test_a_sample_takes_heavy_documents_and_weighs_as_much_as_the_text():
    light = cfl.generators.random_text(40_000, "abcd", documents=2000).documents
    corpus = cfl.Corpus.from_tokens([*light, list("heavy")], weights=[1] * 2000 + [500])
    problem = cfl.Problem(corpus, max_strings=12)
    part = sample_of(problem, Arrangement.of(problem, True), 3000)[0].corpus
    assert part.token_count == pytest.approx(3000, rel=0.15)
    assert part.weights[part.documents.index(tuple("heavy"))] == 500
    assert part.weights @ part.lengths == pytest.approx(corpus.weights @ corpus.lengths, rel=0.1)


@pytest.mark.parametrize("weights", [None, [1000, 900, 1, 2]])
def test_a_budget_is_filled_before_any_price_is_known(weights):
    corpus = cfl.Corpus.from_texts(["abab" * 3, "cdcd" * 3, "ac", "db"], "char", weights=weights)
    rules = {"overlap": False, "free_tokens": True, "max_strings": 2}
    result = cfl.solve(cfl.Problem(corpus, 4, costs="pointers", **rules), time_limit=0)
    assert {tuple("abab"), tuple("cdcd")} <= set(result.dictionary)


@pytest.mark.parametrize("weight", [1, 1000])
def test_rare_words_give_their_places_to_phrases_before_any_price_is_known(weight):
    documents = [f"we met guest{number} at noon".split() for number in range(40)]
    corpus = cfl.Corpus.from_tokens(documents, weights=[weight] * 40)
    problem = cfl.Problem(corpus, 5, costs="pointers", max_strings=len(corpus.vocabulary))
    assert cfl.solve(problem, time_limit=0).objective == 40 * weight


def test_a_budget_that_does_not_bind_changes_no_rounding():
    corpus = cfl.generators.zipf(300, 100, seed=2)
    costs = []
    for budget in (None, corpus.token_count - 1):
        presolved = presolve(cfl.Problem(corpus, max_strings=budget))
        point = open_lp(presolved)[1].point
        point.z[1:], point.dual[-1] = 0, 0
        costs.append(rounded(presolved, point).cost)
    assert costs[0] == costs[1]


def test_a_sample_leaves_out_tokens_that_do_not_occur():
    corpus = cfl.generators.random_text(4000, "abcd", documents=200)
    corpus = replace(corpus, vocabulary=(*corpus.vocabulary, "x", "y"))
    problem = cfl.Problem(corpus, max_strings=12)
    part = sample_of(problem, Arrangement.of(problem, True), 300)[0].corpus
    assert sorted(d for d in part.documents if len(d) == 1) == [("a",), ("b",), ("c",), ("d",)]


def test_a_dictionary_from_a_sample_keeps_every_rule():
    sampled, small = 0, settings(least_sample_tokens=1, sample_tokens_per_place=1)
    for problem in (*feasible_problems(300, tokens=14), *escape_problems(60)):
        if sample_sizes(problem, Arrangement.of(problem, merge=True), small):
            sampled += 1
            assert (
                proved(problem, settings=small)
                == cfl.solve(problem, "brute", prove=False).objective
            )
    assert sampled > 20


def test_a_budgets_price_does_not_run_away_from_a_point_that_ignores_the_budget():
    words = cfl.generators.zipf(20_000, 3000, seed=1).vocabulary
    corpus = cfl.Corpus.from_texts(words, "char", weights=range(1, len(words) + 1))
    rules = {"overlap": False, "free_tokens": True, "max_strings": len(words) // 2}
    presolved = presolve(cfl.Problem(corpus, 8, costs="pointers", **rules))
    lp, node = open_lp(presolved)
    lp.advance(node, Effort(30, 600))
    point, settled = node.point, node.point.dual[-1]
    point.z[:], point.dual[-1] = 1, 0
    lp.advance(node, Effort(15, 15))
    assert 0 < point.dual[-1] < settled


def test_prices_stay_finite_where_a_node_has_no_cover():
    texts, weights = ["cbcacbcc", "cbc", "bbcbbaabacaba"], [10**12, 2, 10**12]
    corpus = cfl.Corpus.from_texts(texts, "char", weights=weights)
    problem = cfl.Problem(corpus, 5, lam=3, overlap=False, max_strings=4)
    lp, node = open_lp(presolve(problem))
    point = node.point
    point.status[1:] = OUT
    point.status[1] = UNDECIDED
    for _ in range(100):
        lp.advance(node, Effort(100, 100))
    assert np.isfinite(point.dual).all()
    assert proved(problem) == 51 * 10**12 + 12


def test_a_free_string_is_branched_on_even_if_the_iteration_gives_no_numbers():
    lp, node = open_lp(presolve(char_problem("babbabaaabbab", k=3)))
    point = node.point
    point.status[1:4], point.z[:] = OUT, np.nan
    scores, record = np.zeros((3, len(point.z))), np.full((len(point.z), 3), np.nan)
    score_strings(lp.model, point, record, np.nan, scores)
    assert np.array_equal(scores[0] > 0, point.status == UNDECIDED)


def test_a_few_weights_of_two_do_not_make_a_sample_small():
    documents = cfl.generators.random_text(200_000, "abcd", documents=100).documents

    def sizes(weights):
        corpus = cfl.Corpus.from_tokens(documents, weights=weights)
        problem = cfl.Problem(corpus, 2, max_strings=12)
        return sample_sizes(
            problem, Arrangement.of(problem, merge=True), settings(least_sample_tokens=1)
        )

    assert sizes([2] + [1] * 99)[0] > 0.95 * sizes(None)[0] > 3 * sizes([50] * 100)[0]


def test_the_extreme_prices_of_the_simplex_do_not_mislead_the_children(monkeypatch):
    def with_extreme_prices(simplex, *arguments, solve=Simplex.solve):
        point = solve(simplex, *arguments)
        point.dual[:90] = np.resize([800, -800], 90)
        return point

    monkeypatch.setattr(Simplex, "solve", with_extreme_prices)
    problem = cfl.Problem(cfl.generators.random_text(90, "acgt"), overlap=False)
    result = cfl.solve(problem, time_limit=30, settings=settings(resolution=10**6))
    assert result.status == "optimal" and result.objective == cfl.solve(problem).objective

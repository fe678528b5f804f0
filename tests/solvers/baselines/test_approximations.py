"""The published solvers and the baselines, as `solve` gives them."""

import json
from itertools import pairwise

import pytest
from helpers import COST_MODELS, char_problem, random_problem

import cfl_opt as cfl

METHODS = ("reweighted", "homotopy", "rounding", "greedy", "bpe")
every_method = pytest.mark.parametrize("method", METHODS)


@every_method
@pytest.mark.parametrize("costs", COST_MODELS)
def test_covers_are_real_and_traces_are_true(method, costs):
    optimal = 0
    for seed in range(10):
        problem = random_problem(seed, costs)
        result, optimum = cfl.solve(problem, method), cfl.solve(problem, "brute").objective
        assert result.decode() == problem.corpus.documents
        assert optimum <= result.objective
        if method in ("greedy", "bpe"):
            assert result.lower_bound is None
        else:
            assert optimum / 2 <= result.lower_bound <= optimum
        assert cfl.check(result.to_json(), problem)
        assert min(point.objective for point in result.trace) == float(result.objective)
        assert all(a.seconds <= b.seconds for a, b in pairwise(result.trace))
        optimal += result.objective == optimum
    assert optimal >= 5


@every_method
@pytest.mark.parametrize("lam", [0, 1e-7, 0.1 + 0.2, 1e6])
def test_extreme_lams(method, lam):
    problem = char_problem("the cat and the hat", k=4, lam=lam)
    result = cfl.solve(problem, method, time_limit=None)
    assert result.objective <= 1.5 * cfl.solve(problem).objective


@every_method
@pytest.mark.parametrize("texts", [["a"], ["", "ab", ""], ["abc"], ["a" * 40], []])
def test_degenerate_corpora(method, texts):
    assert cfl.solve(char_problem(*texts), method).decode() == tuple(map(tuple, texts))


@pytest.mark.parametrize("method", sorted({*METHODS} - {"rounding"}))  # the LP's optima tie
def test_the_order_of_documents_changes_nothing(method):
    documents = cfl.generators.planted_phrases(150, 20, documents=3).documents
    one, other = (cfl.Problem(cfl.Corpus.from_tokens(d)) for d in (documents, documents[::-1]))
    assert cfl.solve(one, method).objective == cfl.solve(other, method).objective


@every_method
def test_a_time_limit_leaves_a_cover(method):
    problem = cfl.Problem(cfl.generators.zipf(500))
    result = cfl.solve(problem, method, time_limit=0)
    assert result.stop_reason == "time_limit"
    assert result.decode() == problem.corpus.documents


@pytest.mark.parametrize("method", ["reweighted", "homotopy"])
@pytest.mark.parametrize(
    ("name", "optimum"),
    [("alice-w300", 353), ("alice-w1000", 1139), ("imdb-d8", 1177), ("asyoulik-w2000", 2262)],
)
def test_published_solvers_end_within_five_percent_on_words(shared, method, name, optimum):
    lines = (shared / "instances" / f"{name}.jsonl").read_text().splitlines()
    corpus = cfl.Corpus.from_tokens(json.loads(line)["tokens"] for line in lines)
    assert optimum <= cfl.solve(cfl.Problem(corpus), method).objective <= 1.05 * optimum


@pytest.mark.parametrize("method", ["reweighted", "homotopy"])
def test_published_solvers_on_the_bundled_sample(method):
    table = cfl.validate_suite(method, lams=[1]).set_index("instance")
    assert table.loc["ferry-w505", "excess_high"] <= 0.05


@pytest.mark.parametrize("method", ["rounding", "reweighted", "homotopy"])
@pytest.mark.parametrize("costs", ["length", "bits"])
def test_the_bound_is_near_that_of_the_lp(method, costs):
    problem = cfl.Problem(cfl.generators.planted_phrases(300, documents=3), costs=costs)
    bound = cfl.solve(problem, method).lower_bound
    assert 0.9 * cfl.relax(problem).objective <= bound < cfl.relax(problem).objective + 1


def test_greedy_takes_the_string_that_saves_most_first():
    problem = char_problem("abcd-abcd+abcd", k=4)
    assert cfl.solve(problem, "greedy").dictionary == (("+",), ("-",), tuple("abcd"))

"""The quick cover that `relax`, `ilp` and a path have before anything slow."""

import random
import re
from contextlib import suppress
from fractions import Fraction

import pytest
from helpers import char_problem, random_problem, random_rules
from lp_oracle import lp_by_scipy

import cfl_opt as cfl
from cfl_opt.core.cover import first_cover


@pytest.mark.parametrize("costs", ["length", "custom"])
def test_without_a_budget_there_is_one_whenever_any_cover_exists(costs):
    outcomes = []
    for seed in range(60):
        problem = random_rules(random_problem(seed, costs), seed).replace(max_strings=None)
        cover = None
        with suppress(cfl.InfeasibleError):
            cover = first_cover(problem)
        outcomes.append(cover is None)
        assert (cover is None) == (lp_by_scipy(problem) is None)
    assert 0 < sum(outcomes) < 30


def test_it_shares_strings_to_stay_within_a_budget():
    problem = char_problem("axb", "cxb", "dxb", "a", "c", "d", k=2, forbid=["x"], max_strings=4)
    assert ("x", "b") in first_cover(problem).dictionary


def test_a_novel_without_its_commonest_word_needs_no_search(shared):
    text = (shared / "data" / "pride.txt").read_text(encoding="utf-8-sig")
    corpus = cfl.Corpus.from_texts(re.split(r"\n\n+", text))
    problem = cfl.Problem(corpus, max_strings=len(corpus.vocabulary) + 500, forbid=["the"])
    assert cfl.relax(problem, time_limit=0).dictionary_size <= problem.max_strings


def test_distinct_weights_and_costs_are_never_multiplied_out(monkeypatch):
    rng, documents = random.Random(0), 100
    texts = ["".join(rng.choices("abcdefgh", k=6)) for _ in range(documents)]
    corpus = cfl.Corpus.from_texts(texts, unit="char", weights=range(1, documents + 1))
    problem = cfl.Problem(corpus, pointer_cost=lambda *_: rng.randint(1, 10**6))
    products, multiply = [], Fraction.__mul__
    monkeypatch.setattr(Fraction, "__mul__", lambda x, y: products.append(x) or multiply(x, y))
    assert cfl.solve(problem, "ilp", time_limit=0).stop_reason == "time_limit"
    assert 0 < len(products) < 2 * corpus.token_count

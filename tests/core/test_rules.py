"""Rules and weights, against the plainest oracle: every set of pointers."""

from collections import Counter
from fractions import Fraction
from itertools import compress, product

import numpy as np
import pytest
from helpers import COST_MODELS, all_pointers, char_problem, random_problem, random_rules

import cfl_opt as cfl
from cfl_opt.core.cover import feasible_cover
from cfl_opt.core.spans import Spans
from cfl_opt.formats.instance import instance_from_json, instance_to_json


def cost_by_definition(problem, pointers):
    """None if these (position, string) pairs break a rule."""
    corpus = problem.corpus
    depth = [sum(at <= j < at + len(s) for at, s in pointers) for j in range(corpus.token_count)]
    strings = {string for _, string in pointers} | set(problem.require)
    paid = {s for s in strings if len(s) > 1 or not problem.free_tokens}
    weights = np.repeat(corpus.weights, corpus.lengths).tolist()
    counts = Counter(s for at, s in all_pointers(problem) for _ in range(weights[at]))
    if (
        0 in depth
        or any(len(s) > 1 and counts[s] < problem.min_count for s in strings - {*problem.require})
        or (not problem.overlap and max(depth) > 1)
        or strings & set(problem.forbid)
        or (problem.allow is not None and paid - {*problem.allow, *problem.require})
        or (problem.max_strings is not None and len(paid) > problem.max_strings)
    ):
        return None
    pointer_cost = sum(weights[at] * problem.costs.pointer_cost(at, len(s)) for at, s in pointers)
    return sum(map(problem.costs.string_cost, paid)) + problem.lam * pointer_cost


@pytest.mark.parametrize("costs", [*COST_MODELS, "pointers"])
def test_feasibility_costs_and_brute_follow_the_definition(costs):
    infeasible = 0
    for seed in range(40):
        problem = random_rules(random_problem(seed, costs, tokens=5, k=2), seed)
        pointers, found = list(all_pointers(problem)), []
        for mask in product((0, 1), repeat=len(pointers)):
            chosen = list(compress(pointers, mask))
            pairs = np.array([(at, len(s)) for at, s in chosen], dtype=int).reshape(-1, 2)
            try:
                cost = feasible_cover(problem, Spans(*pairs.T)).cost(problem)
                found.append(cost)
            except cfl.InputError:
                cost = None
            assert cost == cost_by_definition(problem, chosen)
        assert all(cost % problem.grid == 0 for cost in found)
        if found:
            result = cfl.solve(problem, "brute", prove=False)
            assert result.objective == result.lower_bound == min(found)
            assert cfl.encode(problem, result.dictionary).objective == min(found)
        else:
            infeasible += 1
            with pytest.raises(cfl.InfeasibleError):
                cfl.solve(problem, "brute")
    assert 0 < infeasible < 30


@pytest.mark.parametrize("costs", ["length", "constant", "bits", "pointers"])
def test_a_weight_is_so_many_copies(costs):
    weighted = cfl.Corpus.from_texts(["abab", "ba"], unit="char", weights=[5, 2])
    copied = cfl.Corpus.from_texts(["abab"] * 5 + ["ba"] * 2, unit="char")
    for lam in (Fraction(1, 7), 1):
        problems = (cfl.Problem(corpus, 3, lam, costs=costs) for corpus in (weighted, copied))
        assert len({cfl.solve(problem, "brute").objective for problem in problems}) == 1


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"require": ["ab"], "forbid": ["ab"]}, "'ab' is also forbidden"),
        ({"require": ["cb"]}, "'cb' does not occur"),
        ({"require": ["abab"]}, "longer than k = 3"),
        ({"require": ["a", "b"], "max_strings": 1}, "too small: 2 strings required"),
        ({"max_strings": 1}, "budget of 1 string is too small"),
        ({"allow": ["ab"]}, "no allowed string covers 'c', token 4 of document 0"),
        ({"allow": ["aba", "abc"], "overlap": False}, "without overlaps, .* 'b', token 3"),
        ({"allow": [], "free_tokens": True, "forbid": ["b"]}, "covers 'b', token 1"),
    ],
)
@pytest.mark.parametrize("method", ["brute", "ilp", "exact", "anytime"])
def test_rules_with_no_cover_name_the_cause(rules, message, method):
    with pytest.raises(cfl.InfeasibleError, match=message):
        cfl.solve(char_problem("ababc", k=3, **rules), method)


@pytest.mark.parametrize(
    "rules",
    [{"require": "ab"}, {"forbid": [""]}, {"max_strings": -1}, {"overlap": "no"}, {"allow": [1.5]}],
)
def test_malformed_rules_are_refused(rules):
    with pytest.raises(cfl.InputError):
        char_problem("ab", **rules)


@pytest.mark.parametrize("weights", [[0], [1.5], [1, 1], ["2"], [True], [10**15], 3])
def test_malformed_weights_are_refused(weights):
    with pytest.raises(cfl.InputError, match="weight"):
        cfl.Corpus.from_texts(["a b"], weights=weights)


def test_replace_and_files_keep_everything():
    for seed in range(40):
        problem = random_rules(random_problem(seed, COST_MODELS[seed % 4]), seed)
        assert problem.replace(lam=77).replace(lam=problem.lam) == problem
        saved = instance_to_json(problem)
        assert instance_from_json(saved) == problem
        has_rules = bool(problem.rules.names or problem.corpus.is_weighted)
        assert saved["version"] == (4 if problem.min_count > 1 else 1 + has_rules)
        if has_rules:
            with pytest.raises(cfl.InputError, match="version"):
                instance_from_json(saved | {"version": 1})


def test_replace_works_named_costs_out_again_and_cuts_a_table_down():
    assert char_problem("abcabcab", costs="bits").replace(k=2) == char_problem(
        "abcabcab", k=2, costs="bits"
    )
    table = char_problem("abab", k=3, string_cost=len)
    assert table.replace(k=2) == char_problem("abab", k=2, string_cost=len)
    with pytest.raises(cfl.InputError, match="table"):
        table.replace(k=4)


def test_costs_that_come_from_another_problem_are_worked_out_anew_or_refused():
    bits = char_problem("abcdefgh" * 2, k=4, costs="bits").costs
    assert cfl.solve(char_problem("abab", k=4, costs=bits)).objective == 10
    table = char_problem("abab", k=3, pointer_cost=lambda string, document, start: start)
    assert char_problem("abab", k=3, costs=table.costs) == table
    assert char_problem("abab", k=2, costs=table.costs) == table.replace(k=2)
    for text, k in [("baba", 3), ("ab", 3), ("ababab", 3), ("abab", 4)]:
        with pytest.raises(cfl.InputError, match="table of costs is for one corpus"):
            char_problem(text, k=k, costs=table.costs)

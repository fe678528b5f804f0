"""Escapes and `Costs`, against the definitions."""

import pickle
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from helpers import all_pointers, char_problem, escape_problems

import cfl_opt as cfl
from cfl_opt.core.costs import Costs
from cfl_opt.core.cover import feasible_cover, first_cover
from cfl_opt.core.spans import Spans
from cfl_opt.formats.instance import instance_from_json, instance_to_json
from cfl_opt.formats.result import result_from_json


def spans(*pairs):
    return Spans(*np.array(pairs).T)


def optimum_by_subsets(problem):
    """Every set of real pointers; what it leaves uncovered is written out."""
    corpus, rules, costs = problem.corpus, problem.rules, problem.costs
    weight = np.repeat(corpus.weights, corpus.lengths).tolist()
    pointers = [(j, s) for j, s in all_pointers(problem) if rules.permits(s)]
    found = []
    for size in range(corpus.token_count + 1):
        for chosen in combinations(pointers, size):
            covered = [j + i for j, string in chosen for i in range(len(string))]
            strings = {s for _, s in chosen} | rules.require
            paid = [s for s in strings if len(s) > 1 or not problem.free_tokens]
            if not problem.overlap and len(set(covered)) < len(covered):
                continue
            if problem.max_strings is not None and len(paid) > problem.max_strings:
                continue
            left = sum(w for j, w in enumerate(weight) if j not in covered)
            pointing = sum(weight[j] * costs.pointer_cost(j, len(s)) for j, s in chosen)
            storing = sum(map(costs.string_cost, paid))
            found.append(storing + problem.lam * (pointing + left * problem.escape))
    return min(found)


def test_brute_finds_the_optimum_of_the_definition():
    with_escapes = 0
    for problem in escape_problems(60, tokens=4):
        result = cfl.solve(problem, "brute")
        assert result.objective == result.lower_bound == optimum_by_subsets(problem)
        assert result.objective % problem.grid == 0
        assert result.pointer_cost >= problem.effective_costs.least_pointer_cost
        assert result.decode() == problem.corpus.documents
        with_escapes += bool(result.escape_count and result.pointer_count)
    assert with_escapes >= 5


def test_a_result_keeps_its_escapes_apart():
    problem = char_problem("abab", "xaby", overlap=False, max_strings=1, escape=2)
    result = cfl.solve(problem, "brute")
    assert result.dictionary == (("a", "b"),)
    assert result.pointers == (((0, 0), (2, 0)), ((1, 0),))
    assert result.escapes == ((), ((0, "x"), (3, "y")))
    assert (result.dictionary_cost, result.pointer_cost, result.escape_count) == (2, 7, 2)
    assert [part.tolist() for part in result.cover.spans] == [[0, 2, 4, 5, 7], [2, 2, 0, 2, 0]]


def test_no_rule_on_strings_applies_to_an_escape():
    problem = char_problem("ab", max_strings=0, forbid=["a"], allow=[], escape="1/2")
    assert first_cover(problem).cost(problem) == 1


@pytest.mark.parametrize(
    ("changes", "pairs", "message"),
    [
        ({}, [(0, 2), (2, 0)], "has no escapes, but 'c'"),
        ({"escape": 1}, [(0, 0), (2, 0)], "nothing covers 'b'"),
        ({"escape": 1}, [(0, 3), (3, 0)], "outside the corpus"),
        ({"escape": 1, "overlap": False}, [(0, 3), (1, 0)], "two pointers lie on 'b'"),
        ({"escape": 1, "overlap": False}, [(0, 0), (0, 3)], "two pointers lie on 'a'"),
        ({"escape": 1, "overlap": False}, [(0, 2), (2, 0), (2, 0)], "two pointers lie on 'c'"),
    ],
)
def test_a_wrong_escape_is_refused(changes, pairs, message):
    with pytest.raises(cfl.InputError, match=message):
        feasible_cover(char_problem("abc", **changes), spans(*pairs))


@pytest.mark.parametrize("escape", [True, False, -1, "two", float("inf")])
def test_an_escape_is_a_cost(escape):
    with pytest.raises(cfl.InputError, match="escape"):
        char_problem("abc", escape=escape)


def test_costs_are_exact_and_survive_a_change_of_corpus():
    costs = Costs(0.1, "1/3", 2)
    problem = char_problem("abab", costs=costs)
    assert problem.costs.string_cost(("a", "b")) == Fraction(23, 30)
    assert problem.replace(k=2, corpus=char_problem("x").corpus).costs == costs
    assert char_problem("a", costs=" Token = 1/3, per_pointer=2,string=.1").costs == costs
    assert pickle.loads(pickle.dumps(problem)) == problem
    assert repr(costs) == "Costs(per_string='1/10', per_token='1/3', per_pointer=2)"


@pytest.mark.parametrize("text", ["", "token", "token=1,token=2", "word=1", "token=-1", "0,1,1"])
def test_wrong_costs_are_refused(text):
    with pytest.raises(cfl.InputError, match="cost"):
        char_problem("a", costs=text)


def test_files_hold_escapes_and_costs():
    for problem in escape_problems(25, tokens=8):
        assert instance_from_json(instance_to_json(problem)) == problem
        result = cfl.solve(problem, "brute")
        loaded = result_from_json(result.to_json())
        assert (loaded.problem, loaded.objective) == (problem, result.objective)
        assert (loaded.pointers, loaded.escapes) == (result.pointers, result.escapes)


@pytest.mark.parametrize(
    ("changes", "version"),
    [({}, 1), ({"overlap": False}, 2), ({"escape": 0}, 3), ({"costs": Costs()}, 3)],
)
def test_only_a_file_that_uses_them_is_version_3(changes, version):
    saved = cfl.solve(char_problem("abab", **changes), "brute").to_json()
    assert saved["version"] == version
    is_mentioned = "escapes" in saved or "escape" in saved.get("rules", {})
    assert is_mentioned == ("escape" in changes)

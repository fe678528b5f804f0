"""`optima` against every set of pointers, and warm starts."""

import json
import sys
from itertools import chain, compress, product
from pathlib import Path

import numpy as np
import pytest
from cli.running import MANAMANA, as_json, run
from helpers import all_pointers, char_problem, escape_problems, feasible_problems

import cfl_opt as cfl
from cfl_opt.core.cover import feasible_cover
from cfl_opt.core.spans import Spans


def by_enumeration(problem):
    pointers, found = [(at, len(string)) for at, string in all_pointers(problem)], {}
    pointers += [(at, 0) for at in range(problem.corpus.token_count) if problem.escape is not None]
    for mask in product((0, 1), repeat=len(pointers)):
        chosen = list(compress(pointers, mask))
        covered = {j for at, length in chosen for j in range(at, at + max(length, 1))}
        if len(covered) < problem.corpus.token_count:
            continue
        pairs = np.array(chosen, dtype=int).reshape(-1, 2)
        try:
            cover = feasible_cover(problem, Spans(*pairs.T))
        except cfl.InputError:
            continue
        found.setdefault(cover.cost(problem), set()).add(cover.dictionary)
    return found[min(found)]


def test_the_list_is_that_of_every_optimal_cover():
    several = 0
    for problem in chain(feasible_problems(200, tokens=5), escape_problems(30, tokens=3)):
        if len(list(all_pointers(problem))) <= 9:
            found, expected = cfl.optima(problem, limit=10_000), by_enumeration(problem)
            assert found.complete and sorted(found.dictionaries) == sorted(expected), problem
            several += len(expected) > 1
    assert several > 10


@pytest.mark.parametrize("lam", [0.1 + 0.2, 1 - 1e-16, 1 + 2**-52, 1 / 3, 1e-30, 1e30, "2/3"])
def test_any_lam_has_its_complete_list(lam):
    for problem in (char_problem("abb", k=1), *feasible_problems(12, tokens=4)):
        found, expected = cfl.optima(problem.with_lam(lam)), by_enumeration(problem.with_lam(lam))
        assert found.complete and sorted(found.dictionaries) == sorted(expected), problem


def test_each_is_optimal_and_forbidding_a_string_leaves_the_others():
    problem = cfl.Problem(cfl.generators.random_text(40, "abc"), k=4, overlap=False)
    found = cfl.optima(problem)
    assert found.complete and len(found.dictionaries) > 1
    assert {cfl.encode(problem, each).objective for each in found.dictionaries} == {found.objective}
    string = min(set(found.dictionaries[0]) ^ set(found.dictionaries[1]))
    without = cfl.optima(problem.replace(forbid=[string])).dictionaries
    assert without == tuple(each for each in found.dictionaries if string not in each)


@pytest.mark.parametrize(("limit", "count", "reason"), [(1, 1, "limit"), (2, 2, "proved")])
def test_the_limit_says_whether_there_are_more(limit, count, reason):
    found = cfl.optima(char_problem("thatthat", lam=0), limit)
    assert (len(found.dictionaries), found.stop_reason, found.complete) == (
        count,
        reason,
        limit > 1,
    )


def test_without_a_proved_optimum_nothing_is_listed():
    found = cfl.optima(cfl.Problem(cfl.generators.random_text(3000, "acgt")), time_limit=0)
    assert (found.dictionaries, found.complete, found.stop_reason) == ((), False, "time_limit")


@pytest.mark.parametrize("reason", ["interrupted", "time_limit"])
def test_a_stop_keeps_the_dictionaries_listed_so_far(reason, monkeypatch):
    problem, module = char_problem("thatthat", lam=0), sys.modules[cfl.optima.__module__]
    every, listing = cfl.optima(problem).dictionaries, module.optimal_dictionaries

    def stopped_at_the_end(presolved, optimum):
        yield from listing(presolved, optimum)
        if reason == "interrupted":
            raise KeyboardInterrupt
        monkeypatch.setattr(module.Clock, "left", 0)
        presolved.team.checkpoint()

    monkeypatch.setattr(module, "optimal_dictionaries", stopped_at_the_end)
    found = cfl.optima(problem)
    assert (found.dictionaries, found.complete, found.stop_reason) == (every, False, reason)


def test_the_command():
    printed = as_json("optima", *MANAMANA, "--lam", "4")
    saved = json.loads((Path(__file__).parents[1] / "fixtures" / "optima-v1.json").read_text())
    assert saved.items() <= printed.items()
    assert (printed["complete"], printed["objective"]) == (True, 12)
    assert printed["dictionaries"] == [[list("mana")], [list("manamana")]]
    assert "2 (there is no other)" in run("optima", *MANAMANA, "--lam", "4").stdout


@pytest.mark.parametrize("rules", [{}, {"max_strings": 9, "overlap": False}])
def test_a_dictionary_is_a_warm_start(rules, tmp_path):
    problem = cfl.Problem(cfl.generators.random_text(90, "acgt"), **rules)
    best = cfl.solve(problem)
    words = ["".join(string) for string in best.dictionary]
    assert cfl.solve(problem, time_limit=0).objective > best.objective
    assert (
        cfl.solve(problem, time_limit=0, warm_start=[*words, "x", "a" * 9]).objective
        == best.objective
    )
    (tmp_path / "words.txt").write_text("\n".join(words))
    cfl.export(problem, tmp_path / "instance.json")
    arguments = str(tmp_path / "instance.json"), "--warm-start", str(tmp_path / "words.txt")
    assert as_json("solve", *arguments, "--time-limit", "0")["objective"] == best.objective

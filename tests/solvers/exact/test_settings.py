"""Each part that can be switched off does something when it is on."""

from dataclasses import fields

import pytest
from helpers import char_problem, settings

import cfl_opt as cfl
from cfl_opt.generators import random_text, zipf
from cfl_opt.solvers.settings import Parts

DNA = cfl.Problem(random_text(90, "acgt"))
REPEATS = char_problem("the quick brown fox jumps over it " * 12, k=32, lam=4)
BUDGET = cfl.Problem(random_text(120, "abc"), 3, costs="pointers", max_strings=6)
WORDS = zipf(400, 100)
LOPSIDED = cfl.Corpus.from_texts(["aaaaabbababab", "bbbaababbbb"], "char", weights=[1, 10**4])
SMALL = {  # so that small problems take the ways of large ones
    "least_sample_tokens": 20,
    "sample_tokens_per_place": 1,
    "few_pointers": 0,
    "many_fractional": 0,
}
AT_WORK = {
    "samples": cfl.Problem(random_text(3000, "abc"), 3, costs="pointers", max_strings=4),
    "smaller_k": char_problem("ab" * 50, k=60),
    "slope_scaling": BUDGET,
    "restarts": REPEATS,
    "priced_search": cfl.Problem(WORDS, 2, costs="pointers", max_strings=len(WORDS.vocabulary) + 3),
    "fixing": char_problem("a" * 60, k=20),
    "strong_branching": cfl.Problem(random_text(130, "acgt")),
    "simplex": cfl.Problem(LOPSIDED, lam="1/4", costs="pointers", max_strings=3),
}


@pytest.mark.parametrize("part", [field.name for field in fields(Parts)])
def test_a_switch_changes_the_course_of_the_search(part):
    def solved(seed, *without):
        chosen = settings(*without, **SMALL)
        gap = 0.5 if part == "restarts" else 0  # its proof would take long
        result = cfl.solve(AT_WORK.get(part, DNA), gap=gap, seed=seed, settings=chosen)
        assert cfl.check(result).ok and result.gap <= gap
        return [point[1:] for point in result.trace], len(result.proof.nodes)

    assert solved(0) == solved(0)
    assert any(solved(seed) != solved(seed, part) for seed in range(5))  # one may be unlucky

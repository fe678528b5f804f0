import random

import numpy as np
import pytest
from helpers import all_pointers, char_problem, random_problem

import cfl_opt as cfl
from cfl_opt.core.cover import feasible_cover
from cfl_opt.core.spans import Spans, tiling


def cover_of(problem, *spans):
    return feasible_cover(problem, Spans(*np.array(spans).T))


def test_a_cover_is_scored_by_the_definition():
    for seed in range(20):
        problem, rng = random_problem(seed, "custom"), random.Random(seed)
        chosen = [(j, s) for j, s in all_pointers(problem) if len(s) == 1 or rng.random() < 0.3]
        rng.shuffle(chosen)
        cover = cover_of(problem, *((j, len(s)) for j, s in chosen))
        assert cover.dictionary == tuple(sorted({s for _, s in chosen}))
        assert cover.cost(problem) == sum(map(problem.costs.string_cost, cover.dictionary)) + sum(
            problem.lam * problem.costs.pointer_cost(j, len(s)) for j, s in chosen
        )


def test_long_strings_that_differ_at_the_end_stay_distinct():
    problem = char_problem("a" * 99 + "b", "", "a" * 100, "a" * 99 + "b", k=100)
    cover = feasible_cover(problem, tiling(problem.corpus, 100))
    assert cover.pointers == (((0, 1),), (), ((0, 0),), ((0, 1),))
    assert cover.uses.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("spans", "cause"),
    [
        ([(0, 2), (2, 1)], "nothing covers 'd', token 1 of document 1"),
        ([(1, 1), (2, 2)], "nothing covers 'a'"),
        ([(0, 3), (3, 1)], "crosses"),
        ([(0, 2), (2, 3)], "outside"),
        ([(0, 2), (2, 2**32 + 2)], "outside"),
        ([(0, 2), (2, 2), (-1, 1)], "outside"),
    ],
)
def test_what_is_no_cover_is_refused(spans, cause):
    with pytest.raises(cfl.InputError, match=cause):
        cover_of(char_problem("ab", "cd"), *spans)

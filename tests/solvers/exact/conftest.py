import pytest
from helpers import COST_MODELS, random_problem

import cfl_opt as cfl


@pytest.fixture(scope="session")
def gap_problems():
    """Tiny problems of every cost model that prices alone leave open, each with its optimum."""
    found = []
    for costs in COST_MODELS:
        problems = (random_problem(seed, costs, tokens=17, k=3 + seed % 2) for seed in range(2000))
        still_open = (p for p in problems if cfl.solve(p, "anytime").status != "optimal")
        found += [problem for problem, _ in zip(still_open, range(4), strict=False)]
    assert len(found) == 4 * len(COST_MODELS)
    return [(problem, cfl.solve(problem, "brute").objective) for problem in found]

import random
from fractions import Fraction
from itertools import combinations

import pytest
from helpers import char_problem

import cfl_opt as cfl
from experiments.figures.dracula import compare, deep_cost, deep_ilp, deep_lp, documents_problem

pytestmark = [pytest.mark.pulp, pytest.mark.filterwarnings("ignore::DeprecationWarning")]


def fewest(text, pieces):
    """Greedily, which is optimal where pieces may overlap."""
    count = reached = 0
    while reached < len(text):
        ends = [i + len(s) for s in pieces for i in range(reached + 1) if text.startswith(s, i)]
        if max(ends, default=0) <= reached:
            return float("inf")
        count, reached = count + 1, max(ends)
    return count


def by_enumeration(text, strings, lam):
    def cost(chosen):
        parts = sum(fewest(s, {*s, *chosen} - {s}) if s[1:] else 1 for s in chosen)
        return fewest(text, chosen) + lam * parts

    return min(cost(c) for n in range(1, len(strings) + 1) for c in combinations(strings, n))


@pytest.mark.parametrize("seed", range(5))
def test_the_ilp_is_the_cheapest_of_all_dictionaries(seed):
    rng = random.Random(seed)
    text, lam = "".join(rng.choices(["ab", "abab", "b"], k=5)), Fraction(1, rng.randint(1, 4))
    corpus = char_problem(text).corpus
    strings = ["".join(string) for string in documents_problem(corpus, 4).allow]
    row = compare(corpus, 4, lam)
    assert row["deep"] == by_enumeration(text, strings, lam)
    assert row["deep_lp"] - 1e-6 <= row["deep"] <= row["flat"]


@pytest.mark.parametrize(("length", "optimum"), [(16, 8), (27, 9)])
def test_a_run_of_one_letter(length, optimum):
    ilp = deep_ilp(documents_problem(char_problem("a" * length).corpus, 16), 1)
    for string, z in ilp.z.items():  # all sixteen strings give the same, but take many seconds
        ilp.model += z <= int(len(string) in (1, 2, 3, 4, 9))
    assert (deep_cost(ilp.solve(), 1), ilp.value) == (optimum, pytest.approx(optimum))


@pytest.mark.parametrize(
    ("name", "k", "value", "optimum"),
    [
        ("alice-w1000", 5, 1294.3, 1297),
        ("alice-w3000", 5, 3381.33, None),
        ("alice-c300", 7, 242.42, None),
    ],
)
def test_the_reference_values(shared, name, k, value, optimum):
    problem = documents_problem(cfl.read_corpus(shared / "instances" / f"{name}.jsonl"), k)
    (lp := deep_lp(problem, 1)).solve()
    assert lp.value == pytest.approx(value, abs=0.005)
    if optimum:
        assert deep_cost(deep_ilp(problem, 1).solve(), 1) == optimum

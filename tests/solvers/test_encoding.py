import pytest
from helpers import COST_MODELS, char_problem, random_problem

import cfl_opt as cfl


@pytest.mark.parametrize("costs", COST_MODELS)
def test_an_optimal_dictionary_encodes_at_the_optimum(costs):
    for seed in range(15):
        problem = random_problem(seed, costs)
        best = cfl.solve(problem, "brute")
        encoded = cfl.encode(problem, best.dictionary)
        assert encoded.objective == best.objective
        assert encoded.decode() == problem.corpus.documents


def test_the_m_of_mug_is_not_dropped():
    learned = cfl.solve(char_problem("hug", lam=0), "brute").dictionary
    with pytest.raises(cfl.InputError, match="nothing covers 'm'"):
        cfl.encode(char_problem("mug"), learned)


def test_no_pointer_crosses_documents_and_unused_strings_are_free():
    result = cfl.encode(char_problem("a", "b"), ["ab", "a", "b", "z"])
    assert (result.dictionary, result.objective) == ((("a",), ("b",)), 4)


def test_a_string_longer_than_k_is_refused():
    with pytest.raises(cfl.InputError, match="1 to k = 2"):
        cfl.encode(char_problem("abc", k=2), ["abc"])

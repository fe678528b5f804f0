import pytest
from helpers import char_problem

import cfl_opt as cfl


@pytest.mark.parametrize("method", ["greedy", "bpe"])
def test_the_case_is_real_and_no_token_can_go(method):
    found = cfl.find_counterexample(method)
    problem = found.problem
    assert cfl.solve(problem, method).objective == found.objective
    assert found.objective > cfl.solve(problem, "brute").objective
    whole = "|".join(map("".join, problem.corpus.documents))
    assert len(whole) <= 12
    for cut in range(len(whole)):
        texts = (whole[:cut] + whole[cut + 1 :]).split("|")
        smaller = char_problem(*texts, k=problem.k, lam=problem.lam)
        assert cfl.solve(smaller, method).objective == cfl.solve(smaller, "brute").objective
    assert cfl.find_counterexample(method).problem == problem


def test_an_exact_solver_has_none():
    assert cfl.find_counterexample("brute", tries=30, max_tokens=10) is None


def test_a_crash_is_shrunk_too_and_given_settings_stay():
    def fragile(problem):
        assert not any("aa" in "".join(document) for document in problem.corpus.documents)
        return cfl.solve(problem)

    found = cfl.find_counterexample(fragile, k=3, lams=[2], costs="constant")
    assert found.problem == char_problem("aa", k=3, lam=2, costs="constant")
    assert "AssertionError" in found.error


def test_several_cases_of_a_least_length():
    found = cfl.find_counterexamples("bpe", 3, min_tokens=7, max_tokens=12)
    assert len({case.problem.corpus.documents for case in found}) == 3
    for case in found:
        assert case.problem.corpus.token_count >= 7
        assert cfl.solve(case.problem, "bpe").objective > cfl.solve(case.problem, "brute").objective
    assert cfl.find_counterexample("bpe", min_tokens=7, max_tokens=12).problem == found[0].problem
    with pytest.raises(cfl.InputError, match="at least 7"):
        cfl.find_counterexample("bpe", min_tokens=7, max_tokens=6)
    with pytest.raises(TypeError, match="min_token"):
        cfl.find_counterexample("bpe", min_token=7)


def ignoring(**changes):
    return lambda problem: cfl.solve(problem.replace(**changes), "brute")


@pytest.mark.parametrize(
    ("rules", "forgotten", "error"),
    [
        ({"overlap": False}, {"overlap": True}, "overlaps are not allowed"),
        ({"max_strings": 1}, {"max_strings": None}, "over the budget of 1"),
        ({"require": ["ab"]}, {"require": ()}, "'ab' is required"),
    ],
)
def test_a_solver_that_ignores_a_rule_is_caught_on_a_text_with_a_cover(rules, forgotten, error):
    found = cfl.find_counterexample(ignoring(**forgotten), max_tokens=10, **rules)
    assert error in found.error and found.problem == found.problem.replace(**rules)
    assert cfl.solve(found.problem, "brute").objective == found.best_known
    assert cfl.find_counterexample("brute", tries=15, max_tokens=10, **rules) is None


def test_a_solver_that_ignores_weights_is_caught():
    def unweighted(problem):
        corpus = cfl.Corpus.from_texts(map("".join, problem.corpus.documents), "char")
        return cfl.solve(problem.replace(corpus=corpus), "brute")

    found = cfl.find_counterexample(unweighted, max_tokens=10, max_weight=9)
    assert found.problem.corpus.is_weighted and found.solver_status == "suboptimal"


def test_rules_that_no_text_can_keep_are_not_taken_for_success():
    with pytest.raises(cfl.InfeasibleError, match="none of the texts"):
        cfl.find_counterexample("brute", tries=5, max_strings=0)

"""No proof, however it is made, may show more than the optimum under a file's own rules."""

import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import all_pointers, char_problem, escape_problems, feasible_problems
from lp_oracle import c_and_d

import cfl_opt as cfl
from cfl_opt.checker.tree import proved_bound
from cfl_opt.core.certificate import Above, Branch, Cuts, Fix, Prices, Proof, StringCut

FIXTURES = Path(__file__).parents[1] / "fixtures"


def random_nodes(rng, problem, optimum, size, cuts, depth=3):
    """Prices near good ones, so that bounds come close to the optimum and fixing bites."""
    tokens, pointers = problem.corpus.token_count, list(all_pointers(problem))

    def prices():
        mean, least = float(optimum) * 4 / tokens, 0 if problem.overlap else -1
        values = [int(rng.uniform(least, 2.5) * mean) * size for _ in range(tokens)]
        by_cut = tuple(
            (i, rng.randint(0, int(mean) + 1)) for i in range(cuts) if rng.random() < 0.3
        )
        return Prices(np.array(values, dtype=object if size > 2**40 else np.int64), None, by_cut)

    kind = rng.choice(["prices", "fix", "fix", "branch", "above"]) if depth else "prices"
    if kind == "prices":
        return [prices()]
    heads = {
        "fix": Fix(prices(), optimum + rng.randint(-1, 3) * problem.grid),
        "branch": Branch(rng.choice(pointers)[1]),
        "above": Above(problem.lam / 2 if depth == 3 else Fraction(0)),
    }
    below = (
        random_nodes(rng, problem, optimum, size, cuts, depth - 1)
        for _ in range(1 + (kind == "branch"))
    )
    return [heads[kind], *(node for nodes in below for node in nodes)]


@pytest.mark.parametrize("size", [1, 2**38, 2**70])
def test_random_proofs_prove_nothing_false(size):
    rng, tight = random.Random(size), 0
    for problem in (*feasible_problems(55, tokens=7), *escape_problems(25, tokens=7)):
        optimum = cfl.solve(problem, "brute", prove=False).objective
        spans = [(at, len(string)) for at, string in c_and_d(problem)[1]]
        for _ in range(10):
            cuts = [
                StringCut(rng.choice(spans)[0], tuple(rng.choices(spans, k=2))) for _ in range(3)
            ]
            nodes = Cuts(tuple(cuts)), *random_nodes(rng, problem, optimum, size, len(cuts))
            bound = proved_bound(problem, Proof(4 * rng.choice((1, size)), nodes))
            assert bound <= optimum
            tight += bound == optimum > 0
    assert tight > 5


def test_negative_prices_cannot_overflow():
    problem = char_problem("abab", k=2, overlap=False)
    for big in (2**61, 2**62, 2**63 - 1):
        for signs in ([1, -1, 1, -1], [-1] * 4, [1, 1, -1, -1], [-1, -1, -1, 1]):
            leaf = Prices(np.array(signs, dtype=np.int64) * big)
            assert proved_bound(problem, Proof(1, (leaf,))) <= 4


def test_looser_rules_and_weights_are_refused_wherever_a_claim_becomes_false():
    loosenings = {"overlap": True, "max_strings": None, "require": [], "forbid": [], "allow": None}
    refused = 0
    for problem in feasible_problems(120):
        result = cfl.solve(problem, prove=True)
        saved = result.to_json()
        for rule in set(problem.rules.names) & set(loosenings):
            if rule == "require" and problem.allow is not None:  # which also allows the string
                continue
            if (
                cfl.solve(
                    problem.replace(**{rule: loosenings[rule]}), "brute", prove=False
                ).objective
                < result.objective
            ):
                refused += 1
                assert not cfl.check(saved | {"rules": saved["rules"] | {rule: loosenings[rule]}})
        if problem.corpus.is_weighted and problem.lam and result.pointer_cost:
            lighter = cfl.check(saved | {"weights": None})
            assert not lighter or lighter.objective == result.objective
    assert refused > 20


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"overlap": False}, "overlaps are not allowed"),
        ({"max_strings": 1}, "over the budget of 1"),
        ({"forbid": [list("ana")]}, "'ana' is forbidden"),
        ({"allow": [["b"]]}, "'ana' is not allowed"),
        ({"require": [["n"]]}, "leaves out a required string"),
    ],
)
def test_a_cover_that_breaks_a_rule_is_refused(rule, reason):
    saved = cfl.encode(char_problem("banana"), ["b", "ana"]).to_json()
    assert reason in " ".join(cfl.check(saved | {"version": 2, "rules": rule}).refused)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"trace": [[0, 11, 11]]}, "bound above"),
        ({"trace": [[0, 5, 0]]}, "cost below"),
        ({"trace": [[0, float("nan"), 0]]}, "not finite"),
        ({"seconds": -1}, "negative"),
        ({"stop_reason": "optimal"}, "no stop reason"),
    ],
)
def test_the_trace_and_the_stop_reason_are_claims(changes, reason):
    problem = char_problem("manamana")
    saved = cfl.encode(problem, "man").to_json() | {"proof": cfl.solve(problem).to_json()["proof"]}
    saved |= {"lower_bound": 6, "gap": 5 / 11, "exact": {"objective": "11", "lower_bound": "6"}}
    assert cfl.check(saved, require_proof=True)
    assert reason in " ".join(cfl.check(saved | changes, require_proof=True).refused)


def test_a_saved_result_with_rules_fixing_and_both_kinds_of_cut():
    saved = json.loads((FIXTURES / "result-v2.json").read_text())
    assert {"fix", "cuts", "branch"} <= {node["kind"] for node in saved["proof"]["nodes"]}
    assert {"strings" in cut for cut in saved["proof"]["nodes"][0]["cuts"]} == {True, False}
    assert cfl.check(saved, require_proof=True).proved_optimal


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, None),
        ({"escapes": [[], [[0, "x"]]]}, "nothing covers token 3 of document 1"),
        ({"escapes": [[], [[0, "x"], [4, "y"]]]}, "the escape at 4 lies outside document 1"),
        ({"escapes": [[[0, "b"]], [[0, "x"], [3, "y"]]]}, "disagree"),
        ({"escapes": [[[0, "a"]], [[0, "x"], [3, "y"]]]}, "overlaps are not allowed"),
        ({"escapes": [[]]}, "1 lists of escapes for 2 documents"),
        ({"rules": {"overlap": False, "max_strings": 1}}, "has no escapes"),
        ({"rules": {"overlap": False, "max_strings": 1, "escape": 1}}, "says that the cover costs"),
        ({"dictionary": [[]]}, "has no token"),
        ({"version": 2}, '"version": 3'),
    ],
)
def test_a_saved_result_with_escapes(changes, reason):
    saved = json.loads((FIXTURES / "result-v3.json").read_text())
    verdict = cfl.check(saved | changes, require_proof=True)
    assert verdict.proved_optimal if reason is None else reason in " ".join(verdict.refused)

"""The `cuts` and `above` nodes, against their definitions and against enumeration."""

import copy
import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from helpers import COST_MODELS, char_problem, random_escapes, random_problem, settings
from lp_oracle import c_and_d, width

import cfl_opt as cfl
from cfl_opt.checker.tree import InvalidProof, proved_bound
from cfl_opt.core.certificate import Above, Cut, Cuts, Prices, Proof


def plain_bound(problem, y, cuts, u):
    c, d = c_and_d(problem)
    string_at = {(start, len(string)): string for start, string in d}
    bound, on_w, on_z = sum(y), Counter(), Counter()
    for cut, price in zip(cuts, u, strict=True):
        bound += price * math.ceil((len(cut.positions) - len(cut.caps)) / 2)
        for start, length in string_at:
            covered = sum(start <= position < start + max(length, 1) for position in cut.positions)
            on_w[start, length] += price * math.ceil(
                (covered - cut.links.count((start, length))) / 2
            )
        links, caps = ([string_at[p] for p in part] for part in (cut.links, cut.caps))
        for string in {*links, *caps}:
            on_z[string] += price * math.ceil((links.count(string) - caps.count(string)) / 2)
    for (start, length), string in string_at.items():
        under = sum(y[start : start + width(string)])
        on_z[string] += max(0, under + on_w[start, length] - d[start, string])
    if problem.escape is not None:  # the empty string is always in
        bound -= on_z.pop(())
    return bound + sum(min(0, c[s] - gain) for s, gain in on_z.items())


@pytest.mark.parametrize("costs", COST_MODELS)
@pytest.mark.parametrize("denominator", [12, 2**58, 10**30])
def test_any_cuts_prove_what_the_definition_says(costs, denominator):
    bounds = []
    for seed in range(15):
        problem, rng = random_problem(seed, costs), random.Random(seed)
        problem = problem if seed % 3 else random_escapes(problem, seed)
        pointers = [(start, len(string)) for start, string in c_and_d(problem)[1]]
        tokens = range(problem.corpus.token_count)
        cuts = [
            Cut(
                *(
                    tuple(rng.choices(part, k=rng.randint(0, 5)))
                    for part in (tokens, *[pointers] * 2)
                )
            )
            for _ in range(3)
        ]
        y, u = ([rng.randint(0, denominator // 2) for _ in part] for part in (tokens, cuts))
        leaf = Prices(np.array(y, dtype=object), cut_prices=tuple(enumerate(u)))
        bounds.append(proved_bound(problem, Proof(denominator, (Cuts(tuple(cuts)), leaf))))
        y, u = ([Fraction(price, denominator) for price in part] for part in (y, u))
        expected = max(0, plain_bound(problem, y, cuts, u))
        assert bounds[-1] == math.ceil(expected / problem.grid) * problem.grid
        assert bounds[-1] <= cfl.solve(problem, "brute", prove=False).objective
    assert any(bounds)


@pytest.mark.parametrize("costs", COST_MODELS)
def test_above_never_proves_more_than_the_optimum(costs):
    for seed in range(15):
        problem = random_problem(seed, costs)
        known, higher = cfl.solve(problem, prove=True), problem.with_lam(problem.lam + 7)
        proof = Proof(known.proof.denominator, (Above(problem.lam), *known.proof.nodes))
        assert (
            known.objective
            <= proved_bound(higher, proof)
            <= cfl.solve(higher, "brute", prove=False).objective
        )


def test_above_does_not_reach_downwards():
    with pytest.raises(InvalidProof, match="does not lie above"):
        proved_bound(char_problem("aa"), Proof(1, (Above(Fraction(2)), Prices(np.array([1, 1])))))


@pytest.fixture(scope="module")
def saved():
    corpus = cfl.generators.random_text(60, "acgt", documents=2)
    value = cfl.solve(cfl.Problem(corpus), settings=settings(few_fractional=0)).to_json()
    assert value["proof"]["nodes"][0]["kind"] == "cuts" and cfl.check(value).proved_optimal
    return value


def on_cuts(**fields):
    return lambda nodes: [c.update(fields) for c in nodes[0]["cuts"] if "strings" not in c]


def on_leaves(cut_prices):
    return lambda nodes: [n.update(cut_prices=cut_prices) for n in nodes if n["kind"] == "prices"]


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (on_cuts(positions=[]), "said to prove"),
        (on_cuts(positions=[60]), "no pointer"),
        (on_cuts(positions=[-1]), "no pointer"),
        (on_cuts(links=[[29, 2]]), "no pointer"),
        (on_cuts(caps=[[0, 6]]), "no pointer"),
        (on_cuts(caps=[[10**30, 1]]), "no pointer"),
        (on_leaves([]), "said to prove"),
        (on_leaves([[0, -1]]), "negative"),
        (on_leaves([[10**6, 1]]), "names no cut"),
        (on_leaves([[0, 2**70]]), "said to prove"),
        (lambda nodes: nodes.pop(0), "there are none"),
        (lambda nodes: nodes.insert(0, nodes[0]), "cuts below cuts"),
    ],
)
def test_tampering_with_cuts_is_refused(saved, tamper, reason):
    value = copy.deepcopy(saved)
    tamper(value["proof"]["nodes"])
    assert reason in " ".join(cfl.check(value).refused)

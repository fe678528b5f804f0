import copy
import json
import random
from fractions import Fraction
from functools import cache
from itertools import chain
from pathlib import Path

import pytest
from helpers import char_problem, escape_problems, feasible_problems
from lp_oracle import lp_by_scipy

import cfl_opt as cfl
from cfl_opt.core.path import Floor, lower_envelope
from cfl_opt.formats.path import path_from_json

TESTS = Path(__file__).parents[1]
PROVED = TESTS / "fixtures" / "path-v3.json"


def saved():
    return json.loads(PROVED.read_text())


def test_whole_paths_are_proved_under_every_rule():
    for problem in chain(feasible_problems(12, tokens=10), escape_problems(8, tokens=10)):
        path = cfl.lambda_path(problem)
        assert cfl.check(path, problem, require_proof=True).proved_optimal
        for lam in (0, *path.breakpoints[:2], 1000):
            assert (
                path.objective(lam)
                == cfl.solve(problem.with_lam(lam), "brute", prove=False).objective
            )


@pytest.mark.parametrize("options", [{"time_limit": 0}, {"method": "anytime", "lp": False}])
def test_an_unfinished_path_has_its_envelope_verified(options):
    path = cfl.lambda_path(char_problem("aabbaababbbabaaab", k=4), prove=True, **options)
    verdict = cfl.check(path, require_proof=True)
    assert verdict.ok and not verdict.asserted and not verdict.proved_optimal
    assert any("lies between" in claim for claim in verdict.verified)


@pytest.mark.parametrize(
    "file", ["fixtures/path-v1.json", "fixtures/path-v2.json", "release/saved/0.1.0/path.json"]
)
def test_the_bounds_of_a_path_without_proofs_are_only_asserted(file):
    verdict = cfl.check(TESTS / file, require_proof=False)
    assert verdict.ok and not verdict.proved_optimal
    assert any("ILP's segments" in claim for claim in verdict.asserted)
    assert not cfl.check(TESTS / file, require_proof=True)


def forged(left_out):
    """A file that agrees with itself: a solution is gone, and the bounds rise to meet the rest."""
    path = path_from_json(saved())
    kept = {s.cover.cost_line(path.problem): s.cover for s in path.segments}
    del kept[list(kept)[left_out]]
    corners = [s.low for s in lower_envelope(kept, path.floor, Fraction(0), None)]
    points = [(lam, min(c + lam * d for c, d in kept)) for lam in corners]
    floor = Floor.through(points, path.floor.least_slope)
    segments = lower_envelope(kept, floor, Fraction(0), None)
    return cfl.LambdaPath(segments, floor, path.problem, path.lp, "proved", steps=path.steps)


@pytest.mark.parametrize("left_out", range(3))
def test_a_segment_left_out_is_refused_though_the_file_loads(left_out):
    file = forged(left_out).to_json()
    assert path_from_json(file).proved
    assert "proofs reach only" in cfl.check(file).refused[0]


@pytest.mark.parametrize(
    "tamper",
    [
        lambda file: file["breakpoints"].__setitem__(0, "3/4"),
        lambda file: file["segments"].pop(1),
        lambda file: file["bounds"][1].__setitem__(1, "9"),
        lambda file: file["max_gap"].update(low="1/2", high="1/2"),
        lambda file: file["segments"][0]["dictionary"].pop(),
        lambda file: file.update(steps=[]),
        lambda file: file["lp"]["steps"].pop(),
        lambda file: file["lp"]["steps"][0].update(proof=None),
    ],
)
def test_a_false_claim_is_refused(tamper):
    file = saved()
    assert cfl.check(file, require_proof=True).proved_optimal
    tamper(file)
    assert cfl.check(file).refused


def leaves(value):
    """(container, key) for each number in a JSON value."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            yield from leaves(item)
        elif isinstance(item, int) or str(item).replace("/", "").isdigit():
            yield value, key


@cache
def optima(problem):
    return cfl.solve(problem, "brute", prove=False).objective, lp_by_scipy(problem)


def test_seeded_tampering_gets_nothing_false_accepted():
    rng, accepted, originals = random.Random(0), 0, [saved(), forged(1).to_json()]
    for attempt in range(150):
        file = copy.deepcopy(originals[attempt % 2])
        for holder, key in rng.sample(list(leaves(file)), rng.randint(1, 2)):
            changed = Fraction(holder[key]) * rng.choice((1, 1, 2, 0)) + rng.choice((-1, 0, 1, 3))
            holder[key] = str(changed) if isinstance(holder[key], str) else int(changed)
        try:
            if not cfl.check(file, require_proof=True):
                continue
        except cfl.InputError:
            continue
        path, accepted = path_from_json(file), accepted + 1
        for lam in (path.problem.lam, *path.breakpoints):
            ilp, lp = optima(path.problem.with_lam(lam))
            assert path.lower_bound(lam) <= ilp and path.lp.lower_bound(lam) <= lp + 1e-7
    assert 0 < accepted < 50


@pytest.mark.parametrize(
    ("steps", "message"), [("none", "its steps must be a list"), ([3], "in a step")]
)
def test_malformed_steps_are_named(tmp_path, steps, message):
    file = tmp_path / "path.json"
    file.write_text(json.dumps(value := saved() | {"steps": steps}))
    for source in (value, file):
        with pytest.raises(cfl.InputError, match=message):
            cfl.check(source)

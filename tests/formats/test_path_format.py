import json
from fractions import Fraction
from pathlib import Path

import pytest
from helpers import COST_MODELS, random_problem

import cfl_opt as cfl

FIXTURE = Path(__file__).parents[1] / "fixtures" / "path-v1.json"


def test_the_saved_fixture_opens():
    path = cfl.LambdaPath.load(FIXTURE)
    assert path.problem.corpus.documents == (tuple("aabbaabab"),)
    for lam in (0, Fraction(1, 2), 1, 7):
        assert path.objective(lam) == cfl.solve(path.problem.with_lam(lam), "brute").objective
    assert path.lp.proved
    assert path.max_gap.low > 0


@pytest.mark.parametrize("options", [{}, {"lp": False, "low": 1, "high": 3}, {"time_limit": 0}])
@pytest.mark.parametrize("costs", COST_MODELS)
def test_a_path_survives_saving(tmp_path, costs, options):
    problem = random_problem(5, costs, k=3)
    path = cfl.lambda_path(problem.corpus, 3, costs=problem.costs, threads=1, **options)
    path.save(tmp_path / "path.json")
    assert cfl.LambdaPath.load(tmp_path / "path.json").to_json() == path.to_json()


@pytest.mark.parametrize(
    "tamper",
    [
        lambda file: file.update(version=5),
        lambda file: file.update(segments=[]),
        lambda file: file.update(k=1),
        lambda file: file.update(steps=3),
        lambda file: file.update(steps=[3]),
        lambda file: file["lp"].update(steps=[{"lam": "-1", "proof": None}]),
        lambda file: file["breakpoints"].pop(),
        lambda file: file["segments"][0].update(dictionary_cost="1"),
        lambda file: file["segments"][0]["spans"].pop(),
        lambda file: file["segments"][0]["spans"].append([99, 1]),
        lambda file: file.update(bounds=[]),
        lambda file: file["bounds"].append(["1", "999"]),
        lambda file: file["bounds"].append(["-1", "0"]),
        lambda file: file["lp"]["segments"][0]["weights"].pop(),
        lambda file: file["lp"]["segments"][0]["weights"].__setitem__(0, "1/2"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(tmp_path, tamper):
    file = json.loads(FIXTURE.read_text())
    tamper(file)
    (tmp_path / "path.json").write_text(json.dumps(file))
    with pytest.raises(cfl.InputError):
        cfl.LambdaPath.load(tmp_path / "path.json")


RULED = FIXTURE.with_name("path-v2.json")


def test_the_saved_fixture_with_rules_opens():
    path = cfl.LambdaPath.load(RULED)
    assert path.problem.rules.names == ("overlap", "max_strings", "free_tokens", "require")
    assert path.problem.corpus.weights.tolist() == [1, 2]
    for lam in (0, Fraction(1, 2), 1, 700):
        assert path.objective(lam) == cfl.solve(path.problem.with_lam(lam), "brute").objective
    assert path.proved and path.lp.proved and path.to_json()["version"] == 2


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda file: file.update(version=1), "version"),
        (lambda file: file["rules"].update(max_strings=1), "budget"),
        (lambda file: file["rules"].update(forbid=[["a"]]), "forbidden"),
        (lambda file: file.update(weights=[1, 1]), "do not follow"),
        (lambda file: file.pop("least_slope"), "least_slope"),
        (lambda file: file["lp"].update(least_slope="99"), "do not follow"),
        (lambda file: file["lp"]["segments"][0]["weights"].__setitem__(0, "2"), "overlaps"),
    ],
)
def test_a_file_that_contradicts_its_rules_is_refused(tmp_path, tamper, message):
    file = json.loads(RULED.read_text())
    tamper(file)
    (tmp_path / "path.json").write_text(json.dumps(file))
    with pytest.raises(cfl.InputError, match=message):
        cfl.LambdaPath.load(tmp_path / "path.json")

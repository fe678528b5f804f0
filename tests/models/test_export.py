import csv
import json
import re
from contextlib import suppress
from fractions import Fraction

import highspy
import pytest
from helpers import COST_MODELS, char_problem, random_problem, random_rules

import cfl_opt as cfl

pytestmark = pytest.mark.pulp


def solve_file(path):
    highs = highspy.Highs()
    highs.silent()
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.setOptionValue("mip_rel_gap", 0)
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None, set()
    values = zip(highs.getLp().col_names_, highs.getSolution().col_value, strict=True)
    return highs.getObjectiveValue(), {name for name, value in values if value > 0.5}


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("costs", COST_MODELS)
def test_model_has_the_optimum(tmp_path, suffix, costs):
    for seed in range(4):
        problem = random_problem(seed, costs)
        model, _ = cfl.export(problem, tmp_path / f"model{suffix}")
        assert solve_file(model)[0] == pytest.approx(float(cfl.solve(problem, "brute").objective))


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_model_keeps_the_rules(tmp_path, suffix):
    for seed in range(40):
        problem = random_rules(random_problem(seed, [*COST_MODELS, "pointers"][seed % 5]), seed)
        try:
            optimum = cfl.solve(problem, "brute").objective
        except cfl.InfeasibleError:
            with suppress(cfl.InfeasibleError):
                assert not solve_file(cfl.export(problem, tmp_path / f"model{suffix}")[0])[1]
        else:
            model, _ = cfl.export(problem, tmp_path / f"model{suffix}")
            assert solve_file(model)[0] == pytest.approx(float(optimum))


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize(
    ("weight", "lam"), [(10**12 + 1, 1), (10**12 + 1, "1/3"), (1, 0.1 + 0.2), (1, "1e-30")]
)
def test_costs_lose_no_digit(tmp_path, suffix, weight, lam):
    problem = cfl.Problem(cfl.Corpus.from_texts(["a"], weights=[weight]), lam=lam)
    model, _ = cfl.export(problem, tmp_path / f"model{suffix}")
    pattern = r"cost: (\S+) w0" if suffix == ".lp" else r"w0 +cost +(\S+)"
    written, cost = Fraction(re.search(pattern, model.read_text())[1]), weight * problem.lam
    assert float(written) == float(cost) and (written == cost or lam == "1/3")
    assert solve_file(model)[0] == float(1 + cost)


def test_a_token_that_nothing_may_cover_is_named(tmp_path):
    with pytest.raises(cfl.InfeasibleError, match="covers 'b'"):
        cfl.export(char_problem("ab", allow=["a"]), tmp_path / "model.lp")


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_legend_decodes_a_solution_with_tokens_that_look_alike(tmp_path, suffix):
    documents = [["x+", "x-", "x+", "x-", "=1"], [], ["a b", "a", "b", 1, "1", "\ud800"]]
    problem = cfl.Problem(cfl.Corpus.from_tokens(documents), k=2)
    model, legend = cfl.export(problem, tmp_path / "new" / f"model{suffix}")
    cost, chosen = solve_file(model)
    assert cost == pytest.approx(cfl.solve(problem, "brute").objective)
    decoded = [[None] * len(document) for document in documents]
    for row in csv.DictReader(legend.read_text(encoding="utf-8").splitlines()):
        if row["variable"] in chosen and row["variable"].startswith("w"):
            for j, token in enumerate(json.loads(row["string"]), start=int(row["start"])):
                decoded[int(row["document"])][j] = token
    assert decoded == documents


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [("ab", "model.txt", "must end in"), ("", "m.lp", "empty"), ("ab" * 10**5, "m.mps", "limited")],
    ids=["suffix", "empty", "large"],
)
def test_refusals_leave_no_file(tmp_path, text, name, cause):
    with pytest.raises(cfl.InputError, match=cause):
        cfl.export(char_problem(text), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_corpus_is_no_problem(tmp_path):
    with pytest.raises(cfl.InputError, match="needs a Problem"):
        cfl.export(cfl.Corpus.from_texts(["a"]), tmp_path / "model.lp")

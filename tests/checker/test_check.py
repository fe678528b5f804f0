import copy
import dataclasses
import json
import subprocess
import sys

import pytest
from cli.running import as_json, run
from helpers import COST_MODELS, char_problem, random_problem

import cfl_opt as cfl
from cfl_opt.solvers.methods import METHODS

MANAMANA = {
    "format": "cfl-opt/result",
    "version": 1,
    "k": 8,
    "lam": "1",
    "costs": {"model": "length"},
    "tokenizer": {"unit": "char"},
    "method": "exact",
    "status": "optimal",
    "stop_reason": "proved",
    "objective": 6,
    "lower_bound": 6,
    "gap": 0,
    "exact": {"objective": "6", "lower_bound": "6"},
    "documents": [{"id": "text", "label": None, "length": 8}],
    "dictionary": [["m", "a", "n", "a"]],
    "pointers": [[[0, 0], [4, 0]]],
    "proof": {"denominator": 1, "nodes": [{"kind": "prices", "prices": [1, 0, 1, 1, 1, 0, 1, 1]}]},
}
LEAF = MANAMANA["proof"]["nodes"][0]
BRANCH = {"kind": "branch", "string": ["m", "a"]}
SAME = {"kind": "prices", "changes": []}
TREE = MANAMANA | {
    "proof": {"denominator": 1, "bound": "6", "complete": True, "nodes": [BRANCH, LEAF, SAME]}
}
# One pointer to the whole text: a cover that costs 9.
WASTEFUL = TREE | {
    "status": "feasible",
    "stop_reason": "time_limit",
    "objective": 9,
    "gap": 1 / 3,
    "exact": {"objective": "9", "lower_bound": "6"},
    "dictionary": [list("manamana")],
    "pointers": [[[0, 0]]],
}
BOAST = {"status": "optimal", "lower_bound": 9, "gap": 0, "exact.lower_bound": "9"}


def edited(value, changes):
    value = copy.deepcopy(value)
    for path, new in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        place = value
        for key in parents:
            place = place[key]
        place[last] = new
    return value


@pytest.mark.parametrize("value", [MANAMANA, TREE])
def test_a_true_file_is_verified(value, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(value))
    verdict = cfl.check(tmp_path / "r.json", char_problem("manamana"), require_proof=True)
    assert verdict and verdict.proved_optimal and not verdict.asserted
    assert (verdict.objective, verdict.proved_bound) == (6, 6)


def test_a_true_file_that_is_not_optimal():
    verdict = cfl.check(WASTEFUL, require_proof=True)
    assert verdict.ok and not verdict.proved_optimal
    assert (verdict.objective, verdict.proved_bound) == (9, 6)


@pytest.mark.parametrize(
    ("value", "changes", "reason"),
    [
        (TREE, {"objective": 5}, "costs 5"),
        (TREE, {"objective": 6.000001}, "costs 6.000001"),
        (TREE, {"objective": float("nan")}, "costs nan"),
        (TREE, {"exact.objective": "5"}, "costs 5"),
        (TREE, {"lower_bound": 5}, "both as 5 and as 6"),
        (TREE, {"lower_bound": 7, "exact.lower_bound": "7"}, "above the cover"),
        (TREE, {"lower_bound": None, "exact.lower_bound": None}, "status is optimal"),
        (TREE, {"status": "feasible"}, "status is feasible"),
        (WASTEFUL, {"status": "optimal"}, "status is optimal"),
        (WASTEFUL, {"stop_reason": "proved"}, "stop reason"),
        (WASTEFUL, {"gap": 0}, "the gap is"),
        (WASTEFUL, BOAST, "said to be 9, but"),
        (WASTEFUL, {"proof.bound": "7"}, "said to prove 7"),
        (TREE, {"pointers.0": [[0, 0], [3, 0], [4, 0]]}, "disagree"),
        (TREE, {"pointers.0.1": [5, 0]}, "outside"),
        (TREE, {"pointers.0.1": [4, 1]}, "not listed"),
        (TREE, {"pointers.0.1": [4, -1]}, "not listed"),
        (TREE, {"pointers.0": [[0, 0]]}, "nothing covers token 4"),
        (TREE, {"pointers.0": [[4, 0]]}, "nothing covers token 0"),
        (TREE, {"pointers.0": [[0, 0], [4, 0], [2**31 - 1, 0]]}, "outside"),
        (TREE, {"documents.0.length": 9}, "nothing covers token 8"),
        (TREE, {"dictionary": [list("mana"), ["m"]]}, "no pointer uses"),
        (TREE, {"dictionary.0": list("mmmm")}, "not a string here"),
        (TREE, {"lam": "1/2"}, "says that the cover costs 6"),
        (TREE, {"lam": "-1"}, "negative"),
        (TREE, {"k": 3}, "1 to 3 tokens"),
        (TREE, {"costs": {"model": "constant"}}, "says that the cover costs 6"),
        (TREE, {"proof.nodes.1.prices.1": -1}, "negative"),
        (TREE, {"proof.nodes.2.changes": [[1, -1]]}, "negative"),
        (TREE, {"proof.nodes.2.changes": [[8, 1]]}, "outside the corpus"),
        (TREE, {"proof.nodes.2.changes": [[0, 0]]}, "but proves 5"),
        (TREE, {"proof.nodes.1.prices": [1] * 7}, "7 prices for 8"),
        (TREE, {"proof.nodes": [BRANCH, LEAF]}, "missing"),
        (TREE, {"proof.nodes": [BRANCH] * 50_000}, "missing"),
        (TREE, {"proof.nodes": []}, "missing"),
        (TREE, {"proof.nodes": [LEAF, SAME]}, "left over"),
        (TREE, {"proof.nodes": [SAME]}, "nothing to change"),
        (TREE, {"proof.nodes.0.string": ["a", "a"]}, "not a string here"),
        (TREE, {"proof.nodes.0.string": []}, "not a string here"),
        (TREE, {"proof.nodes.0": {"kind": "between", "lams": ["2", "3"]}}, "between"),
        (TREE, {"proof.nodes.0": {"kind": "between", "lams": ["1", "1"]}}, "between"),
        (TREE, {"proof.denominator": 0}, "not positive"),
        (TREE, {"proof.denominator": 2}, "but proves 3"),
    ],
)
def test_tampering_is_refused(value, changes, reason):
    verdict = cfl.check(edited(value, changes))
    assert not verdict and not verdict.proved_optimal
    assert reason in " ".join(verdict.refused)


@pytest.mark.parametrize("proof", [{"proof.complete": False}, {"proof": None}])
def test_a_bound_beyond_the_proof_is_refused_unless_it_is_taken_on_trust(proof):
    value = edited(WASTEFUL, BOAST | proof)
    verdict = cfl.check(value, require_proof=False)
    assert verdict.ok and not verdict.proved_optimal
    assert "less than 9" in verdict.asserted[0]
    assert not any("optimal" in claim for claim in verdict.verified)
    assert "--no-require-proof" in cfl.check(value).refused[0]
    assert not as_json("check", "-", input=json.dumps(value), status=1)["ok"]
    assert as_json("check", "-", "--no-require-proof", input=json.dumps(value))["ok"]


@pytest.mark.parametrize("method", METHODS)
def test_what_any_method_saves_passes(method, tmp_path):
    file, text = str(tmp_path / "r.json"), ("--text", "aabbaabab", "--unit", "char")
    saved = as_json("solve", *text, "-k", "3", "--method", method, "-o", file)
    verdict = as_json("check", file, *text)
    assert verdict["proved_optimal"] == (saved["status"] == "optimal") and not verdict["asserted"]


@pytest.mark.parametrize(
    "given",
    [
        char_problem("nananana").corpus,
        char_problem("mana", "mana").corpus,
        char_problem("manamana", lam=2),
        char_problem("manamana", k=4),
    ],
)
def test_another_corpus_or_instance_is_refused(given):
    assert "another" in cfl.check(TREE, given).refused[0]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[" * 100_000,
        "[]",
        json.dumps(TREE)[:-20],
        json.dumps(TREE | {"version": 99}),
        json.dumps(TREE | {"pointers": [[[10**30, 0]]]}),
        json.dumps(TREE | {"pointers": [3]}),
        json.dumps(TREE | {"dictionary": {"a": 1}}),
        json.dumps(edited(TREE, {"proof.nodes.0.kind": "magic"})),
        json.dumps(edited(TREE, {"proof.nodes.1.prices.0": 0.5})),
        json.dumps(edited(TREE, {"exact.objective": "1e999999999"})),
    ],
    ids=range(11),
)
def test_a_malformed_file_gets_one_line(content, tmp_path):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(cfl.InputError, match=r"^[^\n]+$"):
        cfl.check(tmp_path / "r.json")


def test_a_file_that_only_names_a_true_one_is_no_result(tmp_path):
    (tmp_path / "true.json").write_text(json.dumps(TREE))
    (tmp_path / "name.json").write_text(json.dumps(str(tmp_path / "true.json")))
    with pytest.raises(cfl.InputError, match="not a result file"):
        cfl.check(tmp_path / "name.json")
    assert "not a result file" in run("check", str(tmp_path / "name.json"), status=2).stderr


def test_a_result_in_memory_is_not_believed_either():
    result = cfl.solve(char_problem("manamana"), "brute")
    assert not cfl.check(dataclasses.replace(result, lower_bound=7))
    assert not cfl.check(dataclasses.replace(result, problem=char_problem("manamana", k=3)))
    assert not cfl.check(dataclasses.replace(result, problem=char_problem("manamanb")))


@pytest.mark.parametrize("costs", COST_MODELS)
def test_proofs_from_exact_are_accepted(costs):
    for seed in range(15):
        problem = random_problem(seed, costs, tokens=30)
        result = cfl.solve(problem, prove=True, threads=1)
        verdict = cfl.check(json.loads(json.dumps(result.to_json())), problem, require_proof=True)
        assert verdict.proved_optimal, verdict
        assert verdict == cfl.check(result, problem)


def test_an_empty_corpus():
    assert cfl.check(cfl.solve(char_problem("", "")).to_json(), require_proof=True).objective == 0


def test_no_solver_is_imported():
    script = "import sys, json, cfl_opt\n"
    script += "assert cfl_opt.check(json.load(sys.stdin)); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(TREE), text=True, capture_output=True
    )
    parts = {part for module in done.stdout.split() for part in module.split(".")}
    assert "checker" in parts
    assert not parts & {"solvers", "kernels", "formulations", "numba", "highspy", "pulp", "cvxpy"}


@pytest.mark.parametrize(
    "changes",
    [
        {"lower_bound": -1, "exact.lower_bound": "-1", "gap": 0},
        {"trace": [[0, 9.0, 99.0]]},
        {"exact.lower_bound": f"{10**400}/3"},
    ],
)
def test_absurd_bounds_are_refused_and_can_be_reported(changes):
    assert json.loads(json.dumps(cfl.check(edited(WASTEFUL, changes)).to_json()))["ok"] is False

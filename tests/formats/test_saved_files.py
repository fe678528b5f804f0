"""Files that earlier releases wrote must open for ever, and new ones keep their fields."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import COST_MODELS, char_problem, random_problem

import cfl_opt as cfl
from cfl_opt.analysis import batch
from cfl_opt.cli.main import main
from cfl_opt.formats.instance import instance_from_json, instance_to_json

FIXTURES = Path(__file__).parents[1] / "fixtures"


def saved(kind):
    return json.loads((FIXTURES / f"{kind}-v1.json").read_text())


def printed(*arguments):
    return json.loads(CliRunner().invoke(main, [*map(str, arguments), "--json"]).stdout)


def test_saved_instance():
    assert instance_from_json(saved("instance")) == char_problem("manamana")


def test_saved_result():
    result = cfl.Result.load(FIXTURES / "result-v1.json")
    assert (result.objective, result.status, result.decode()) == (
        6,
        "optimal",
        (tuple("manamana"),),
    )
    assert saved("result").keys() <= result.to_json().keys()


def test_saved_relaxation():
    old, new = saved("relaxation"), printed("relax", FIXTURES / "instance-v1.json")
    assert old.keys() <= new.keys()
    assert (new["objective"], new["strings"]) == (old["objective"], old["strings"])


def test_saved_sweep():
    old, new = saved("sweep"), printed("sweep", FIXTURES / "instance-v1.json", "--lam", "0,1,8")
    assert old.keys() <= new.keys()
    for old_row, new_row in zip(old["rows"], new["rows"], strict=True):
        assert old_row.items() <= new_row.items()


def test_saved_documents_and_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert printed("decode", FIXTURES / "result-v1.json") == saved("documents")
    assert printed("export", "--text", "a", "-o", "instance.json") == saved("export")


def test_saved_row(tmp_path, monkeypatch):
    row = saved("row")
    monkeypatch.setattr(batch, "digest", lambda *_: row["key"])
    shutil.copy(FIXTURES / "row-v1.json", tmp_path / f"{row['key']}.json")
    assert batch.run_rows(dict, [{}], folder=tmp_path) == [row["row"]]


@pytest.mark.parametrize("costs", COST_MODELS)
def test_round_trips(tmp_path, costs):
    for seed in range(5):
        problem = random_problem(seed, costs)
        assert instance_from_json(json.loads(json.dumps(instance_to_json(problem)))) == problem
        result = cfl.solve(problem, "brute")
        result.save(tmp_path / "result.json")
        loaded = cfl.Result.load(tmp_path / "result.json")
        assert (loaded.problem, loaded.to_json()) == (problem, result.to_json())


@pytest.mark.parametrize(
    "corpus",
    [
        cfl.Corpus.from_texts(["a  b\t\n▁\0", "", "\ud800"], "char", labels=[True, None, "\ud800"]),
        cfl.Corpus.from_texts(["é".encode()[:1], "é"], "byte"),
        cfl.Corpus.from_tokens([["a b"], ["a", "b"], [1, "1", 10**30]], ids=[1.5, "x", 2]),
        cfl.Corpus.from_texts([]),
    ],
)
def test_odd_tokens_survive_solve_save_load_and_decode(tmp_path, corpus):
    cfl.solve(cfl.Problem(corpus, lam=Fraction(1, 3))).save(tmp_path / "result.json")
    loaded = cfl.Result.load(tmp_path / "result.json")
    assert loaded.decode() == corpus.documents
    assert (loaded.problem.corpus.ids, loaded.problem.corpus.labels) == (corpus.ids, corpus.labels)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "reads versions 1 to 4"),
        ({"format": "cfl-opt/instance"}, "not a result file"),
        ({"k": "8"}, r"malformed.*\$\.k"),
        ({"costs": {"model": "affine", "per_token": 1}}, "malformed.*per_string"),
        ({"costs": {"model": "table", "strings": []}}, "malformed.*pointers"),
        ({"costs": {"model": "table", "strings": [], "pointers": []}}, "leaves out a string"),
        ({"costs": {"model": "bits", "per_token": 9}}, "per_token = 2, not 9"),
        ({"costs": {"model": "other"}}, "malformed.*model"),
        ({"k": 3}, "1 to 3 tokens"),
        ({"pointers": [[[0, 0]]]}, "nothing covers token 4"),
        ({"pointers": [[[0, 0], [4, 1]]]}, "not listed"),
        ({"pointers": [[[0, 0], [1, 0], [4, 0]]]}, "disagree"),
        ({"pointers": [[[0, 0], [5, 0]]]}, "outside"),
        ({"documents": [{"length": 10**9}]}, "nothing covers token 8"),
        ({"documents": [{"length": 10**18}]}, "must have 0 to 2,147,483,647 tokens"),
        ({"exact": {"objective": "5", "lower_bound": "5"}}, "costs 6, not 5"),
        ({"exact": {"objective": "6", "lower_bound": "7"}}, "above"),
    ],
)
def test_a_damaged_result_is_refused(tmp_path, change, cause):
    (tmp_path / "result.json").write_text(json.dumps(saved("result") | change))
    with pytest.raises(cfl.InputError, match=cause):
        cfl.Result.load(tmp_path / "result.json")


def test_saved_proofs_of_every_kind_still_check():
    kinds = set()
    for name in ("result-between", "result-above"):
        assert cfl.check(saved(name)).proved_optimal
        kinds |= {node["kind"] for node in saved(name)["proof"]["nodes"]}
    assert kinds == {"prices", "branch", "cuts", "between", "above"}

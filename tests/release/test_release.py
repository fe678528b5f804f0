"""Programs written against a release keep working, and its files keep opening."""

import json
import pickle
import shutil
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from release import surface
from release.surface import TEXT, printed

import cfl_opt as cfl

RELEASES = sorted((Path(__file__).parent / "saved").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "saved"))


def read(name):
    return json.loads(Path(name).read_text())


def unpickled(kind):
    return pickle.loads(Path(f"{kind}.pickle").read_bytes())


def test_python_names_and_arguments_stay():
    now = surface.python_surface(surface.public_objects())
    for name, old in read("surface.json")["python"].items():
        assert name in now
        new = now[name] or []
        by_place = [argument[0] for argument in new if argument[1] == "POSITIONAL_OR_KEYWORD"]
        defaults = {argument: default for argument, _, default in new}
        for place, (argument, kind, default) in enumerate(old or []):
            assert kind != "POSITIONAL_OR_KEYWORD" or by_place[place] == argument, name
            assert argument in defaults, name
            # None may stand for a default that depends on other arguments.
            assert default == "<required>" or defaults[argument] in (default, None), name
        required = {a for a, kind, d in new if d == "<required>" and not kind.startswith("VAR")}
        assert required <= {a for a, _, d in old or [] if d == "<required>"}, name


def test_flags_and_their_choices_stay():
    now = surface.command_surface()
    for command, flags in read("surface.json")["commands"].items():
        for flag, choices in flags.items():
            assert set(choices) <= set(now[command][flag] or choices), (command, flag)


def test_json_keys_stay():
    kinds = [kind for kind in surface.COMMAND_LINES if Path(f"{kind}.json").exists()]
    assert len(kinds) >= 11
    if sys.platform == "win32":  # tried under Wine, which cannot load `tokenizers`
        kinds = [kind for kind in kinds if kind not in ("training", "audit")]
    for kind, old in {kind: read(f"{kind}.json") for kind in kinds}.items():
        new = printed(*surface.COMMAND_LINES[kind])
        assert new["format"] == old["format"]
        assert surface.json_keys(old) <= surface.json_keys(new), kind


def test_files_open():
    assert cfl.check("result.json", require_proof=True).proved_optimal
    assert cfl.Result.load("result.json").objective == 10
    assert printed("solve", "instance.json")["objective"] == 10
    assert cfl.LambdaPath.load("path.json").breakpoints == (Fraction(2, 3), 1, 3)
    vectorizer = cfl.CFLVectorizer.load("features/dictionary.json")
    assert vectorizer.transform(["aabbaabab"]).sum() == 9


def test_later_kinds_of_files_keep_their_proofs():
    names = ("result", "ruled", "vocabulary", "escaped", "proved_path", "no_cover")
    for path in filter(Path.exists, (Path(f"{name}.json") for name in names)):
        assert cfl.check(path, require_proof=True), path


def test_a_sweep_resumes_from_its_rows():
    rows = set(Path("sweep/rows").iterdir())
    for path in rows:  # a mark that only a row which is read back can have
        saved = read(path)
        saved["row"]["pointer_count"] = 777
        path.write_text(json.dumps(saved))
    resumed = printed("sweep", *TEXT, "--lam", "1/2,1", "--out", "sweep")
    assert [row["pointer_count"] for row in resumed["rows"]] == [777, 777]


def test_a_suite_resumes_from_its_rows():
    seconds = sorted(read(path)["row"]["seconds"] for path in Path("suite/.suite-rows").iterdir())
    resumed = printed("validate", "--suite", *TEXT, "--method", "greedy", "--out", "suite")
    assert len(seconds) == 3 and sorted(row["seconds"] for row in resumed["rows"]) == seconds


def test_pickles_have_every_public_attribute():
    objects = surface.public_objects()
    for kind in (path.stem for path in Path().glob("*.pickle")):
        old, fresh = unpickled(kind), objects[kind]
        assert type(old) is type(fresh)
        assert [n for n in dir(fresh) if not n.startswith("_") and not hasattr(old, n)] == []


def test_pickled_answers_work():
    result, fresh = unpickled("Result"), surface.public_objects()
    assert (result.problem, result.objective) == (fresh["Result"].problem, 10)
    assert cfl.check(result, require_proof=True) and cfl.check(result.to_json())
    assert cfl.solve(result.problem.with_lam(3), warm_start=result).objective == 18
    assert cfl.solve(unpickled("Problem")).objective == cfl.solve(fresh["Problem"]).objective
    assert unpickled("Corpus") == fresh["Corpus"] and unpickled("Corpus").ids == ("x", "y")
    assert unpickled("Relaxation").to_json()["objective"] == pytest.approx(28 / 3)
    assert unpickled("LambdaPath").to_json()["max_gap"]["low"] == "1/15"
    assert unpickled("Validation").to_json()["moves"] and unpickled("Verdict").proved_optimal


def test_a_pickled_vectorizer_transforms_and_refits():
    from sklearn.base import clone

    vectorizer, texts = unpickled("CFLVectorizer"), ["to be or not to be"] * 2
    counts = vectorizer.transform(texts)
    assert counts.sum() > 0 and counts[:, -1].sum() == 0
    assert clone(vectorizer).fit(texts).gap_ == vectorizer.gap_


def test_a_method_written_as_the_manual_showed_runs():
    from cfl_opt.cover import tiling

    from cfl_opt.solvers.run import Options, Run

    run = Run(cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char")), Options("pieces"))
    for width in range(1, run.problem.longest + 1):
        run.checkpoint()
        run.propose(tiling(run.problem.corpus, width))
    run.raise_bound(Fraction(1))
    assert run.finish("converged").objective == 6

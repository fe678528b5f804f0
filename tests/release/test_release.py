"""Programs written against a release keep working, and its files keep opening."""

import json
import pickle
import pickletools
import shutil
import sys
from contextlib import chdir
from fractions import Fraction
from pathlib import Path

import pytest
from release import surface
from release.surface import TEXT, printed

import cfl_opt as cfl
from cfl_opt._support.moved import MOVED

RELEASES = sorted((Path(__file__).parent / "saved").iterdir())
CHANGELOG = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")

# What has changed on purpose. CHANGELOG.md must name each.
NEW_DEFAULTS = {
    ("cfl_opt.check", "require_proof"): True,
    ("cfl_opt.solve", "prove"): None,
    ("cfl_opt.CFLVectorizer", "uncovered"): "ignore",
}
GONE_NAMES = {"Validation.status", "Counterexample.status"}
GONE_FLAGS = {"--special-token"}
GONE_KEYS = {
    "validation": {"status"},
    "suite": {"rows.status"},
    "worst": {"rows.status"},
    "counterexample": {"instance", "validation", "cases.validation.status"},
}


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """Today's public objects, and what today's commands print."""
    with chdir(tmp_path_factory.mktemp("today")):
        objects, lines = surface.public_objects(), surface.COMMAND_LINES
        return objects, {kind: printed(*lines[kind]) for kind in lines if can_run(kind)}


def can_run(kind):
    """Windows is tried under Wine, which cannot load `tokenizers`."""
    return sys.platform != "win32" or kind not in ("training", "audit")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "saved"))


def read(name):
    return json.loads(Path(name).read_text())


def unpickled(kind):
    return pickle.loads(Path(f"{kind}.pickle").read_bytes())


def test_the_changelog_names_what_changed_on_purpose():
    names = {*(argument for _, argument in NEW_DEFAULTS), *GONE_NAMES, *GONE_FLAGS}
    for name in names.union(*GONE_KEYS.values()):
        assert f"`{name.rpartition('.')[2]}" in CHANGELOG
    assert f"## {cfl.__version__}\n" in CHANGELOG


def test_python_names_and_arguments_stay(release, today):
    now, then = surface.python_surface(today[0]), read("surface.json")["python"]
    Path("words.txt").write_text("to be")
    assert then.keys() - now.keys() <= GONE_NAMES
    for name in then.keys() & now.keys():
        old = then[name]
        new = now[name] or []
        by_place = [argument[0] for argument in new if argument[1] == "POSITIONAL_OR_KEYWORD"]
        defaults = {argument: default for argument, _, default in new}
        for place, (argument, kind, default) in enumerate(old or []):
            if name == "cfl_opt.read_corpus" and kind == "KEYWORD_ONLY":  # it passes them on
                assert cfl.read_corpus("words.txt", **{argument: default}).token_count == 2
                continue
            assert kind != "POSITIONAL_OR_KEYWORD" or by_place[place] == argument, name
            assert argument in defaults, name
            # None may stand for a default that depends on other arguments.
            kept = default == "<required>" or defaults[argument] in (default, None)
            assert kept or defaults[argument] == NEW_DEFAULTS[name, argument], name
        required = {a for a, kind, d in new if d == "<required>" and not kind.startswith("VAR")}
        assert required <= {a for a, _, d in old or [] if d == "<required>"}, name


def test_flags_and_their_choices_stay(release):
    now = surface.command_surface()
    for command, flags in read("surface.json")["commands"].items():
        for flag in flags.keys() - GONE_FLAGS:
            choices = flags[flag]
            assert set(choices) <= set(now[command][flag] or choices), (command, flag)


def test_json_keys_stay(release, today):
    kinds = [kind for kind in today[1] if Path(f"{kind}.json").exists()]
    assert len(kinds) >= 11
    for kind in kinds:
        old, new = read(f"{kind}.json"), today[1][kind]
        assert new["format"] == old["format"]
        gone = tuple(f"{key}." for key in GONE_KEYS.get(kind, ()))
        lost = surface.json_keys(old) - surface.json_keys(new)
        assert {key for key in lost if not f"{key}.".startswith(gone)} == set(), kind


def test_files_open(release):
    assert cfl.check("result.json", require_proof=True).proved_optimal
    assert cfl.Result.load("result.json").objective == 10
    assert printed("solve", "instance.json")["objective"] == 10
    assert cfl.LambdaPath.load("path.json").breakpoints == (Fraction(2, 3), 1, 3)
    vectorizer = cfl.CFLVectorizer.load("features/dictionary.json")
    assert vectorizer.transform(["aabbaabab"]).sum() == 9


def test_later_kinds_of_files_keep_their_proofs(release):
    names = ("result", "ruled", "vocabulary", "escaped", "proved_path", "no_cover")
    for path in filter(Path.exists, (Path(f"{name}.json") for name in names)):
        assert cfl.check(path, require_proof=True), path


def test_a_sweep_resumes_from_its_rows(release):
    rows = set(Path("sweep/rows").iterdir())
    for path in rows:  # a mark that only a row which is read back can have
        saved = read(path)
        saved["row"]["pointer_count"] = 777
        path.write_text(json.dumps(saved))
    resumed = printed("sweep", *TEXT, "--lam", "1/2,1", "--out", "sweep")
    assert [row["pointer_count"] for row in resumed["rows"]] == [777, 777]


def test_a_suite_resumes_from_its_rows(release):
    seconds = sorted(read(path)["row"]["seconds"] for path in Path("suite/.suite-rows").iterdir())
    resumed = printed("validate", "--suite", *TEXT, "--method", "greedy", "--out", "suite")
    assert len(seconds) == 3 and sorted(row["seconds"] for row in resumed["rows"]) == seconds


def test_finished_folders_pass_the_check(release):
    for evidence in Path("finished").glob("*/evidence"):
        assert cfl.check(evidence.parent), evidence


def test_each_command_may_write_its_finished_files_again(release, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda self, path, **_: path.touch())
    for name, arguments in surface.FINISHED.items():
        if Path("finished", name).exists() and (name != "model" or can_run("training")):
            assert printed(*arguments)["format"], name


def test_pickles_have_every_public_attribute(release, today):
    fresh = {path.stem: unpickled(path.stem) for path in Path().glob("*.pickle")}
    used = pickle.loads(Path("used.pickles").read_bytes())
    for kind, old in (*fresh.items(), *used.items()):
        new = today[0][kind]
        assert type(old) is type(new)
        assert [n for n in dir(new) if not n.startswith("_") and not hasattr(old, n)] == []
        surface.use(old)


def test_pickled_inputs_and_refusals_open(release):
    if not Path("others.pickles").exists():
        pytest.skip("this release had no such classes")
    others = pickle.loads(Path("others.pickles").read_bytes())
    assert others.pop("Files") == cfl.vocab.Files("text.txt", lines=True)
    for refusal in others.values():
        assert isinstance(refusal, cfl.vocab.NoBoundError) and "it drops spaces" in str(refusal)


def test_every_moved_module_is_named_by_a_saved_pickle():
    saved = b"".join(path.read_bytes() for folder in RELEASES for path in folder.glob("*.pickle*"))
    assert [name for name in MOVED if f"cfl_opt.{name}".encode() not in saved] == []


def test_use_adds_nothing_to_a_pickle(today):
    caches = {}
    for kind, value in today[0].items():
        before = words_in_pickle(value) - {"EffectiveCosts", "Rules", "Trie"}
        surface.use(value)
        caches[kind] = words_in_pickle(value) - before
    assert {kind: words for kind, words in caches.items() if words} == {}


def words_in_pickle(value):
    """The names of its classes and fields, among other text."""
    return {word for _, word, _ in pickletools.genops(pickle.dumps(value)) if isinstance(word, str)}


def test_pickled_answers_work(release, today):
    result, fresh = unpickled("Result"), today[0]
    assert (result.problem, result.objective) == (fresh["Result"].problem, 10)
    assert cfl.check(result, require_proof=True) and cfl.check(result.to_json())
    assert cfl.solve(result.problem.with_lam(3), warm_start=result).objective == 18
    assert cfl.solve(unpickled("Problem")).objective == cfl.solve(fresh["Problem"]).objective
    assert unpickled("Corpus") == fresh["Corpus"] and unpickled("Corpus").ids == ("x", "y")
    assert unpickled("Relaxation").to_json()["objective"] == pytest.approx(28 / 3)
    assert unpickled("LambdaPath").to_json()["max_gap"]["low"] == "1/15"
    assert unpickled("Validation").to_json()["moves"] and unpickled("Verdict").proved_optimal


def test_a_pickled_vectorizer_transforms_and_refits(release):
    from sklearn.base import clone

    vectorizer, texts = unpickled("CFLVectorizer"), ["to be or not to be"] * 2
    counts = vectorizer.transform(texts)
    assert counts.sum() > 0 and counts[:, -1].sum() == 0
    assert clone(vectorizer).fit(texts).gap_ == vectorizer.gap_

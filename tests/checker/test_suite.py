"""`check` on a suite's folder."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cli.running import run
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.formats import suite, summary
from cfl_opt.formats.evidence import checksum

SAVED = Path(__file__).parents[1] / "fixtures" / "suite-folder-v1"
TOYS = {"=one": char_problem("manamana", lam="1/3"), "run": char_problem("aaaaa", "aa", k=2)}
PAIRS = "evidence/solutions/1-pairs/2-run.json"
REFERENCE = "evidence/references/1-one.json"


def pairs(problem, report):
    report(
        {
            "dictionary": [*problem.corpus.documents, "a"],
            "prices": [0.25] * problem.corpus.token_count,
        }
    )
    report({"dictionary": [], "weights": [[]] * len(problem.corpus), "lower_bound": 5})
    if problem.k == 2:
        return {"dictionary": ["aa"], "pointers": [[[0, 0], [2, 0], [3, 0]], [[0, 0]]]}
    pointers = [[0, 0], [2, 1], [3, 2], [4, 0], [6, 1]]
    return {"dictionary": ["ma", "na", "a"], "pointers": [pointers]}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    solvers = {"pairs": pairs, "a,\r\n\ud800": lambda _: ["aa"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_cache_path", lambda _: folder / "cache")
        patch.setattr("cfl_opt.plots.style.publish", lambda *_: None)
        cfl.validate_suite(solvers, TOYS, timeout=None, out=folder / "out")
    return folder / "out"


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


def edit(folder, name, change, reseal=False):
    """With `reseal`, the checksum is mended, so that only the mathematics can object."""
    value = json.loads((folder / name).read_text())
    change(value)
    (folder / name).write_text(json.dumps(value, indent=1))
    if reseal:
        edit(folder, "evidence/index.json", lambda x: x["sha256"].update({name: checksum(value)}))


def edit_table(path, change):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    change(rows)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)


def refusal(folder):
    return run("check", str(folder), status=1).stdout.partition("REFUSED: ")[2]


def test_a_folder_passes_however_its_files_are_laid_out(folder):
    edit(folder, PAIRS, lambda _: None)
    edit_table(folder / "suite.csv", lambda rows: rows[1].__setitem__(2, "8.0"))
    lines = run("check", str(folder), "--require-proof").stdout.splitlines()
    assert "verified: the optimum of 2 of the 2 problems" in lines
    assert "only asserted: the failures in 1 rows" in lines
    assert any(line.startswith("only asserted: the seconds") for line in lines)


@pytest.mark.parametrize("name", ["summary.tex", "instances.tex"])
def test_latex_may_be_restyled_but_no_cell_may_change(folder, name):
    text = (
        (folder / name).read_text().replace(r"\hline", r"\midrule % a rule").replace(" & ", "  &")
    )
    (folder / name).write_text(f"\\begin{{table}}\n{text}\\caption{{1 \\& 2}}\\end{{table}}")
    assert cfl.check(folder)
    (folder / name).write_text(text.replace("&1/3", "&1/4", 1))
    assert refusal(folder).startswith(f"row 2 of {name} should be")


def test_a_saved_folder_passes_with_no_solver_and_no_kernel():
    code = "import sys, cfl_opt; assert cfl_opt.check(sys.argv[1], require_proof=True); "
    code += "print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, SAVED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    unwanted = ("cfl_opt.solv", "cfl_opt.kernels", "numba", "highspy")
    assert not [name for name in done.stdout.split() if name.startswith(unwanted)]


@pytest.mark.parametrize("name", [name for name in summary.TABLES if name.endswith(".csv")])
def test_a_change_in_any_column_is_refused(folder, name):
    columns = []

    def change(rows):
        columns.extend(rows[0])
        rows[1] = ["1" + cell for cell in rows[1]]

    edit_table(folder / name, change)
    places = [claim.partition(" is ")[0] for claim in cfl.check(folder).refused]
    rest = [f"{len(columns) - 20} more cells differ"] if len(columns) > 20 else []
    assert places == [f"{column} in row 1 of {name}" for column in columns[:20]] + rest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.pop(), "has 3 rows, not 4"),
        (lambda rows: rows.append(rows[1]), "has 5 rows, not 4"),
        (lambda rows: rows[1].pop(), f"has {len(suite.COLUMNS) - 1} cells"),
        (lambda rows: rows[0].reverse(), "must begin with the header"),
    ],
)
def test_a_table_of_another_shape_is_refused(folder, change, message):
    edit_table(folder / "suite.csv", change)
    assert message in refusal(folder)


@pytest.mark.parametrize("name", [name for name in summary.TABLES if name.endswith(".tex")])
def test_a_change_in_a_latex_table_is_refused(folder, name):
    before, end, after = (folder / name).read_text().rpartition(r" \\")
    (folder / name).write_text(f"{before}1{end}{after}")
    assert f"of {name} should be" in refusal(folder)


def test_every_file_is_needed(folder):
    for path in [*folder.glob("evidence/*/**/*.json"), *(folder / name for name in summary.TABLES)]:
        aside = path.rename(folder / "aside")
        assert path.name in cfl.check(folder).refused[0]
        aside.rename(path)


def test_every_pointer_is_needed_as_it_is(folder):
    paths = *folder.glob("evidence/references/*"), *folder.glob("evidence/solutions/*/*")
    names = [path.relative_to(folder).as_posix() for path in paths]
    assert len(names) == 6
    for name in names:
        saved = (folder / name).read_text()
        for place in range(len(json.loads(saved)["pointers"][0])):
            value = json.loads(saved)
            value["pointers"][0][place][0] -= 1  # in aaaaa, that can be as good a cover
            (folder / name).write_text(json.dumps(value))
            assert cfl.check(folder).refused == (f"{name} has changed since the suite was run",)
        (folder / name).write_text(saved)


def claim_seven(result):
    result.update(objective=7, lower_bound=7, exact={"objective": "7", "lower_bound": "7"})


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (PAIRS, lambda x: x["pointers"][0].pop(), "nothing covers token 4"),
        (PAIRS, lambda x: x.update(dictionary=[["b", "b"]]), "another corpus"),
        (REFERENCE, claim_seven, "the file says that the cover costs 7"),
        (REFERENCE, lambda x: x["proof"].update(denominator=10**15), "proves"),
        ("evidence/relaxations/1-one.json", lambda x: x["lp"].update(objective=4), "is not 4"),
        ("evidence/instances/1-one.json", lambda x: x.update(lam="1/2"), "another k, λ"),
    ],
)
def test_false_evidence_is_refused_whatever_its_checksum(folder, name, change, message):
    edit(folder, name, change, reseal=True)
    assert message in refusal(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row.pop("encoded"), "not the cheapest parse"),
        (lambda row: row.update(encoded=REFERENCE), "not the cheapest parse"),
        (lambda row: row.update(solution=REFERENCE, encoded=None), "misstates the cost"),
        (lambda row: row["steps"][0].__setitem__(1, "100"), "does not cost 100"),
        (lambda row: row["steps"].append(row["steps"][-1]), "out of order"),
        (lambda row: row["steps"][0][2].pop(), "nothing covers"),
        (lambda row: row["steps"][-1].__setitem__(0, 99), "seconds_to_best in row 1"),
        (lambda row: row["fractional_steps"][0].__setitem__(1, "1"), "does not cost 1"),
        (lambda row: row.update(proved_bound="4"), "do not prove 4"),
        (lambda row: row.update(claimed_bound=1), "false_claims in row 1"),
        (lambda row: row.update(seed=1), "each solver, problem and seed"),
        (lambda row: row.update(solution=None, costs=["1", "1"]), "below its lower bound"),
    ],
)
def test_a_false_index_is_refused(folder, change, message):
    edit(folder, "evidence/index.json", lambda index: change(index["solvers"]["pairs"][0]))
    assert message in refusal(folder)


def test_rows_resumed_without_their_solutions_are_only_asserted(tmp_path, monkeypatch):
    monkeypatch.setattr("cfl_opt.plots.style.publish", lambda *_: None)
    saved = Path(__file__).parents[1] / "release" / "saved" / "0.1.0" / "suite"
    folder = str(shutil.copytree(saved, tmp_path / "out"))
    text = ("--text", "aabbaabab", "--unit", "char", "-k", "3")
    run("validate", "--suite", *text, "--method", "greedy", "--out", folder)
    assert (
        run("check", folder, "--no-require-proof").stdout.count("whose solution was not saved") == 3
    )
    run("check", folder, "--require-proof", status=1)


def test_another_folder_is_bad_input(folder):
    assert "has no evidence/index.json" in run("check", str(folder.parent), status=2).stderr
    assert "its own instances" in run("check", str(folder), "--text", "a", status=2).stderr
    edit(folder, "evidence/index.json", lambda x: x["cases"][0].update(instance="../other.json"))
    assert "malformed" in run("check", str(folder), status=2).stderr

import json
import shutil
from itertools import chain
from pathlib import Path

import pytest
from helpers import char_problem, escape_problems, feasible_problems

import cfl_opt as cfl

FIXTURE = Path(__file__).parents[1] / "fixtures" / "sweep-folder-v1"


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("cfl_opt.plots.style.publish", lambda *_: None)


def test_sweeps_are_proved_under_every_rule(tmp_path):
    problems = chain(feasible_problems(6, tokens=10), escape_problems(4, tokens=10))
    for number, problem in enumerate(problems):
        table = cfl.sweep(problem, [0, "1/3", 2], out=tmp_path / str(number))
        assert cfl.check(tmp_path / str(number), require_proof=True).proved_optimal
        assert (
            table["objective"][2] == cfl.solve(problem.with_lam(2), "brute", prove=False).objective
        )


def test_rows_with_no_cover_are_proved_and_resumed(tmp_path):
    problem = char_problem("manamana", k=3, overlap=False)
    for budgets in ([0, 1], [0, 1, 2]):
        table = cfl.sweep(problem, max_strings=budgets, out=tmp_path, prove=True)
        assert cfl.check(tmp_path, require_proof=True).proved_optimal
    assert table["status"].tolist() == ["infeasible", "infeasible", "optimal"]


def test_proofs_need_a_folder_and_a_folder_needs_proofs(tmp_path):
    with pytest.raises(cfl.InputError, match="--out"):
        cfl.sweep(char_problem("abab"), [1], prove=True)
    problem = char_problem("abab")
    cfl.sweep(problem, [1], out=tmp_path, prove=False)
    with pytest.raises(cfl.InputError, match="sweep --out"):
        cfl.check(tmp_path)
    cfl.sweep(problem, [1, 2], out=tmp_path)  # which resumes the first row
    assert "nothing proves row 1," in cfl.check(tmp_path).refused[0]
    assert cfl.check(tmp_path, require_proof=False).ok
    cfl.sweep(problem, [1, 2], out=tmp_path, prove=True)
    assert cfl.check(tmp_path).proved_optimal
    latex = tmp_path / "sweep.tex"
    latex.write_text(latex.read_text().replace("1 & 4 &", "1 & 3 &"))
    assert "row 2 of sweep.tex" in cfl.check(tmp_path).refused[0]


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda rows: rows[2]["lp"].update(objective=9.0), "cost of the LP"),
        (lambda rows: rows[2]["w"].pop(), "cover"),
        (lambda rows: rows[2]["prices"].update(denominator=2**70), "do not bound"),
        (lambda rows: rows[0].update(max_strings=2), "infeasible"),
        (lambda rows: rows[2].update(ilp=rows[0]["ilp"]), "another"),
        (lambda rows: rows.pop(), "rows"),
    ],
)
def test_false_evidence_is_refused(tmp_path, tamper, message):
    index = shutil.copytree(FIXTURE, tmp_path / "out") / "evidence" / "sweep.json"
    value = json.loads(index.read_text())
    tamper(value["cases"])
    index.write_text(json.dumps(value))
    assert message in cfl.check(tmp_path / "out").refused[0]


def test_a_changed_cell_is_refused(tmp_path):
    assert cfl.check(FIXTURE, require_proof=True).proved_optimal
    table = shutil.copytree(FIXTURE, tmp_path / "out") / "sweep.csv"
    table.write_text(table.read_text().replace(",10,10,", ",9,9,"))
    assert "objective in row 3" in cfl.check(tmp_path / "out").refused[0]


@pytest.mark.parametrize("reason", ["banana", "time_limit", "infeasible"])
def test_a_stop_reason_must_fit_its_status_though_both_files_agree(tmp_path, reason):
    out = shutil.copytree(FIXTURE, tmp_path / "out")
    index, table = out / "evidence" / "sweep.json", out / "sweep.csv"
    value = json.loads(index.read_text())
    value["cases"][2]["lp"]["stop_reason"] = reason
    index.write_text(json.dumps(value))
    before, _, after = table.read_text().rpartition("proved")
    table.write_text(before + reason + after)
    assert "no stop reason for the status optimal" in cfl.check(out).refused[0]

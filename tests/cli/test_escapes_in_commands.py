"""Each command that states a problem keeps its escapes and its costs."""

from pathlib import Path

import pytest
from cli.running import as_json, run

# `ab` costs 1 + 2, its three pointers 3, and the escape of `x` 5/2.
TEXT = ("--text", "ababxab", "--unit", "char", "-k", "2", "--max-strings", "1")
PROBLEM = (*TEXT, "--escape", "5/2", "--costs", "string=1,token=1,pointer=1")
OPTIMUM = 8.5


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_result_is_checked_decoded_shown_and_exported():
    assert as_json("solve", *PROBLEM, "--prove", "-o", "r.json")["objective"] == OPTIMUM
    run("check", "r.json", "--require-proof")
    assert run("decode", "r.json").stdout == "ababxab"
    run("show", "r.json", "-o", "r.html")
    assert "1 escape" in Path("r.html").read_text(encoding="utf-8")
    run("export", *PROBLEM, "-o", "instance.json")
    assert as_json("solve", "instance.json", "--method", "brute")["objective"] == OPTIMUM


def test_analyses():
    assert as_json("relax", *PROBLEM)["objective"] == OPTIMUM
    assert as_json("optima", *PROBLEM)["dictionaries"] == [[["a", "b"]]]
    (row,) = as_json("sweep", *PROBLEM, "--lam", "1")["rows"]
    assert row["objective"] == row["lp_objective"] == OPTIMUM
    segments = as_json("path", *PROBLEM)["segments"]
    lines = [(line["dictionary_cost"], line["pointer_cost"]) for line in segments]
    assert lines == [("0", "35/2"), ("3", "11/2")]


def test_a_solution_is_judged():
    Path("a.txt").write_text("a\n")
    report = run("validate", *PROBLEM, "--solution", "a.txt").stdout.split()
    assert report[report.index("cost") + 1] == "15"
    assert float(report[report.index("optimum") + 1]) == OPTIMUM


def test_features_leave_out_what_is_written_out():
    run("features", *PROBLEM, "--lam", "1", "--out", "out")
    _, *rows = Path("out/features.csv").read_text().splitlines()
    assert [row.split(",")[1] for row in rows] == ["ab"]

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from cfl_opt.analysis.path import tracing
from cfl_opt.cli.main import main

MANAMANA = "--text manamana --unit char -k 8 --threads 1"
OPENINGS = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "html": b"<!doctype html>"}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, status=0):
    outcome = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome


def test_path_prints_its_breakpoints():
    assert "4 + 2 λ" in run(f"path {MANAMANA}").stdout
    printed = json.loads(run(f"path {MANAMANA} --json").stdout)
    assert (printed["breakpoints"], len(printed["segments"])) == (["1/6", "4"], 3)
    printed = json.loads(run(f"path {MANAMANA} --from 1 --to 5e0 --no-lp --json").stdout)
    assert (printed["breakpoints"], printed["lp"]) == (["4"], None)


def test_a_saved_path_is_shown(tmp_path):
    run(f"path {MANAMANA} -o p.json -o p.csv -o p.html")
    assert pd.read_csv("p.csv").query("program == 'ILP'").pointer_cost.tolist() == [8, 2, 1]
    run("show p.json -o again.html")
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "p.html").read_bytes()
    run("show p.json -o p.png")
    run("show p.json --lam 1 -o one.html")
    assert "Cost 6 =" in (tmp_path / "one.html").read_text(encoding="utf-8")


def test_ctrl_c_saves_the_path_so_far(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(tracing.Search, "trace", interrupt)
    assert "not proved" in run(f"path {MANAMANA} -o p.json", status=130).stdout
    assert json.loads((tmp_path / "p.json").read_text())["stop_reason"] == "interrupted"


@pytest.mark.parametrize(
    ("picture", "suffix"),
    [("solution", "pdf"), ("fractional", "png"), ("matrix", "svg"), ("proof", "html")],
)
def test_show_writes_each_kind_of_file(tmp_path, picture, suffix):
    run(f"solve {MANAMANA} -o r.json")
    run(f"show r.json --picture {picture} -o new/r.{suffix}")
    assert (tmp_path / "new" / f"r.{suffix}").read_bytes().startswith(OPENINGS[suffix])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"path {MANAMANA} -o p.txt", "must end in"),
        (f"path {MANAMANA} --from 2 --to 1", "backwards"),
        ("show missing.json -o r.png", "cannot read"),
        ("show r.json -o r.jpeg", "must end in"),
        ("show r.json --lam 1 -o r.png", "saved path"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, line, cause):
    (tmp_path / "r.json").write_text("{}")
    (message,) = run(line, status=2).stderr.splitlines()
    assert cause in message

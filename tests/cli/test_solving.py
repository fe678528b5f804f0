import csv
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from cli.running import MANAMANA, as_json, run

import cfl_opt as cfl
from cfl_opt.cli.main import COMMANDS


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_help_and_version_load_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "cfl_opt", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in shown.stdout for name in COMMANDS)
    assert "click" in shown.stderr
    assert "numpy" not in shown.stderr
    assert run("--version").stdout == f"cfl-opt {cfl.__version__}\n"


def test_solve_shows_the_pointers_and_the_dictionary():
    lines = [" ".join(line.split()) for line in run("solve", *MANAMANA).stdout.splitlines()]
    assert {"mana | mana", "mana 2 4", "status optimal", "objective 6 = 4 + λ × 2"} <= set(lines)
    assert "aba ~ aba" in run("solve", "--text", "ababa", "--text", "aba", "--unit", "char").stdout


def test_a_terminal_shows_progress():
    outcome = run("solve", *MANAMANA, "--json", env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "best 6  bound 6  gap 0%" in outcome.stderr
    assert json.loads(outcome.stdout)["objective"] == 6


@pytest.mark.parametrize("command", ["solve", "relax"])
def test_tokens_stay_text(command):
    record = {"id": "\x1b[2J", "tokens": ["[/b]", ":smile:", "\x1b[31m", "\ud800"]}
    shown = run(command, "-", "-k", "1", input=f"{json.dumps(record)}\n" * 2).stdout
    assert all(token in shown for token in ("[/b]", ":smile:", r"\u001b[31m", r"\ud800"))
    assert "\x1b" not in shown


def test_a_console_without_unicode():
    command = [sys.executable, "-m", "cfl_opt", "solve", "--text", "é", "--method", "brute"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert rb"\xe9" in subprocess.check_output(command, env=environment)


@pytest.mark.parametrize(
    ("unit", "content"), [("char", "a  b\t\r\n▁\0 a  b".encode()), ("byte", b"\xc3\n\xc3\xa9")]
)
def test_decode_gives_the_file_back(unit, content):
    Path("in.txt").write_bytes(content)
    run("solve", "in.txt", "--unit", unit, "-o", "new/result.json")
    assert run("decode", "new/result.json").stdout_bytes == content


def test_decode_to_json_lines_is_input_again():
    run("solve", "--text", "a\nb", "--text", "", "--unit", "char", "-o", "result.json")
    assert "line breaks" in run("decode", "result.json").stderr
    run("decode", "result.json", "-o", "back.jsonl")
    assert cfl.read_corpus("back.jsonl", "char").documents == (("a", "\n", "b"), ())


def test_an_instance_brings_its_settings_and_options_override_them():
    run("export", *MANAMANA, "--lam", "8", "-o", "instance.json")
    assert as_json("solve", "instance.json")["objective"] == 16
    assert as_json("solve", "-", input=Path("instance.json").read_text())["objective"] == 16
    assert as_json("solve", "instance.json", "-k", "4")["objective"] == 20
    assert as_json("solve", "instance.json", "--costs", "constant")["objective"] == 9
    assert as_json("relax", "instance.json", "--lam", "0")["objective"] == 3


def test_an_instance_keeps_its_table_of_costs():
    corpus = cfl.Corpus.from_texts(["a a"])
    cfl.export(cfl.Problem(corpus, string_cost=lambda s: 10 * len(s)), "instance.json")
    assert as_json("solve", "instance.json", "--lam", "2")["objective"] == 14
    assert as_json("solve", "instance.json", "-k", "1")["objective"] == 12


def test_the_main_job():
    outcome = run("sweep", "--sample", "--lam", "1/2,1", "--threads", "1", "--out", "out")
    rows = list(csv.DictReader(Path("out/sweep.csv").read_text().splitlines()))
    assert [(row["lam"], row["status"]) for row in rows] == [("0.5", "optimal"), ("1", "optimal")]
    assert all(float(row["lp_objective"]) < float(row["objective"]) for row in rows)
    assert all(f" {row['objective']} " in outcome.stdout for row in rows)
    assert Path("out/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_limits_give_intervals():
    shown = run("sweep", "--sample", "--lam", "1", "--time-limit", "0").stdout
    assert "ILP: time_limit, LP: time_limit" in shown
    assert shown.count(" to ") == 3
    assert "between" in run("relax", "--sample", "--time-limit", "0").stdout


def test_ctrl_c_saves_the_best_and_exits_130(monkeypatch):
    def interrupted(*arguments, **options):
        return replace(cfl.solve(*arguments, **options), stop_reason="interrupted")

    monkeypatch.setattr("cfl_opt.cli.solve.solve", interrupted)
    outcome = run("solve", *MANAMANA, "-o", "result.json", "--json", status=130)
    assert json.loads(outcome.stdout)["objective"] == cfl.Result.load("result.json").objective == 6


@pytest.mark.parametrize("name", ["relax", "optima"])
def test_ctrl_c_saves_and_prints_an_unfinished_answer(name, monkeypatch):
    def interrupted(problem, **options):
        return replace(getattr(cfl, name)(problem, **options), stop_reason="interrupted")

    monkeypatch.setattr(f"cfl_opt.cli.{name}.{name}", interrupted)
    options = "--lam", "4", "--time-limit", "0", "-o", "answer.json"
    printed = as_json(name, *MANAMANA, *options, status=130)
    assert printed == json.loads(Path("answer.json").read_text())
    assert (printed["stop_reason"], printed["lam"]) == ("interrupted", "4")


def test_a_hint_for_text_without_spaces():
    assert "--unit char" in run("solve", "--text", "今天天气很好").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve gone.txt", "cannot read gone.txt"),
        ("solve", "give one of"),
        ("solve in.txt --sample", "give one of"),
        ("solve --text ...", "empty"),
        ("solve in.txt -k 0", "k must be"),
        ("solve in.txt -k x", "'-k'"),
        ("solve in.txt --lam -1", "negative"),
        ("solve in.txt --lam nan", "finite"),
        ("solve in.txt --time-limit nan", "time limit"),
        ("solve in.txt --method best", "'--method'"),
        ("solve --sample --method brute", "brute is limited"),
        ("solve in.txt -o in.txt/result.json", "cannot write"),
        ("solve in.txt -o in.txt", "it is the input"),
        ("sweep in.txt --out in.txt", "cannot write"),
        ("sweep in.txt --lam 1:2", "a range is"),
        ("sweep in.txt --jobs 0", "jobs must be"),
        ("export in.txt -o model.txt", "must end in"),
        ("decode in.txt", "not valid JSON"),
        ("slove", "No such command"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    Path("in.txt").write_text("a b")
    outcome = run(*arguments.split(), status=2)
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1)
    assert cause in outcome.stderr
    assert Path("in.txt").read_text() == "a b"


def test_a_wide_gap_is_called_unfinished_with_what_would_help():
    text = "".join(cfl.generators.random_text(700, "acgt").documents[0])
    bases = "solve", "--text", text, "--unit", "char"
    assert "unfinished" not in run("solve", *MANAMANA).stdout
    assert "unfinished" not in run(*bases, "--gap", "0.5").stdout
    assert "--time-limit" in run(*bases, "--time-limit", "0.01").stdout.partition("unfinished")[2]
    assert "exact" in run(*bases, "--method", "anytime").stdout.partition("unfinished")[2]

import json
from pathlib import Path

import click
import pytest
from cli.running import MANAMANA, as_json, run
from click.testing import CliRunner

import cfl_opt as cfl
from cfl_opt.cli import options
from cfl_opt.formats.instance import instance_from_json

CORPUS = cfl.Corpus.from_texts(["manamana"], unit="char")


@pytest.fixture(autouse=True)
def lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("na.txt").write_bytes(b"\xef\xbb\xbfna\r\n\r\n")
    Path("mana.json").write_text('["mana", ["a", "m"]]')
    Path("counts.csv").write_text("text;n\nmana;3,0\nna;1\n")


def stated(*arguments, **how):
    run("export", *arguments, "-o", "stated.json", **how)
    return instance_from_json(json.loads(Path("stated.json").read_text()))


@pytest.mark.parametrize(
    ("arguments", "rules"),
    [
        (["--no-overlap"], {"overlap": False}),
        (["--max-strings", "0", "--free-tokens"], {"max_strings": 0, "free_tokens": True}),
        (["--require", "na.txt", "--require", "mana.json"], {"require": ["na", "mana", "am"]}),
        (
            ["--forbid", "na.txt", "--allow", "mana.json"],
            {"forbid": ["na"], "allow": ["am", "mana"]},
        ),
        (["--costs", "pointers"], {"costs": "pointers"}),
        (["--escape", "1/2", "--costs", "string=3"], {"escape": 0.5, "costs": cfl.Costs(3)}),
    ],
)
def test_options_state_the_problem_that_python_does(arguments, rules):
    assert stated(*MANAMANA, *arguments) == cfl.Problem(CORPUS, 8, **rules)


def test_an_instance_keeps_what_no_option_overrides():
    corpus = cfl.Corpus.from_texts(["mana", "na"], unit="char", weights=[3, 1])
    problem = cfl.Problem(
        corpus, 4, 2, overlap=False, max_strings=3, free_tokens=True, forbid=["m"]
    )
    cfl.export(problem, "instance.json")
    assert stated("instance.json") == problem
    changed = problem.replace(k=3, costs="bits", overlap=True, free_tokens=False)
    assert (
        stated("instance.json", "-k3", "--costs=bits", "--overlap", "--no-free-tokens") == changed
    )
    assert stated("instance.json", "--forbid", "na.txt") == problem.replace(forbid=["na"])
    assert "takes the place" in run("export", "instance.json", "--forbid=na.txt", "-ob.json").stderr
    assert "no column" in run("solve", "instance.json", "--weight-column", "n", status=2).stderr


def test_weights_are_named_and_survive_decoding():
    table = ("counts.csv", "--unit", "char")
    assert not stated(*table).corpus.is_weighted
    result = as_json("solve", *table, "--weight-column", "n", "--method", "brute", "-o", "r.json")
    assert result["objective"] == 10  # mana and na cost 6, and their pointers 3 + 1
    run("decode", "r.json", "-o", "back.jsonl")
    back = cfl.read_corpus("back.jsonl", "char", weight_column="weight")
    assert back == cfl.Corpus.from_texts(["mana", "na"], unit="char", weights=[3, 1])
    assert "weights" in run("decode", "r.json").stderr


@pytest.mark.parametrize("rule", ["--require", "--forbid", "--allow"])
def test_an_output_never_replaces_a_list(rule):
    before = Path("mana.json").read_text()
    ended = run("solve", *MANAMANA, rule, "mana.json", "-o", "mana.json", status=2)
    assert "cannot write" in ended.stderr and Path("mana.json").read_text() == before


def test_standard_input_is_read_once():
    assert stated(*MANAMANA, "--require", "-", input="na\n").require == (("n", "a"),)
    assert "not both" in run("solve", "-", "--forbid", "-", input="na\n", status=2).stderr
    twice = run("solve", *MANAMANA, "--require", "-", "--allow", "-", input="na\n", status=2)
    assert "only once" in twice.stderr


def test_a_bad_list_is_named():
    Path("bad.json").write_text("[7]")
    assert "bad.json: a string" in run("solve", *MANAMANA, "--allow=bad.json", status=2).stderr


def test_a_command_may_keep_the_budget_to_itself():
    @click.command()
    @options.problem_options_without_budget
    @click.option("--max-strings")
    def command(source, max_strings):
        click.echo(f"{source.problem().rules.names} {max_strings}")

    ended = CliRunner().invoke(command, [*MANAMANA, "--no-overlap", "--max-strings", "1,2"])
    assert ended.output == "('overlap',) 1,2\n"


def test_a_list_that_cannot_apply_gets_a_note():
    Path("upper.txt").write_text("MANA\n")
    note = run("export", *MANAMANA, "--forbid=upper.txt", "-oa.json").stderr
    assert "lacks 1 of the 1 strings in upper.txt" in note and "'MANA'" in note


def test_the_report_shows_what_is_written_out():
    rules = "--no-overlap", "--max-strings", "1", "--escape", "2"
    report = run("solve", "--text", "ababxab", "--unit", "char", "-k", "2", *rules).stdout
    assert "ab | ab | (x) | ab" in report and "escapes      1" in report

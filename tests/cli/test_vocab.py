import gzip
import json
from pathlib import Path

import pytest
from cli.running import as_json, run
from vocab_oracles import library_count, write_bpe

from cfl_opt.cli import vocab

TOY = "word,count\nabc,10\nabd,10\nabe,10\nbc,10\nbd,10\nbe,10\n"
COUNTED = ("toy.csv", "--pattern", "none", "--column", "word", "--weight-column", "count")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.csv").write_text(TOY)
    Path("other.txt").write_text("abcbe")


def test_counted_words_give_a_result_that_check_verifies():
    done = run(
        "vocab", "train", *COUNTED, "--size", "259", "--held-out", "other.txt", "-o", "r.json"
    )
    for line in ("tokens           90", "bytes per token  1.6667", "3 tokens in 5 bytes"):
        assert line in done.stdout
    assert "too small" not in done.stderr
    verdict = as_json("check", "r.json", "--require-proof")
    assert (verdict["proved_optimal"], verdict["objective"]) == (True, 90)


def test_compressed_standard_input_with_progress_and_a_note(monkeypatch):
    monkeypatch.setattr(vocab, "SECONDS_PER_LINE", -1)
    done = run("vocab", "train", "-", "--size", "300", "--json", input=gzip.compress(b"to be to"))
    printed = json.loads(done.stdout)
    assert (printed["format"], printed["objective"]) == ("cfl-opt/result", 3)
    assert printed["vocab"]["training"]["bytes_per_token"] == 8 / 3
    assert (printed["vocab"]["too_small"], printed["vocab"]["held_out"]) == (True, None)
    assert "train: solving for 3 distinct words" in done.stderr
    assert "Note: the text is too small" in done.stderr


@pytest.mark.tokenizers
def test_export_and_audit():
    pytest.importorskip("tokenizers")
    text = ("--text", "[bold]é\x1b[0m [bold]é")
    done = run("vocab", "train", *text, "--size", "259", "--special", "<s>", "--export", "t.json")
    tokens = library_count("t.json", text[1:])
    assert f"exported file    {tokens} tokens" in done.stdout
    assert "of whole characters" in done.stdout
    done = run("vocab", "audit", "t.json", *text, "-o", "a.json", "--result", "r.json")
    assert "\x1b" not in done.stdout
    report = json.loads(Path("a.json").read_text())
    assert (report["format"], report["tokens"]) == ("cfl-opt/audit", tokens)
    assert as_json("check", "r.json", "--require-proof")["proved_bound"] == report["lower_bound"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--size", "300"], "give one of"),
        (["train", "other.txt"], "--size"),
        (["train", "other.txt", "--size", "300", "--held-out", "none.txt"], "No such file"),
        (["train", "other.txt", "--size", "300", "--export", "other.txt"], "it is the input"),
        (
            ["train", "--sample", "--size", "300", "--export", "a.json", "-o", "a.json"],
            "two things",
        ),
        (["train", "-", "--size", "300", "--held-out", "-"], "not both"),
        (["audit", "t.json", "other.txt", "-o", "t.json"], "it is the input"),
    ],
)
def test_bad_command_lines(arguments, message):
    write_bpe(Path("t.json"), [])
    assert message in run("vocab", *arguments, status=2).stderr

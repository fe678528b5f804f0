import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from cli.running import as_json, run
from fsst_oracles import block, restore

from cfl_opt import fsst

TEXT = b"\xef\xbb\xbfmanamana\r\n\r\nmanamana\r\n\xff\0mana"


@pytest.fixture(autouse=True)
def column(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("column").write_bytes(TEXT)


@pytest.mark.parametrize("flags", [(), ("--lines",)])
def test_a_file_is_written_checked_and_audited(flags, tmp_path):
    printed = as_json("fsst", "train", "column", "-o", "c.fsst", "--result", "r.json", *flags)
    content = Path("c.fsst").read_bytes()
    assert restore(content, tmp_path) == TEXT
    assert printed["bytes"] == printed["lower_bound"] == len(content)
    assert as_json("check", "r.json", "--require-proof")["proved_bound"] + 20 == len(content)
    report = as_json("fsst", "audit", "c.fsst", *flags)
    assert {report[key] for key in ("bytes", "best_parse", "best_known", "lower_bound")} == {
        len(content)
    }


def test_an_unfinished_search_says_what_would_help(monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.run.GRACE", 0)
    assert "More time (--time-limit)" in run("fsst", "train", "column", "--time-limit", "0").stdout
    printed = run("fsst", "train", "column").stdout
    assert "More time" not in printed and "No file was written: -o" in printed


@pytest.mark.parametrize(("verb", "source"), [("train", "column"), ("audit", "c.fsst")])
def test_the_first_version_of_the_json_keeps_its_fields(verb, source):
    Path("column").write_bytes(b"abcd" * 4)
    Path("c.fsst").write_bytes(block([b"ab", b"cd", b"zz", b"abc"], [3, 255, ord("d")] * 4))
    saved = json.loads((Path(__file__).parents[1] / f"fixtures/fsst-{verb}-v1.json").read_text())
    assert saved.items() <= (as_json("fsst", verb, source) | {"producer": "cfl-opt"}).items()


def test_each_block_gets_its_own_result(monkeypatch):
    monkeypatch.setattr(fsst, "BLOCK_BYTES", 20)
    printed = as_json("fsst", "train", "-", "--result", "r.json.gz", input=TEXT)
    bounds = [as_json("check", f"r-{number}.json.gz")["proved_bound"] for number in (1, 2)]
    assert printed["blocks"] == 2 and printed["lower_bound"] == sum(bounds) + 40


@pytest.mark.parametrize(
    ("name", "flags"), [("c.parquet", ()), ("c.jsonl", ()), ("c.csv", ("--column", "text"))]
)
def test_the_text_column_is_compressed_and_not_its_container(name, flags, tmp_path):
    table = pd.DataFrame({"text": ["the, red", "née"], "stars": [1, 2]})
    if name == "c.parquet":
        pytest.importorskip("pyarrow")
        table.to_parquet(name)
    table.to_json("c.jsonl", orient="records", lines=True)
    table.to_csv("c.csv", index=False)
    run("fsst", "train", name, *flags, "-o", "c.fsst")
    assert restore(Path("c.fsst").read_bytes(), tmp_path) == "the, red\nnée\n".encode()
    own_bytes = as_json("fsst", "train", name, "--format", "text", "--gap", "1")["text_bytes"]
    assert own_bytes == Path(name).stat().st_size


def test_a_sequence_of_many_lines_is_one_row(tmp_path):
    Path("genome.fasta").write_text(">one\n" + "AC\n" * 1500 + ">two\nGT\n")
    run("fsst", "train", "genome.fasta", "-o", "c.fsst", "--gap", "1")
    assert restore(Path("c.fsst").read_bytes(), tmp_path) == b"AC" * 1500 + b"\nGT\n"


def test_only_its_name_has_a_file_unpacked():
    """A block of 2,067,208 bytes begins as gzip's files do, and so may any input."""
    packed = gzip.compress(TEXT)
    for name, text in {"column.gz": TEXT, "column.bin": packed}.items():
        Path(name).write_bytes(packed)
        assert as_json("fsst", "train", name)["text_bytes"] == len(text)


def test_the_audit_says_what_the_parse_and_the_table_would_save():
    Path("c.fsst").write_bytes(block([b"ab", b"cd", b"zz", b"abc"], [3, 255, ord("d")] * 4))
    printed = run("fsst", "audit", "c.fsst").stdout
    assert "parse would save 9.76%" in printed and "a further 22% (proved)" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train column -o column", "it is the input"),
        ("train column -o same --result same", "two things"),
        ("train column -o notes.txt", "another kind of file"),
        ("audit c.fsst -o other.fsst", "another kind of file"),
        ("train column --result r.json", "cannot replace r-1.json"),
        ("train r-1.json", "--format text"),
        ("train missing", "cannot read missing"),
        ("audit column", "column is not an FSST file"),
    ],
)
def test_mistakes_are_named_and_lose_nothing(arguments, cause):
    for name in (names := ("column", "notes.txt", "other.fsst", "r-1.json")):
        Path(name).write_bytes(TEXT)
    assert cause in run("fsst", *arguments.split(), status=2).stderr
    assert {Path(name).read_bytes() for name in names} == {TEXT}

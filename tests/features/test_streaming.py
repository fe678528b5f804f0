"""`features --dictionary` in batches and on workers, with `transform` as the oracle."""

import csv
import json
import random
from pathlib import Path

import pytest
from cli.running import as_json, run
from scipy.io import mmread

from cfl_opt import CFLVectorizer
from cfl_opt.features import streaming
from cfl_opt.features.dictionary import Dictionary

SAVED = ("--dictionary", "saved.json")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_texts(name, texts):
    Path(name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def column(name):
    with Path("out/documents.csv").open(newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"binary": True, "uncovered": "count"},
        {"stop_words": ["d"]},
        {"counts": "pointers", "stop_words": ["d"]},
        {"counts": "pointers", "overlap": False},
    ],
)
def test_no_count_depends_on_where_batches_and_pieces_end(settings, monkeypatch):
    for seed in range(6):
        rng = random.Random(seed)

        def words(most, letters, rng=rng):
            return " ".join(rng.choices(letters, k=rng.randint(1, most)))

        texts = [words(rng.choice([3, 60]), "aaabbcd") for _ in range(6)] + ["", "a " * 30]
        vectorizer = CFLVectorizer(dictionary={words(4, "aab") for _ in range(5)}, **settings)
        vectorizer.save("saved.json")
        write_texts("texts.jsonl", texts)
        monkeypatch.setattr(streaming, "BATCH_TOKENS", rng.randint(3, 20))
        summary = as_json("features", "texts.jsonl", *SAVED, "--out", "out")
        matrix = mmread("out/matrix.mtx")
        assert matrix.data.all()
        assert matrix.toarray().tolist() == vectorizer.transform(texts).toarray().tolist()
        vectorizer.set_params(uncovered="count", binary=False)
        uncovered = vectorizer.transform(texts).toarray()[:, -1]
        assert column("uncovered") == list(map(str, uncovered))
        assert column("id") == list(map(str, range(len(texts))))
        assert summary["tokens"] == sum(len(text.split()) for text in texts)


@pytest.mark.parametrize(
    ("options", "text"),
    [([], "a a "), (["--lines"], "a a\n"), (["--counts=pointers"], "a a b "), (["--lines"], "!\n")],
)
def test_only_a_batch_is_counted_at_a_time(options, text, monkeypatch):
    sizes, tally = [], Dictionary.tally

    def spy(dictionary, corpus):
        sizes.append(max(corpus.token_count, len(corpus)))
        return tally(dictionary, corpus)

    monkeypatch.setattr(Dictionary, "tally", spy)
    monkeypatch.setattr(streaming, "BATCH_TOKENS", 50)
    monkeypatch.setattr(streaming, "BATCH_DOCUMENTS", 50)
    CFLVectorizer(dictionary=["a a"]).save("saved.json")
    Path("long.txt").write_text(text * 300 + "a")
    run("features", "long.txt", *SAVED, "--out", "out", *options)
    assert max(sizes) < 100


def test_a_file_that_is_named_twice_publishes_no_phrase_that_occurs_once():
    Path("texts").mkdir()
    write_texts("texts/a.jsonl", ["the red kite"] * 9 + ["my locker code is zqvx"])
    ran = run("features", "texts", "texts/a.jsonl", "--lam", "4", "--out", "out")
    strings = json.loads(Path("out/dictionary.json").read_text())["dictionary"]
    assert [string for string in strings if len(string) > 1] == [["the", "red", "kite"]]
    assert "as a repeat" in ran.stderr


def test_a_typed_text_has_the_same_row_when_learning_and_when_counting():
    for more in (["--out", "first"], ["--dictionary", "first/dictionary.json", "--out", "out"]):
        run("features", "--text", "a b", *more)
        assert Path(more[-1], "documents.csv").read_text().splitlines()[1] == "1,text,,0,,"


def shards():
    CFLVectorizer(dictionary=["a", "a b", "c"]).save("saved.json")
    Path("texts").mkdir()
    for number in range(12):
        write_texts(f"texts/{number:02}.jsonl", ["a b " * number, "c d"][: number % 3])
    run("features", "texts", *SAVED, "--out", "alone")
    assert mmread("alone/matrix.mtx").shape == (12, 3)


def written(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_a_cluster_writes_the_same_files_and_leaves_no_other():
    distributed = pytest.importorskip("distributed")
    shards()
    local = {"processes": False, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **local) as cluster:
        run("features", "texts", *SAVED, "--out", "out", "--scheduler", cluster.scheduler_address)
    assert written("out") == written("alone")


@pytest.mark.slow
def test_jobs_write_the_same_files_and_refuse_what_one_job_does():
    shards()
    run("features", "texts", *SAVED, "--out", "out", "--jobs", "2")
    assert written("out") == written("alone")
    Path("texts/99.jsonl").write_text('{"tokens": ["a"]}')
    for jobs in "12":
        refused = run("features", "texts", *SAVED, "--out", "out", "--jobs", jobs, status=2)
        assert "cannot be mixed" in refused.stderr


def test_a_damaged_file_leaves_the_last_matrix_as_it_was():
    shards()
    before = written("alone")
    Path("texts/99.jsonl").write_text('{"text": "a"}\n{"text": ')
    run("features", "texts", *SAVED, "--out", "alone", status=2)
    assert written("alone") == before

import bz2
import csv
import gzip
import json
import lzma
import os
import random
import sys
import tracemalloc
from collections import Counter

import pytest
import regex

from cfl_opt import InputError
from cfl_opt._support import files
from cfl_opt.core.tokenizer import GPT2_PATTERN
from cfl_opt.reading import content
from cfl_opt.vocab import Files
from cfl_opt.vocab.counting import Counting
from cfl_opt.vocab.splitting import Step

GPT2 = Counting([Step("split", GPT2_PATTERN)])
WHOLE = Counting([])


def texts(count, seed=0):
    rng = random.Random(seed)
    parts = ["to", " be", " ", "\n", "\r\n", '"', ",", "é", "中文", "😀", "12", "\t"]
    return ["x" + "".join(rng.choices(parts, k=rng.randrange(30))) for _ in range(count)]


def counted(counting, text):
    return counting.each(text, None)[0]


def words_of(documents):
    return Counter(word for text in documents for word in regex.findall(GPT2_PATTERN, text))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(content, "BLOCK_BYTES", 101)
    monkeypatch.setattr(files, "MAX_BYTES", 10)  # the limit on a file's size does not apply


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_plain_text_is_one_document_without_its_mark(tmp_path, pack, encoding):
    text, path = "".join(texts(80)), tmp_path / "text"
    path.write_bytes(pack(text.encode("utf-8-sig" if encoding == "utf-8" else encoding)))
    words = counted(GPT2, Files(path, encoding=encoding))
    assert (words.counts, words.bytes) == (words_of([text]), len(text.encode()))


def test_lines(tmp_path):
    text, path = "".join(texts(80)), tmp_path / "a.txt"
    path.write_bytes(text.encode())
    assert counted(WHOLE, Files(path, lines=True)).counts == Counter(
        filter(None, text.splitlines())
    )


@pytest.mark.parametrize("form", ["lines", "indented", "array", "no suffix"])
def test_json(tmp_path, form):
    records = [{"id": number, "text": text} for number, text in enumerate(texts(60))]
    indent = 1 if form in ("indented", "array") else None
    values = [records] if form == "array" else records
    path = tmp_path / ("pipe" if form == "no suffix" else "a.jsonl")
    path.write_text("\n".join(json.dumps(value, indent=indent) for value in values))
    assert counted(GPT2, path).counts == words_of(texts(60))


@pytest.mark.parametrize(
    ("separator", "header"), [(",", True), (";", True), ("\t", True), ("\t", False)]
)
def test_tables_with_weights_and_line_breaks_in_cells(tmp_path, separator, header):
    rows = [(text, number % 7 + 1) for number, text in enumerate(texts(90))]
    path = tmp_path / ("a.tsv" if separator == "\t" else "a.csv")
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows([("word", "n")] * header + rows)
    names = ("word", "n") if header else ("1", "2")
    quotes = "csv" if separator == "\t" else None
    source = Files(path, column=names[0], weight_column=names[1], header=header, quotes=quotes)
    assert counted(WHOLE, source).counts == Counter(text for text, n in rows for _ in range(n))


def test_quotes_are_read_alike_in_every_block(tmp_path):
    words = ['"', 'a"b', *(f"word{number}" for number in range(50)), '"quoted"']
    path = tmp_path / "a.tsv"
    path.write_text("text\tn\n" + "".join(f"{word}\t2\n" for word in words))
    assert counted(WHOLE, Files(path, weight_column="n")).counts == dict.fromkeys(words, 2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"text,n\n" + b"word,1\n" * 70 + b"word,-1\n", "line 72: a weight"),
        ("a.jsonl", b'{"text": "a", "n": 1}\n' * 70 + b"{\n", "line 71: not valid JSON"),
        ("a.jsonl", b'{"text": "a", "n": 1}\n' * 9 + b'{"text": "\\ud800", "n": 1}', "line 10 is"),
        ("a.jsonl", b'{"tokens": [1], "n": 1}', "needs text"),
        ("a.csv", b"text,n\ncaf\xe9,1", "--encoding"),
        ("a.csv.gz", gzip.compress(b"text,n\n" * 99)[:-9], "cannot read"),
        ("a.csv", b"text,n\n", "the text is empty"),
        ("a.txt", b"text", "no column of weights"),
        ("a.pdf", b"text", "not a text file"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused_with_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        counted(GPT2, Files(tmp_path / name, weight_column="n"))


def test_texts_and_paths_are_not_taken_for_each_other(tmp_path):
    (path := tmp_path / "a.txt").write_text("to be")
    for given in (path, str(path), [path], tmp_path, ["to be"], iter([b"to be"]), {"to be": 1}):
        assert counted(GPT2, given).counts == {"to": 1, " be": 1}
    for given, message in [
        ("to be", r"write \[text\]"),
        ([str(path)], "Files"),
        ([None], "document 0 must be a str"),
        ({"a": 0}, "a count"),
        ([b"\xff"], "not UTF-8"),
    ]:
        with pytest.raises(InputError, match=message):
            counted(GPT2, given)


@pytest.mark.parametrize("name", ["text/test", "linked.txt"])
def test_held_out_files_are_left_out_of_the_text(tmp_path, name):
    (tmp_path / "text/test").mkdir(parents=True)
    (tmp_path / "text/train.txt").write_text("train")
    (tmp_path / "text/test/a.txt").write_text("test")
    (tmp_path / "linked.txt").hardlink_to(tmp_path / "text/test/a.txt")
    with pytest.warns(UserWarning, match="left 1 of the text's files out"):
        words, others = GPT2.each(tmp_path / "text", tmp_path / name)
    assert (words.counts, others[""].counts) == ({"train": 1}, {"test": 1})
    with pytest.raises(InputError, match="but not both"):
        GPT2.each(tmp_path / "text/test", tmp_path / "text")


@pytest.mark.parametrize(
    ("suffix", "top", "record", "bottom"),
    [
        (".txt", "", "%s\n", ""),
        (".jsonl", "", '{"text": "%s"}\n', ""),
        (".json", "[", '{"text": "%s"},', '{"text": ""}]'),
        (".tsv", "n\ttext\n", '1\t"%s"\n', ""),
        (".fasta", "", ">name\n%s\n", ""),
    ],
)
def test_memory_follows_the_distinct_words(tmp_path, monkeypatch, suffix, top, record, bottom):
    monkeypatch.setattr(content, "BLOCK_BYTES", 2**13)
    line, peaks = record % "-".join(c * 200 for c in "ABCDE"), []
    for copies in (300, 3000):
        (path := tmp_path / f"{copies}{suffix}").write_text(top + line * copies + bottom)
        tracemalloc.start()
        assert counted(GPT2, path).counts["B" * 200] == copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.05 * path.stat().st_size


@pytest.fixture
def many_files(tmp_path):
    for number, text in enumerate(texts(40)):
        (tmp_path / f"{number}.txt").write_bytes(text.encode())
    return tmp_path


def test_jobs_give_the_same_words_and_report_progress(many_files):
    lines = []
    words = counted(GPT2._replace(jobs=2, status=lines.append), many_files)
    assert (words.counts, words.bytes) == (words_of(texts(40)), len("".join(texts(40)).encode()))
    assert lines[-1].startswith("40 of 40 files")


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_jobs_read_pipes_which_no_worker_could_open(many_files):
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w") as pipe:
        pipe.write("piped")
        pipe.close()
        words = counted(GPT2._replace(jobs=2), Files([many_files / "0.txt", f"/dev/fd/{reading}"]))
    assert words.counts == words_of([*texts(1), "piped"])


def test_a_cluster_gives_the_same_words(many_files):
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=2, protocol="tcp", **settings) as cluster:
        words = counted(GPT2._replace(scheduler=cluster.scheduler_address), many_files)
    assert words.counts == words_of(texts(40))

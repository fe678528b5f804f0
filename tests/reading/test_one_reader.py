"""Read whole or as a stream, a file gives the same documents, wherever the blocks end."""

import csv
import gzip
import io
import json
import os
import pickle
import random
import tracemalloc
import warnings
from collections import Counter
from functools import partial

import pytest

import cfl_opt as cfl
from cfl_opt.reading import Files, Reader, content

BYTE_BLOCKS = content.Content.byte_blocks
PARTS = ["to", " be", " ", "\n", "\r\n", '"', ",", ";", "\t", "é", "中", "😀", "\\", "Total"]


def some_texts(rng):
    parts = rng.sample(PARTS, rng.randint(2, 8))
    return ["x" + "".join(rng.choices(parts, k=rng.randrange(6))) for _ in range(rng.randint(1, 9))]


def table(rng):
    """Each of these gives a file's name, its text, the options for it, and its documents."""
    texts, separator = some_texts(rng), rng.choice(",;\t|")
    rows = [[text, rng.randint(1, 3)] for text in texts]
    has_header, stream = rng.random() < 0.7, io.StringIO()
    writer = csv.writer(stream, delimiter=separator, quoting=rng.choice([0, 0, csv.QUOTE_ALL]))
    writer.writerows([["text", "n"]] * has_header)
    for row in rows:
        writer.writerows([[]] * (rng.random() < 0.1) + [row])
    options = {"header": has_header, "quotes": rng.choice([None, None, "csv"])}
    options |= {"weight_column": "n"} if has_header else {"column": "1", "weight_column": "2"}
    documents = [text for text, weight in rows for _ in range(weight)]
    return "a.tsv" if separator == "\t" else "a.csv", stream.getvalue(), options, documents


def json_values(rng):
    texts = some_texts(rng)
    extras = [None, True, -1.5e-7, float("-inf"), [{"a": "]"}]]
    objects = [{"other": rng.choice(extras), "text": text} for text in texts]
    style = {"indent": rng.choice([None, None, 1]), "ensure_ascii": rng.random() < 0.5}
    values = [objects] if rng.random() < 0.3 else objects
    text = rng.choice(["\n", "\r\n", "\n\n", ""]).join(json.dumps(v, **style) for v in values)
    return rng.choice(["a.jsonl", "a"]), text, {}, texts


def sequences(rng):
    texts = [
        "".join(rng.choices("ACGTacgt", k=rng.randint(1, 20))) for _ in range(rng.randint(1, 5))
    ]
    name, end, width = (
        rng.choice(["a.fa", "a.fq"]),
        rng.choice(["\n", "\r\n", "\r"]),
        rng.randint(3, 30),
    )

    def wrapped(text):
        return [text[start : start + width] for start in range(0, len(text), width)]

    lines = []
    for text in texts:
        scores = "".join(rng.choices("@+I>", k=len(text)))
        fastq = ["@read 1", *wrapped(text), "+", *wrapped(scores)]
        lines += fastq if name == "a.fq" else [">read 1", *wrapped(text)]
    return name, end.join(lines) + end, {}, [text.upper() for text in texts]


def lines(rng):
    texts = [text.replace("\r", "").replace("\n", "\f") for text in some_texts(rng)]
    return "a.txt", rng.choice(["\n", "\r\n", "\r"]).join(texts), {"lines": True}, texts


def damaged(rng, data):
    for _ in range(rng.randint(1, 2)):
        place = rng.randrange(len(data) + 1)
        fault = rng.choice([b"", b'"', b"\n", b"\r", b",", b"\t", b"\xff", b"{", b"7"])
        data = data[:place] + fault + data[place + rng.choice([0, 0, 1, 5]) :]
    return data


def cut_into_blocks(monkeypatch, size):
    def byte_blocks(self):
        return iter(partial(io.BytesIO(b"".join(BYTE_BLOCKS(self))).read, size), b"")

    monkeypatch.setattr(content.Content, "byte_blocks", byte_blocks)


def outcome(read, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            documents = read(*arguments)
        except cfl.InputError as error:
            documents = str(error)
    return documents, [str(note.message) for note in caught]


def whole(path, options):
    corpus, documents = cfl.read_corpus(path, "char", **options), Counter()
    for document, weight in zip(corpus.documents, corpus.weights.tolist(), strict=True):
        documents["".join(document)] += weight
    del documents[""]
    return documents


def streamed(path, options):
    reader, documents = Reader(Files(path, unit="char", **options), any_size=True), Counter()
    for record, tokens in reader.documents():
        documents["".join(tokens)] += record.weight
    del documents[""]
    if documents:
        reader.note_blank_lines()
    return documents


@pytest.mark.parametrize("make", [table, json_values, sequences, lines])
def test_the_same_documents_notes_and_errors_at_any_block_size(make, tmp_path, monkeypatch):
    rng, seen = random.Random(make.__name__), Counter()
    for _ in range(60):
        name, text, options, documents = make(rng)
        encoding = rng.choice(["utf-8", "utf-8", "utf-16"])
        mark = "\ufeff" * (make is not lines and encoding == "utf-8" and rng.random() < 0.3)
        data, is_damaged = (mark + text).encode(encoding), rng.random() < 0.5
        data = rng.choice([bytes, gzip.compress])(damaged(rng, data) if is_damaged else data)
        is_piped = name == "a" or (make is table and rng.random() < 0.3)
        options |= {"encoding": encoding} | (
            {"column": "text"} if is_piped and name != "a" and options["header"] else {}
        )
        path = "-" if is_piped else tmp_path / name
        (tmp_path / name).write_bytes(data)
        outcomes = []
        for size in (2**20, 1, rng.randint(2, 40)):
            cut_into_blocks(monkeypatch, size)
            for read in (whole, streamed):
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
                outcomes.append(outcome(read, path, options))
        found = outcomes[0][0]
        if isinstance(found, str):  # of two faults, the blocks may decide which is found first
            assert all(isinstance(other, str) for other, _ in outcomes), (name, data, options)
        else:
            assert outcomes == [outcomes[0]] * 6, (name, data, options)
        if not is_damaged and not (make is table and "--quotes csv" in found):
            assert found == Counter(documents), (name, data, options)
        seen[type(found)] += 1
    assert seen[Counter] > 20 and seen[str] > 3


ROWS = 50  # which fill many blocks
MANY = "0\tthe ferry\n" * ROWS


@pytest.mark.parametrize("read", [whole, streamed])
@pytest.mark.parametrize(
    ("name", "text", "options", "expected"),
    [
        ("a.fq", "@r1\nACGT\n+\n@III\n" * ROWS, {}, {"ACGT": ROWS}),
        (
            "a.csv",
            "a,x\n" * ROWS + "b;c,x\n" * ROWS,
            {"header": False, "column": "1"},
            {"a": ROWS, "b;c": ROWS},
        ),
        ("a.tsv", "text\n" + '"a\nb\nc"\n' * ROWS, {}, "has 50 rows if its quotes enclose cells"),
        (
            "a.tsv",
            f'id\ttext\n0\t"go"\n{MANY}0\t5" nail\n',
            {},
            {'"go"': 1, "the ferry": ROWS, '5" nail': 1},
        ),
        (
            "a.tsv",
            f'id\ttext\n{MANY}0\t"a\n0\tb"\n',
            {},
            "has 51 rows if its quotes enclose cells (--quotes csv), and 52",
        ),
        (
            "a.csv",
            "text,n\n" + "a,2\n" * ROWS + "Total,100\n",
            {"weight_column": "n"},
            "line 52: the weight 100 looks like the total",
        ),
    ],
)
def test_the_whole_file_decides_its_layout(
    read, name, text, options, expected, tmp_path, monkeypatch
):
    cut_into_blocks(monkeypatch, 32)
    (tmp_path / name).write_bytes(text.encode())
    found, notes = outcome(read, tmp_path / name, options)
    assert expected in found if isinstance(expected, str) else found == expected
    assert not notes


@pytest.mark.parametrize("name", ["a.txt", "a.json"])
def test_a_long_text_has_the_same_words_in_pieces(read, name, monkeypatch):
    rng = random.Random(name)
    parts = ["to", "Σ", "Α", "e", "\u0301", "\u200b", "\xad", "ไ", ".", " ", "\n", "\r\n", "\t"]
    for size in range(1, 30):
        cut_into_blocks(monkeypatch, size)
        monkeypatch.setattr("cfl_opt.reading.reader.PIECE_CHARACTERS", size)
        text = "".join(rng.choices(parts, k=200))
        corpus = read(name, text if name == "a.txt" else json.dumps({"text": text}))
        assert corpus == cfl.Corpus.from_texts([text])


def test_a_long_text_is_never_a_list_of_its_words(read, monkeypatch):
    monkeypatch.setattr(content, "BLOCK_BYTES", 2**13)
    text, words = b"the ferry left " * 40_000, 120_000
    tracemalloc.start()
    assert read("a.txt", text).token_count == words
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * words  # such a list alone has 60 bytes a word


@pytest.mark.parametrize("unit", ["char", "byte"])
def test_letters_are_numbered_as_in_any_corpus(read, unit):
    texts = ["", "".join(map(chr, range(300))), "é中😀\ud800", "abab"]
    lines = "\n".join(json.dumps({"text": text}) for text in texts)
    assert read("a.jsonl", lines, unit=unit) == cfl.Corpus.from_texts(texts, unit)
    assert read("a.bin", bytes(range(256)), unit="byte").documents == (tuple(range(256)),)


@pytest.mark.parametrize("unit", ["word", "char", "byte"])
def test_too_many_tokens_are_refused_before_the_rest_is_read(tmp_path, monkeypatch, unit):
    monkeypatch.setattr("cfl_opt.reading.reader.MAX_POINTERS", 1000)
    (tmp_path / "a.txt").write_text("a " * 300)
    (tmp_path / "b.json").write_text("not JSON")
    with pytest.raises(cfl.InputError, match="tokens × k is limited to 1,000"):
        Reader(Files([tmp_path / "a.txt", tmp_path / "b.json"], unit=unit)).read(k=5)
    assert Reader(Files(tmp_path / "a.txt", unit=unit)).read(k=1).corpus.token_count >= 300


@pytest.mark.posix
def test_parts_can_be_read_elsewhere_but_for_a_pipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        (tmp_path / name).write_text(f"{name}\n\n")
    pipe, end = os.pipe()
    with os.fdopen(pipe, "rb"):
        with os.fdopen(end, "w") as stream:
            stream.write("piped")
        reader = Reader(Files(["a", "b", f"/dev/fd/{pipe}", "c"], lines=True), any_size=True)
        parts = [pickle.loads(pickle.dumps(part)) for part in reader.parts(2)]
        monkeypatch.chdir(tmp_path.parent)
        texts = [[record.content for record in part.records()] for part in parts]
    assert texts == [["a", "b"], ["piped"], ["c"]]
    assert [part.is_local for part in parts] == [False, True, False]
    for part in parts:
        reader.absorb(part)
    assert (reader.blank_lines, reader.first_blank) == (3, "a, line 2")


def test_typed_texts_are_in_only_one_part(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name)
    reader = Reader(Files(tmp_path, texts=["typed"], lines=True))
    texts = [record.content for part in reader.parts(2) for record in part.records()]
    assert texts == ["typed", "a", "b"]

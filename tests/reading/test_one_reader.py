"""`solve` and `vocab` get the same documents, notes and errors, wherever the blocks end."""

import csv
import gzip
import io
import json
import random
import tracemalloc
import warnings
from collections import Counter

import pytest

import cfl_opt as cfl
from cfl_opt.reading import collecting, content
from cfl_opt.vocab import Files
from cfl_opt.vocab.counting import Counting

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


def outcome(read, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            documents = read(*arguments)
        except cfl.InputError as error:
            documents = Counter() if "the text is empty" in str(error) else str(error)
    return documents, [str(note.message) for note in caught]


def as_solve_reads(path, options):
    corpus, documents = cfl.read_corpus(path, "char", **options), Counter()
    for document, weight in zip(corpus.documents, corpus.weights.tolist(), strict=True):
        documents["".join(document)] += weight
    del documents[""]
    return documents


def as_vocab_reads(path, options):
    return Counting([]).words(Files(path, **options)).counts


@pytest.mark.parametrize("make", [table, json_values, sequences, lines])
def test_the_same_documents_notes_and_errors_at_any_block_size(make, tmp_path, monkeypatch):
    rng, seen = random.Random(make.__name__), Counter()
    for _ in range(120):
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
            monkeypatch.setattr(content, "BLOCK_BYTES", size)
            for read in (as_solve_reads, as_vocab_reads):
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
                outcomes.append(outcome(read, path, options))
        assert outcomes == [outcomes[0]] * 6, (name, data, options)
        found = outcomes[0][0]
        if not is_damaged and not (make is table and "--quotes csv" in found):
            assert found == Counter(documents), (name, data, options)
        seen[type(found)] += 1
    assert seen[Counter] > 40 and seen[str] > 5


ROWS = 50  # which fill many blocks
MANY = "0\tthe ferry\n" * ROWS


@pytest.mark.parametrize("read", [as_solve_reads, as_vocab_reads])
@pytest.mark.parametrize(
    ("name", "text", "options", "expected", "note"),
    [
        ("a.fq", "@r1\nACGT\n+\n@III\n" * ROWS, {}, {"ACGT": ROWS}, None),
        (
            "a.csv",
            "a,x\n" * ROWS + "b;c,x\n" * ROWS,
            {"header": False, "column": "1"},
            {"a": ROWS, "b;c": ROWS},
            None,
        ),
        ("a.tsv", "text\n" + '"a\nb\nc"\n' * ROWS, {}, {"a\nb\nc": ROWS}, "read as 50"),
        (
            "a.tsv",
            f'id\ttext\n0\t"go"\n{MANY}0\t5" nail\n',
            {},
            {'"go"': 1, "the ferry": ROWS, '5" nail': 1},
            None,
        ),
        (
            "a.tsv",
            f'id\ttext\n{MANY}0\t"a\n0\tb"\n',
            {},
            "has 51 rows if its quotes enclose cells (--quotes csv), and 52",
            None,
        ),
        (
            "a.csv",
            "text,n\n" + "a,2\n" * ROWS + "Total,100\n",
            {"weight_column": "n"},
            {"a": 100, "Total": 100},
            "line 52 counts as a document",
        ),
    ],
)
def test_the_whole_file_decides_its_layout(
    read, name, text, options, expected, note, tmp_path, monkeypatch
):
    monkeypatch.setattr(content, "BLOCK_BYTES", 32)
    (tmp_path / name).write_bytes(text.encode())
    found, notes = outcome(read, tmp_path / name, options)
    assert expected in found if isinstance(expected, str) else found == expected
    assert [note in message for message in notes] == [True] * bool(note)


@pytest.mark.parametrize("name", ["a.txt", "a.json"])
def test_a_long_text_has_the_same_words_in_pieces(read, name, monkeypatch):
    rng = random.Random(name)
    parts = ["to", "Σ", "Α", "e", "\u0301", "\u200b", "\xad", "ไ", ".", " ", "\n", "\r\n", "\t"]
    for size in range(1, 30):
        monkeypatch.setattr(content, "BLOCK_BYTES", size)
        monkeypatch.setattr(collecting, "PIECE_CHARACTERS", size)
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

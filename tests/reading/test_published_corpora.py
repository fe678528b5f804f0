"""Text as it is published for language models: Parquet, Zstandard, chats and folders of shards."""

import gzip
import io
import json
import sys
from collections import Counter

import pytest

import cfl_opt as cfl
from cfl_opt._support import files as support
from cfl_opt._support.files import zstd
from cfl_opt.vocab import Files
from cfl_opt.vocab.counting import Counting

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = ["the ferry left", "the café shut"]
LINES = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS).encode()
CHAT = [{"role": "user", "content": "when"}, {"role": "assistant", "content": "at noon"}]
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"


def for_solve(path, **options):
    return ["".join(document) for document in cfl.read_corpus(path, "char", **options).documents]


def for_vocab(path, **options):
    return list(Counting([]).words(Files(path, **options)).counts.elements())


@pytest.fixture(params=[for_solve, for_vocab])
def texts(request, tmp_path):
    def texts(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return request.param(tmp_path / name if len(files) == 1 else tmp_path, **options)

    return texts


def parquet(**columns):
    pyarrow, stream = pytest.importorskip("pyarrow"), io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.table(columns), stream, 1)
    return stream.getvalue()


def test_zstandard_in_any_number_of_frames(texts):
    assert texts({"a.jsonl.zst": zstd.compress(LINES[:9]) + zstd.compress(LINES[9:])}) == TEXTS
    with pytest.raises(cfl.InputError, match=r"cannot read .* ended before"):
        texts({"a.jsonl.zst": zstd.compress(LINES)[:-3]})


def test_parquet_is_known_by_name_or_content(texts):
    content = parquet(picture=[b"\xff", b""], Text=TEXTS)
    assert texts({"a.parquet": content}) == texts({"blob": content}) == TEXTS
    assert texts({"chat.parquet": parquet(messages=[CHAT])}) == ["when\nat noon"]
    with pytest.warns(UserWarning, match=r"1 blank line, from .*row 2"):
        assert texts({"a.parquet": parquet(body=["a", None])}, column="body") == ["a"]


def test_parquet_has_ids_labels_weights_and_tokens(read):
    content = parquet(tokens=[[5, 9], [7]], id=["a", "b"], label=[0, 1], n=[3, 1])
    corpus = read("a.parquet", content, weight_column="n")
    assert (corpus.documents, corpus.ids, corpus.labels) == (((5, 9), (7,)), ("a", "b"), (0, 1))
    assert corpus.weights.tolist() == [3, 1]


def test_the_limit_counts_parquet_unpacked(tmp_path, monkeypatch):
    (path := tmp_path / "a.parquet").write_bytes(parquet(text=["a" * 10_000]))
    monkeypatch.setattr(support, "MAX_BYTES", 9_000)
    with pytest.raises(cfl.InputError, match="unpacked, it is past the limit of 9,000 bytes"):
        for_solve(path)
    assert for_vocab(path) == ["a" * 10_000]


def test_what_is_wrong_with_parquet_is_named(texts, monkeypatch):
    content = parquet(url=["a"], body=["b"])
    with pytest.raises(cfl.InputError, match="row 1: there is no 'text', only url, body"):
        texts({"a.parquet": content})
    with pytest.raises(cfl.InputError, match=r"cannot read .* as Parquet"):
        texts({"a.parquet": content[:-9]})
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(cfl.InputError, match=r"pip install 'cfl-opt\[parquet\]'"):
        texts({"a.parquet": content})


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ({"messages": CHAT}, None),
        ({"messages": CHAT, "text": "other"}, "messages"),
        ({"messages": [CHAT[0], {"role": "assistant", "tool_calls": []}, CHAT[1]]}, None),
        (
            {
                "messages": [
                    {"content": [{"type": "text", "text": "when"}, {"type": "image"}]},
                    CHAT[1],
                ]
            },
            None,
        ),
        (
            {"conversations": [{"from": "human", "value": "when"}, {"value": "at noon"}]},
            "conversations",
        ),
    ],
)
def test_a_chat_is_one_document_of_its_messages(texts, row, column):
    assert texts({"a.jsonl": json.dumps(row).encode()}, column=column) == ["when\nat noon"]


def test_a_message_of_another_shape_is_refused(texts):
    with pytest.raises(cfl.InputError, match="line 1: a message has no 'content', only role, says"):
        texts({"a.jsonl": b'{"messages": [{"role": "user", "says": "when"}]}'})


def test_a_folder_of_shards_leaves_out_its_readme(texts):
    shards = {"0.parquet": parquet(text=TEXTS), "1.jsonl.gz": gzip.compress(LINES)}
    with pytest.warns(UserWarning, match=r"left out README\.md"):
        assert Counter(texts({**shards, "README.md": b"# A corpus"})) == Counter(TEXTS * 2)


def test_a_readme_among_plain_texts_is_read_with_a_note(texts):
    with pytest.warns(UserWarning, match=r"README\.md is read as part of the corpus"):
        assert texts({"README.md": b"a", "b.txt": b"b"}) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content", "doubt", "remedy"),
    [
        ("d.jsonl.00", LINES, "looks like JSON.*--column", {"column": "text"}),
        (
            "d.csv.00",
            "\n".join(["text", *TEXTS]).encode(),
            r"not end with \.csv",
            {"column": "text"},
        ),
        ("a.txt", TEXTS[0].encode("utf-16-le"), "NUL.*--encoding", None),
    ],
)
def test_what_only_seems_plain_text_gets_a_note(texts, name, content, doubt, remedy):
    with pytest.warns(UserWarning, match=doubt):
        assert texts({name: content}) == [content.decode()]
    if remedy:
        assert texts({name: content}, **remedy) == TEXTS


def test_utf_16_needs_no_byte_order_mark(texts):
    assert texts({"a.txt": TEXTS[1].encode("utf-16-le")}, encoding="utf-16") == TEXTS[1:]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.txt.gz", POINTER, {}, "git lfs pull"),
        ("a.parquet", POINTER, {}, "git lfs pull"),
        ("a.jsonl.zst", b"<!DOCTYPE html>", {}, "failed download"),
        ("a.txt", b"caf\xe9 au lait", {}, r"not utf-8 text \(at byte 3\)"),
        ("a.txt", b"the 50\n", {"header": False, "weight_column": "2"}, "not by spaces"),
    ],
)
def test_a_refusal_names_the_cause(texts, name, content, options, cause):
    with pytest.raises(cfl.InputError, match=cause):
        texts({name: content}, **options)


def test_a_vocabulary_needs_the_text_beside_the_tokens(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "a b", "tokens": [5, 9]}')
    with pytest.raises(cfl.InputError, match=r"line 1 holds tokens.*--column text"):
        for_vocab(path)
    assert for_vocab(path, column="text") == ["a b"]

"""Text as it is published for language models: Parquet, Zstandard, chats and folders of shards."""

import bz2
import gzip
import io
import json
import lzma
import sys
import uuid
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

import cfl_opt as cfl
from cfl_opt._support.files import zstd
from cfl_opt.reading import Files, Reader

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = ["the ferry left", "the café shut"]
LINES = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS).encode()
CHAT = [{"role": "user", "content": "when"}, {"role": "assistant", "content": "at noon"}]
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"


def whole(path, **options):
    return ["".join(document) for document in cfl.read_corpus(path, "char", **options).documents]


def streamed(path, **options):
    reader = Reader(Files(path, unit="char", **options), any_size=True)
    return ["".join(tokens) for _, tokens in reader.documents()]


@pytest.fixture(params=[whole, streamed])
def texts(request, tmp_path):
    def texts(files, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return request.param(tmp_path / name if len(files) == 1 else tmp_path, **options)

    return texts


def parquet(**columns):
    pyarrow, stream = pytest.importorskip("pyarrow"), io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.table(columns), stream, 1)
    return stream.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("padding", [0, 70_000])
def test_every_stream_of_an_archive_is_read(texts, suffix, padding):
    streams = map(PACKERS[suffix], (LINES[:9], b"", LINES[9:], LINES * 1500))
    content = b"".join(stream + bytes(padding) for stream in streams)
    assert texts({f"a.jsonl.{suffix}": content}) == TEXTS * 1501


@pytest.mark.parametrize("suffix", PACKERS)
def test_damage_to_a_later_stream_is_never_taken_for_the_end(texts, suffix):
    good = PACKERS[suffix](LINES)
    flipped = [good[:at] + bytes([good[at] ^ 0xFF]) + good[at + 1 :] for at in (0, 1, 2)]
    for later in (*flipped, good[:2], good[:-3], b"junk"):
        with pytest.raises(cfl.InputError, match=r"cannot read .*a\.jsonl"):
            texts({f"a.jsonl.{suffix}": good + later})


def test_parquet_is_known_by_name_or_content(texts):
    content = parquet(picture=[b"\xff", b""], Text=TEXTS)
    assert texts({"a.parquet": content}) == texts({"blob": content}) == TEXTS
    assert texts({"chat.parquet": parquet(messages=[CHAT])}) == ["when\nat noon"]
    assert texts({"a.parquet.gz": gzip.compress(content)}) == TEXTS


def test_a_record_with_no_text_is_an_empty_document(texts):
    cells = [None, "a", None, "", "b"]
    lines = "\n".join(json.dumps({"text": cell}) for cell in cells).encode()
    for name, content in (("a.parquet", parquet(text=cells)), ("a.jsonl", lines)):
        assert texts({name: content}) == ["", "a", "", "", "b"]


def test_parquet_may_store_text_as_bytes(texts, read):
    assert texts({"a.parquet": parquet(text=[text.encode() for text in TEXTS])}) == TEXTS
    assert read("a.parquet", parquet(text=[b"\xff"]), unit="byte").documents == ((255,),)
    with pytest.raises(cfl.InputError, match=r"row 1: .* is not utf-8 text"):
        texts({"a.parquet": parquet(text=[b"\xff"])})


@pytest.mark.parametrize(
    ("value", "spelt"),
    [
        (["sky", "toy"], '["sky", "toy"]'),
        ({"a": 1}, '{"a": 1}'),
        (Decimal(7), "7"),
        (date(2020, 1, 2), "2020-01-02"),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (b"a\xff", "a\\xff"),
    ],
)
def test_ids_and_labels_of_any_type_are_spelt_as_text(read, value, spelt):
    if isinstance(value, uuid.UUID):
        pytest.importorskip("pyarrow", minversion="24", reason="older ones do not infer the type")
    corpus = read("a.parquet", parquet(text=["a"], id=[value], label=[value]))
    assert corpus.ids == corpus.labels == (spelt,)


def test_the_exact_name_of_a_column_wins(texts, read):
    row = {"TEXT": "no", "text": "yes", "Text": "other"}
    for name, content in (
        ("a.parquet", parquet(**{key: [cell] for key, cell in row.items()})),
        ("a.jsonl", json.dumps(row).encode()),
        ("a.csv", f"{','.join(row)}\n{','.join(row.values())}".encode()),
    ):
        assert texts({name: content}) == texts({name: content}, column="text") == ["yes"]
        assert texts({name: content}, column="Text") == ["other"]
        with pytest.raises(cfl.InputError, match="two columns called 'tExt'"):
            texts({name: content}, column="tExt")
    assert read("a.csv", "text,label,Label\na,right,wrong\n").labels == ("right",)
    assert read("a.csv", "text,LABEL,Label\na,one,other\n").labels == (None,)


def test_a_folder_of_parquet_has_the_rows_that_pyarrow_reads(texts, tmp_path):
    part = parquet(text=TEXTS)
    found = texts(
        {
            "label=a%20b/year=2020/part-0.parquet": part,
            "label=__HIVE_DEFAULT_PARTITION__/year=2021/part-0.parquet": parquet(text=["late"]),
            "_temporary/0/part-0.parquet": part,
            "_committed_17": b'{"added": []}',
            **dict.fromkeys(["_started_17", "_SUCCESS", "_metadata", "_common_metadata"], b""),
        }
    )
    table = pytest.importorskip("pyarrow.dataset").dataset(tmp_path, partitioning="hive").to_table()
    corpus = cfl.read_corpus(tmp_path, id_column="year")
    expected = [table[name].to_pylist() for name in ("text", "label", "year")]
    assert [found, list(corpus.labels), list(corpus.ids)] == expected
    with pytest.warns(UserWarning, match="left out _old"):
        assert texts({"_old/a.parquet": part, "_old/b.parquet": part}) == found
    with pytest.raises(cfl.InputError, match="Delta Lake"):
        texts({"_delta_log/0.json": b"{}", "_delta_log/1.json": b"{}"})


def test_sparks_folders_of_json_are_read_alike(texts, tmp_path):
    assert texts({"label=a/part-0.json": LINES, "_temporary/part-0.json": LINES}) == TEXTS
    assert cfl.read_corpus(tmp_path).labels == ("a", "a")


def test_parquet_has_ids_labels_weights_and_tokens(read):
    content = parquet(tokens=[[5, 9], [7]], id=["a", "b"], label=[0, 1], n=[3, 1])
    corpus = read("a.parquet", content, weight_column="n")
    assert (corpus.documents, corpus.ids, corpus.labels) == (((5, 9), (7,)), ("a", "b"), (0, 1))
    assert corpus.weights.tolist() == [3, 1]


def test_the_limit_counts_parquet_unpacked(tmp_path, monkeypatch):
    (path := tmp_path / "a.parquet").write_bytes(parquet(text=["a" * 10_000]))
    monkeypatch.setattr("cfl_opt.reading.tables.MAX_BYTES", 9_000)
    with pytest.raises(cfl.InputError, match="unpacked, it is past the limit of 9,000 bytes"):
        whole(path)
    assert streamed(path) == ["a" * 10_000]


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


def test_a_file_that_may_be_no_part_of_the_corpus_needs_a_choice(texts):
    with pytest.raises(cfl.InputError, match=r"README\.md may be a document.*--format text"):
        texts({"README.md": b"a", "b.txt": b"b"})
    assert texts({"README.md": b"a", "b.txt": b"b"}, format="text") == ["a", "b"]
    with pytest.raises(cfl.InputError, match=r"b\.txt is plain text among tables"):
        texts({"c.jsonl": LINES, "d.jsonl": LINES})


@pytest.mark.parametrize(
    ("name", "content", "meant"),
    [
        ("d.jsonl.00", LINES, {"format": "json"}),
        ("d.txt", LINES, {"format": "json"}),
        ("d.csv.00", "\n".join(["text", *TEXTS]).encode(), {"format": "table"}),
        ("a.txt", "\n".join(TEXTS).replace("é", "\0").encode("utf-16-le"), None),
    ],
)
def test_what_only_seems_plain_text_is_refused(texts, name, content, meant):
    advice = f"--format {meant['format']}" if meant else "NUL.*--encoding"
    with pytest.raises(cfl.InputError, match=f"{advice}.*--format text"):
        texts({name: content})
    assert texts({name: content}, format="text") == [content.decode()]
    if meant:
        assert texts({name: content}, **meant) == texts({name: content}, column="text") == TEXTS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
@pytest.mark.parametrize("text", [TEXTS[1], "一个\n"])
def test_with_no_byte_order_mark_the_order_is_right_or_refused(texts, encoding, text):
    assert texts({"a.txt": text.encode(f"{encoding}-le")}, encoding=encoding) == [text]
    big = {"a.txt": text.encode(f"{encoding}-be")}
    with pytest.raises(cfl.InputError, match="--encoding"):
        texts(big, encoding=encoding)
    assert texts(big, encoding=f"{encoding}-be") == [text]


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


def test_text_beside_tokens_needs_a_choice(read):
    row = {"text": "a b", "tokens": [5, 9]}
    table = parquet(**{name: [cell] for name, cell in row.items()})
    for name, content in (("a.jsonl", json.dumps(row)), ("a.parquet", table)):
        with pytest.raises(cfl.InputError, match="--column text or --column tokens"):
            read(name, content)
        assert read(name, content, column="text").documents == (("a", "b"),)
        assert read(name, content, column="tokens").documents == ((5, 9),)
    assert read("a.jsonl", '{"text": "a b", "tokens": 2}').documents == (("a", "b"),)


@pytest.mark.parametrize(
    ("value", "column", "shape"),
    [
        ({"text": TEXTS}, None, "list of texts"),
        ({"text": ["ferry", "café"], "label": [0, 1]}, None, "list of texts"),
        ({"sentences": TEXTS}, "sentences", "list of texts"),
        ({"sentences": ["船走了。", "店关了。"]}, "sentences", "list of texts"),
        ({"data": [{"content": text} for text in TEXTS]}, "data", "list of records"),
        ({"data": [{"from": "me", "content": "a"}]}, "data", "list of records"),
        ({"data": [{"text": text} for text in TEXTS]}, "data", "list of records"),
    ],
)
def test_many_documents_in_one_field_are_refused_by_their_shape(read, value, column, shape):
    with pytest.raises(cfl.InputError, match=shape):
        read("a.json", json.dumps(value), column=column)


def test_lists_that_are_meant_as_tokens(read):
    assert read("a.json", json.dumps({"text": TEXTS}), unit="token").documents == (tuple(TEXTS),)
    assert read("a.json", '{"words": ["a", " b"]}', column="words").documents == (("a", " b"),)
    with pytest.raises(cfl.InputError, match="--unit token is for lists"):
        read("a.txt", "a b", unit="token")

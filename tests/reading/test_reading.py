import bz2
import gzip
import io
import json
import lzma
import mimetypes
import os
import unicodedata

import pytest

import cfl_opt as cfl
from cfl_opt._support import files
from cfl_opt._support.guard import Folder, guard
from cfl_opt.reading import find_files

pytestmark = pytest.mark.filterwarnings("ignore:left out .* blank line")

DOCUMENTS = (("the", "café", "is", "open"), ("it", "is", "shut"))
LINES = "The café is open\nit is shut\n"
JSON_LINES = '{"text": "The café is open"}\n{"text": "it is shut"}\n'
CSV = 'id,label,text\nx,a,"The café, is open"\ny,b,it is shut\n'


def fill(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


SAVED_AS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
    "upper": lambda text: text.upper().encode(),
    "blank rows": lambda text: ("\ufeff\n" + text.replace("\n", "\n\n  \n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", LINES), ("a.jsonl", JSON_LINES), ("a.csv", CSV), ("a.TSV", CSV.replace(",", "\t"))],
    ids=["txt", "jsonl", "csv", "tsv"],
)
def test_how_a_file_was_saved_changes_nothing(read, name, text, saved_as):
    assert read(name, SAVED_AS[saved_as](text), lines=True).documents == DOCUMENTS


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(read, suffix, module):
    packed = module.compress(CSV.encode())
    assert read(f"a.csv.{suffix}", packed).documents == DOCUMENTS
    with pytest.raises(cfl.InputError, match=r"cannot read .*a\.csv"):
        read(f"a.csv.{suffix}", packed[:-9])


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";"),
        CSV.replace("label,text", " Label , TEXT "),
        "Survey of cafés\n\n" + CSV,
        "Survey of cafés,,\n,,\n" + CSV + ",,\n",
        "sep=;\n" + CSV.replace(",", ";"),
    ],
)
def test_tables_as_spreadsheets_save_them(read, text):
    corpus = read("a.csv", text)
    assert (corpus.documents, corpus.ids, corpus.labels) == (DOCUMENTS, ("x", "y"), ("a", "b"))


def test_named_columns_and_empty_or_long_cells(read):
    corpus = read(
        "a.csv", f"kind,body\na,\nb,{'x ' * 70_000}\n", column="body", label_column="kind"
    )
    assert (corpus.lengths.tolist(), corpus.labels) == ([0, 70_000], ("a", "b"))


def test_a_tsv_may_leave_its_quotes_bare(read):
    corpus = read("a.tsv", 'label\ttext\na\t"The café" is open\nb\t"it is shut\n')
    assert corpus.documents == DOCUMENTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,body\n1,x\n", r"no column 'text' .*\(id, body\).*--column"),
        ("a.csv", "id,text\n1,x, y\n", "line 2 has 3 cells"),
        ("a.csv", 'id,text\n1,"x\n2,y\n', "line 2 has a stray quote"),
        ("a.csv", "text,text\nx,y\n", "two columns"),
        ("a.csv", CSV + CSV, "line 4 repeats the header"),
        ("a.jsonl", JSON_LINES + '{"text": \n', "line 3: not valid JSON"),
        ("a.jsonl", '{"body": "x"}', "no 'text', only body"),
        ("a.jsonl", '{"text": 5}', "must be text, not 5"),
        ("a.jsonl", '{"tokens": "a b"}', "must be a list of tokens"),
        ("a.jsonl", '{"tokens": [1, true]}', "must be a list of tokens"),
        ("a.json", '[{"text": "a"},', "cut short"),
        ("a.json", '[[{"text": "a"}], [{"text": "b"}]]', "expected an object"),
        ("a.jsonl", '["a", "b"]', "expected an object"),
        ("a.jsonl", '{"text": "a"}\n{"tokens": ["a"]}', "cannot be mixed.*line 2"),
        ("a.json", '{"format": "cfl-opt/result"}', "not an instance file"),
        ("a.txt", "café".encode("cp1252"), r"a\.txt is not utf-8.*--encoding"),
        ("a.txt", "cafe".encode("utf-16"), "--encoding"),
        ("a.txt", "cafe".encode("utf-16-le"), "NUL.*--encoding"),
        ("a.xlsx", b"PK\x03\x04", "not a text file"),
    ],
)
def test_messages_name_the_cause(read, name, content, cause):
    with pytest.raises(cfl.InputError, match=cause):
        read(name, content)


def test_limits(read, monkeypatch):
    with pytest.raises(cfl.InputError, match="nested too deeply"):
        read("a.json", '{"a": ' + "[" * 200_000)
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(cfl.InputError, match="past the limit"):
        read("a.txt.gz", gzip.compress(b"a" * 1001))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_named_encodings(read, encoding):
    assert read("a.csv", CSV.encode(encoding), encoding=encoding).documents == DOCUMENTS
    with pytest.raises(cfl.InputError, match="not a known"):
        read("a.csv", CSV, encoding="utf-9")


def test_characters_and_bytes_keep_everything(read):
    text = "\ufeffA  b\r\n\r\n\t\0e\u0301\u2028"
    assert read("a.txt", text, unit="char").documents == (tuple(text),)
    assert read("a.txt", b"\xc3\r\n\xff", unit="byte").documents == ((0xC3, 13, 10, 0xFF),)
    assert read("a.txt", "a\r\n\nb\f\n", unit="char", lines=True).lengths.tolist() == [1, 0, 2]


def test_tokens_are_used_as_they_are(read):
    records = [{"id": "x", "label": 0, "tokens": ["A b", 7, "\ud800"]}, {"tokens": []}]
    for content in ("\n".join(map(json.dumps, records)), json.dumps(records, indent=1)):
        corpus = read("a.json", content)
        assert (corpus.documents, corpus.unit) == ((("A b", 7, "\ud800"), ()), "token")
        assert (corpus.ids, corpus.labels) == (("x", 1), (0, None))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LINES.encode(), {"lines": True}),
        (gzip.compress(JSON_LINES.encode(), mtime=0), {}),
        (CSV.encode(), {"column": "text"}),
    ],
    ids=["text", "jsonl", "csv"],
)
def test_standard_input(monkeypatch, content, options):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert cfl.read_corpus("-", **options).documents == DOCUMENTS


@pytest.mark.posix
def test_a_folder_is_its_text_files_labelled_by_subfolder(tmp_path):
    strays = [".DS_Store", "ham/Thumbs.db", ".git/HEAD", "__MACOSX/x", "ham/1~", "ham/logo.png"]
    fill(tmp_path, dict.fromkeys(strays, b"\0\xff"))
    fill(tmp_path, {"spam/2.txt.gz": gzip.compress(b"Buy"), "ham/1": b"hello", "top.md": b""})
    (tmp_path / "ham" / "loop").symlink_to(tmp_path)
    with pytest.warns(UserWarning, match=r"left out ham/logo\.png"):
        corpus = cfl.read_corpus(tmp_path)
    assert corpus.documents == (("hello",), ("buy",), ())
    assert corpus.ids == ("ham/1", "spam/2.txt.gz", "top.md")
    assert corpus.labels == ("ham", "spam", None)


def test_a_page_about_a_table_is_no_shard_of_one(tmp_path):
    fill(tmp_path, {"package.json.md": b"hello", "sales.csv.rst": b"buy"})
    assert cfl.read_corpus(tmp_path).documents == (("hello",), ("buy",))


@pytest.mark.filterwarnings("ignore:left out .* as not text")
@pytest.mark.parametrize("text", ["ham/b.1.txt", "ham/b.1/c.txt"])
@pytest.mark.parametrize("packed", ["ham/b.1.DOCX", "ham/b.1.rtf", "ham/b.1.tar.gz"])
def test_a_folder_does_not_lose_the_text_in_a_packed_file(tmp_path, packed, text):
    fill(tmp_path, {"b.1.txt": b"hello", "ham/b.2.txt": b"buy", packed: b"\0\xff"})
    with pytest.raises(cfl.InputError, match=r"b\.1\..* may hold documents"):
        cfl.read_corpus(tmp_path)
    assert len(cfl.read_corpus(tmp_path, format="text")) == 2
    fill(tmp_path, {text: b"unpacked"})
    assert len(cfl.read_corpus(tmp_path)) == 3


@pytest.mark.posix
@pytest.mark.parametrize("target", ["../moved.txt", "b.txt"])
def test_a_broken_link_in_a_folder_is_named(tmp_path, target):
    fill(tmp_path, {"a.txt": b"hello"})
    (tmp_path / "b.txt").symlink_to(target)
    with pytest.raises(cfl.InputError, match=r"cannot read .*b\.txt"):
        cfl.read_corpus(tmp_path)


def test_what_a_command_wrote_in_a_folder_is_no_input_but_for_instances(tmp_path):
    written = {"a.tex": b"x", "deep/b.txt": b"x", "c.json": b'{"format": "cfl-opt/instance"}'}
    with guard(Folder(tmp_path / "out", "sweep", list(written))):
        fill(tmp_path / "out", written | {"mine.txt": b"hello"})
    assert [file.name for file in find_files([str(tmp_path)])] == ["out/c.json", "out/mine.txt"]


def test_several_folders_label_their_own_files(tmp_path):
    fill(tmp_path, {"ham/1": b"hello", "spam/1": b"buy"})
    corpus = cfl.read_corpus([tmp_path / "spam", tmp_path / "ham"])
    assert (corpus.ids, corpus.labels) == (("spam/1", "ham/1"), ("spam", "ham"))


@pytest.mark.parametrize(
    "paths",
    [
        ["texts/a", "texts/b", "texts/a"],
        ["texts/a", "texts/b", "texts/../texts/b"],
        ["texts", "texts/a"],
        ["texts/a", "texts"],
        ["texts", "texts"],
        [".", "texts"],
    ],
)
def test_a_file_that_is_named_twice_is_read_once(tmp_path, monkeypatch, paths):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path, {"texts/a": b"hello", "texts/b": b"hello"})
    with pytest.warns(UserWarning, match="left out .* as a repeat"):
        assert cfl.read_corpus(paths).documents == (("hello",), ("hello",))


@pytest.mark.posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_so_is_a_file_that_a_link_leads_to(tmp_path, link):
    fill(tmp_path, {"a": b"hello", "b": b"buy"})
    link(tmp_path / "a", tmp_path / "c")
    with pytest.warns(UserWarning, match="left out .*c as a repeat"):
        assert cfl.read_corpus(tmp_path).ids == ("a", "b")


def test_a_missing_id_or_label_may_be_spelt_nan(read):
    corpus = read("a.jsonl", '{"text": "a", "id": NaN, "label": NaN}\n{"text": "b", "id": 0.5}')
    assert (corpus.ids, corpus.labels) == ((0, 0.5), (None, None))


def test_missing_input(tmp_path):
    with pytest.raises(cfl.InputError, match=r"cannot read .*gone\.txt: No such file"):
        cfl.read_corpus(tmp_path / "gone.txt")
    with pytest.raises(cfl.InputError, match="no text file"):
        cfl.read_corpus(tmp_path)


def test_a_label_is_one_class_however_its_accent_is_spelt(read):
    assert read("a.csv", "label,text\ncaf\u00e9,a\ncafe\u0301,b\n").labels == ("caf\u00e9",) * 2


def test_an_open_file_is_not_a_list_of_paths():
    with pytest.raises(cfl.InputError, match="takes paths"):
        cfl.read_corpus(io.StringIO("some text"))


def test_the_machines_file_types_play_no_part(read, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".csv", "application/vnd.ms-excel")
    assert read("a.csv", CSV).documents == DOCUMENTS


def test_blank_lines_are_noted_or_kept(read):
    with pytest.warns(UserWarning, match=r"left out 2 blank lines, from .*line 2.*--keep-blank"):
        assert read("a.txt", "a\n\n \nb\n", lines=True).documents == (("a",), ("b",))
    kept = read("a.txt", "\na\r\n \nb\n\n", lines=True, keep_blank=True)
    assert (kept.documents, kept.ids) == (((), ("a",), (), ("b",), ()), (0, 1, 2, 3, 4))

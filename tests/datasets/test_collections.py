import hashlib
import shutil
from pathlib import Path

import pandas as pd
import pytest

import cfl_opt as cfl
from cfl_opt.datasets import documents, sources


@pytest.mark.parametrize(
    ("name", "inside", "file", "encoding"),
    [
        ("20news", "20news-bydate-test", "{}", "latin-1"),
        ("imdb", "aclImdb/test", "{}_4.txt", "utf-8"),
    ],
)
def test_the_three_forms_give_one_table(name, inside, file, encoding, tmp_path, monkeypatch):
    monkeypatch.delenv("CFL_OPT_DATA", raising=False)
    unpacked, packed, lines = (tmp_path / form for form in ("unpacked", "packed", "lines"))
    records = []
    for label in ("neg", "pos", "unsup"):
        for number in (9, 10):
            path = unpacked / inside / label / file.format(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(f"café\r\n{number}".encode(encoding))
            records.append((f"{label}/{path.stem}", label, f"café\r\n{number}"))
    (unpacked / inside / "urls_neg.txt").write_text("no document")
    for stray in (".ipynb_checkpoints", "pos/.ipynb_checkpoints"):
        (unpacked / inside / stray).mkdir()
        (unpacked / inside / stray / file.format(9)).write_text("no document")
    expected = pd.DataFrame(records[:4], columns=["id", "label", "text"])
    archive = Path(shutil.make_archive(packed / name, "gztar", unpacked))
    checksum = f"md5:{hashlib.md5(archive.read_bytes()).hexdigest()}"
    monkeypatch.setattr(sources, "SOURCES", {name: sources.Source(archive.name, "", checksum)})
    lines.mkdir()
    expected[::-1].to_json(lines / f"{name}-test.jsonl.xz", orient="records", lines=True)
    for folder in (unpacked, packed, lines):
        pd.testing.assert_frame_equal(documents(f"{name}-test", folder), expected)


@pytest.mark.parametrize(
    "content", ["", "a,b", '{"id": 1, "text": "a"}', '{"id": 1, "label": 0, "text": null}']
)
def test_a_bad_copy_is_named(content, tmp_path):
    (tmp_path / "imdb-test.jsonl").write_text(content)
    with pytest.raises(cfl.InputError, match=r"imdb-test\.jsonl must be JSON Lines"):
        documents("imdb-test", tmp_path)


def test_a_review_in_another_encoding_is_named(tmp_path):
    (folder := tmp_path / "aclImdb/test/pos").mkdir(parents=True)
    (folder / "1_9.txt").write_bytes("café".encode("latin-1"))
    with pytest.raises(cfl.InputError, match=r"pos/1_9\.txt is not in UTF-8"):
        documents("imdb-test", tmp_path)

"""Books, a genome, counted words and labelled documents, decoded from their files."""

import io
import re
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import regex

from .._support.files import read_bytes
from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from .sources import CANTERBURY_SHA256, Folder, fetch, local_folders, require_known

COLUMNS = ["id", "label", "text"]
FOLDERS = {  # within the archives
    "20news-train": "20news-bydate-train",
    "20news-test": "20news-bydate-test",
    "imdb-train": "aclImdb/train",
    "imdb-test": "aclImdb/test",
}
ENCODINGS = {"20news": "latin-1", "imdb": "utf-8"}


def text(name: str, folder: Folder = None) -> str:
    """Read a book, or the letters of a genome. `folder` is as in `fetch`.

    The books are ``alice29``, ``asyoulik``, ``lcet10``, ``plrabn12`` and ``pride``, with LF line
    ends and no byte-order mark. The genome ``lambda_virus`` has no header and no line ends.

    Examples
    --------
    >>> from cfl_opt.datasets import text
    >>> text("lambda_virus")[:10]  # doctest: +SKIP
    'GGGCGGCGAC'
    """
    require_known(name, (*CANTERBURY_SHA256, "pride", "lambda_virus"), "text")
    content = fetch(name, folder).read_text("utf-8-sig" if name == "pride" else "latin-1")
    return "".join(content.splitlines()[1:]) if name == "lambda_virus" else content


def word_counts(name: str, folder: Folder = None) -> dict[bytes, int]:
    """Count the words, in UTF-8, from which a vocabulary is learnt. `folder` is as in `fetch`.

    ``pride`` is split by GPT-2's pattern. ``un`` is the UN General Debates as the authors of
    GreedTok counted them. They write a leading space as ``Ġ``, which is two bytes.

    Examples
    --------
    >>> from cfl_opt.datasets import word_counts
    >>> len(word_counts("pride"))  # doctest: +SKIP
    9430
    """
    require_known(name, ("pride", "un"), "list of words")
    if name == "pride":
        return Counter(map(str.encode, regex.findall(GPT2_PATTERN, text(name, folder))))
    words = fetch("un-words", folder).read_bytes().split(b" ")  # a word may hold a line end
    counts = fetch("un-counts", folder).read_bytes().split()
    return dict(zip(words, map(int, counts), strict=True))


def documents(name: str, folder: Folder = None) -> pd.DataFrame:
    """Read ``20news-train``, ``20news-test``, ``imdb-train`` or ``imdb-test``.

    The table has the columns ``id``, ``label`` and ``text``, sorted by label and then by the number
    in the id. Posts keep their headers, and reviews their ``<br />`` tags.

    `folder` is as in `fetch`. The user's folders may hold the archive, what it unpacks to, or
    ``NAME.jsonl`` (compressed or not) with those columns. Only an archive has a checksum.

    Examples
    --------
    >>> from cfl_opt.datasets import documents
    >>> documents("20news-test").shape  # doctest: +SKIP
    (7532, 3)
    """
    require_known(name, FOLDERS, "collection")
    table = _first_copy(name, folder)
    number = table["id"].astype(str).str.extract(r"(\d+)[^/]*$")[0].astype(float)
    return table.assign(number=number).sort_values(["label", "number"], ignore_index=True)[COLUMNS]


def _first_copy(name: str, folder: Folder) -> pd.DataFrame:
    collection = name.partition("-")[0]
    files: Iterator[tuple[str, bytes]]
    for local in local_folders(folder):
        if copies := sorted(local.glob(f"{name}.jsonl*")):
            return _json_lines(copies[0])
        if paths := [path for path in local.glob(f"{FOLDERS[name]}/*/*") if path.is_file()]:
            files = (
                (path.relative_to(local).as_posix(), read_bytes(path)) for path in sorted(paths)
            )
            break
    else:
        files = _members(fetch(collection, folder))
    pattern = re.compile(rf"{FOLDERS[name]}/((?!unsup/|\.)([^/]+)/[\d_]+)(\.txt)?$")
    records = []
    for path, content in files:
        if match := pattern.search(path):
            try:
                records.append((match[1], match[2], content.decode(ENCODINGS[collection])))
            except UnicodeDecodeError:
                raise InputError(f"{path} is not in UTF-8, as the published file is") from None
    return pd.DataFrame(records, columns=COLUMNS)


def _members(archive: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. Unpacking IMDb would write 100,000 files."""
    with tarfile.open(archive) as packed:
        for member in packed:
            if stream := packed.extractfile(member):
                yield member.name, stream.read()


def _json_lines(path: Path) -> pd.DataFrame:
    content = io.BytesIO(read_bytes(path))
    try:
        table = pd.read_json(content, lines=True, dtype=False, encoding="utf-8-sig")[COLUMNS]
    except (ValueError, KeyError):
        table = None
    if table is None or table.isna().any(axis=None):
        raise InputError(f"{path} must be JSON Lines in UTF-8, each with id, label and text")
    return table

"""The folder that `cfl-opt features` writes, counted and written a batch of rows at a time.

Its rows and columns are numbered from 1.
"""

from __future__ import annotations

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict
from scipy.io import mmwrite
from scipy.sparse import coo_matrix, csr_matrix, vstack

from .._support.arrays import Ints
from .._support.files import replacing
from .._support.tables import write_csv
from ..analysis.sharing import share_files
from ..core.corpus import build_corpus
from ..core.tokenizer import Token, Tokenizer
from ..errors import InputError
from ..reading import Input, Reader, Record
from .dictionary import Dictionary

FILES = ("matrix.mtx", "features.csv", "documents.csv", "dictionary.json")
BATCH_TOKENS = 2**17
BATCH_DOCUMENTS = 2**13

Totals = Counter[str]


class Rows(NamedTuple):
    """Consecutive rows of the matrix, for documents that have so many `tokens` of this `unit`."""

    matrix: csr_matrix[np.int64]
    uncovered: Ints
    records: list[Record]
    tokens: int
    unit: str


def write_whole(folder: Path, dictionary: Dictionary, found: Input) -> Totals:
    """Write `FILES` for an input that is in memory."""
    corpus = found.corpus
    batches = [Rows(*dictionary.matrix(corpus), found.records, corpus.token_count, corpus.unit)]
    _write(folder, dictionary, lambda: batches, totals := _totals(batches))
    return totals


def write_streamed(folder: Path, dictionary: Dictionary, reader: Reader, **sharing: Any) -> Totals:
    """Write `FILES` for any amount of text. The rows wait in `folder`, which workers must share."""
    with tempfile.TemporaryDirectory(prefix=".cfl-opt-", dir=folder) as name:
        scratch = Path(name).absolute()
        _save([dictionary], scratch / "dictionary")
        parts = sorted(share_files(partial(_count_part, scratch), reader, **sharing))
        batches = partial(_load, *(file for _, file in parts))
        if not (totals := _totals(batches()))["tokens"]:
            raise reader.no_tokens(dictionary.tokenizer.unit)
        _write(folder, dictionary, batches, totals)
    reader.note_blank_lines()
    return totals


def _count_part(scratch: Path, reader: Reader, number: int) -> Path:
    if not scratch.is_dir():
        raise InputError(f"a worker cannot see {scratch.parent}: choose a folder that all share")
    (dictionary,) = _load(scratch / "dictionary")
    documents = reader.documents()
    has_steps = dictionary.preprocessed or dictionary.token_pattern or dictionary.strip_accents
    if has_steps and documents.tokenizer.unit != "token":
        raise InputError(
            "this dictionary's text went through a preprocessor, token_pattern or "
            "strip_accents: use CFLVectorizer.load, or give tokens"
        )
    next_batch = partial(_next_batch, dictionary, iter(documents), documents.tokenizer)
    _save(iter(next_batch, None), file := scratch / f"rows-{number}")
    return file


def _next_batch(
    dictionary: Dictionary,
    documents: Iterator[tuple[Record, Iterator[Token]]],
    tokenizer: Tokenizer,
) -> Rows | None:
    """The documents that fill a batch are counted together. The last may then go on, in pieces.

    Each piece begins with the last one's end, so that every occurrence lies within a piece. That
    shared end is then counted twice, and is taken off once.
    """
    records, starts, size = [], [], 0
    for record, tokens in islice(documents, BATCH_DOCUMENTS):
        records.append(record)
        starts.append(list(islice(tokens, BATCH_TOKENS - size)))
        size += len(starts[-1])
        if size == BATCH_TOKENS:
            break
    if not records:
        return None
    tally = dictionary.tally(build_corpus(starts, tokenizer))
    last_row, piece = tally[-1:], [t for t in starts[-1] if t not in dictionary.stop_words]
    corpus = build_corpus([piece], tokenizer)
    shared = piece[dictionary.settled_tokens(corpus) :]
    while fresh := list(islice(tokens, max(BATCH_TOKENS, len(shared)))):
        size += len(fresh)
        piece = shared + [token for token in fresh if token not in dictionary.stop_words]
        corpus = build_corpus([piece], tokenizer)
        twice = dictionary.tally(build_corpus([shared], tokenizer))
        last_row = last_row + dictionary.tally(corpus) - twice
        shared = piece[dictionary.settled_tokens(corpus) :]
    tally = vstack([tally[:-1], last_row])
    return Rows(*dictionary.columns_from(tally), records, size, tokenizer.unit)


def _totals(batches: Iterable[Rows]) -> Totals:
    totals, units = Totals(), set[str]()
    for rows in batches:
        totals.update(
            documents=len(rows.records),
            weighted_documents=sum(record.weight > 1 for record in rows.records),
            nonzero_entries=rows.matrix.nnz,
            tokens=rows.tokens,
            uncovered_tokens=int(rows.uncovered.sum()),
        )
        if rows.tokens:
            units.add(rows.unit)
    if len(units) > 1:  # no single worker has seen both
        raise InputError("text and tokens cannot be mixed: give files of one kind")
    return totals


def _write(
    folder: Path, dictionary: Dictionary, batches: Callable[[], Iterable[Rows]], totals: Totals
) -> None:
    shape = totals["documents"], len(dictionary.names)
    _write_matrix(folder / "matrix.mtx", batches(), shape, totals["nonzero_entries"])
    features = enumerate(zip_longest(dictionary.names, dictionary.uses or ()), start=1)
    cells = ({"column": j, "name": name, "uses": uses} for j, (name, uses) in features)
    write_csv(folder / "features.csv", cells, ["column", "name", "uses"])
    columns = ["row", "id", "label", "uncovered", "file", "line"]
    columns += ["weight"] if totals["weighted_documents"] else []
    write_csv(folder / "documents.csv", _documents(batches()), columns)
    dictionary.save(folder / "dictionary.json")


def _write_matrix(
    path: Path, batches: Iterable[Rows], shape: tuple[int, int], entries: int
) -> None:
    """SciPy writes only whole matrices. So each batch is one, at its own rows, less the header."""
    first_row = 0
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(b"%%MatrixMarket matrix coordinate integer general\n%\n")
        file.write(b"%d %d %d\n" % (*shape, entries))
        for rows in batches:
            cells, text = rows.matrix.tocoo(), BytesIO()
            placed = coo_matrix((cells.data, (cells.row + first_row, cells.col)), shape)
            mmwrite(text, placed, symmetry="general")
            text.seek(0)
            next(line for line in text if not line.startswith(b"%"))  # its size ends the header
            file.write(text.read())
            first_row += len(rows.records)


def _documents(batches: Iterable[Rows]) -> Iterator[dict[str, object]]:
    """A document with no id gets its number from 0, as in a corpus."""
    pairs = (zip(rows.records, rows.uncovered.tolist(), strict=True) for rows in batches)
    for number, (record, uncovered) in enumerate(chain.from_iterable(pairs)):
        name = number if record.id is None else record.id
        yield asdict(record) | {"row": number + 1, "id": name, "uncovered": uncovered}


def _save(values: Iterable[object], path: Path) -> None:
    try:
        with path.open("wb") as file:
            for value in values:
                pickle.dump(value, file)
    except OSError as error:
        raise InputError(f"cannot write in {path.parents[1]}: {error.strerror}") from None


def _load(*paths: Path) -> Iterator[Any]:
    for path in paths:
        with path.open("rb") as file:
            while file.peek():
                yield pickle.load(file)

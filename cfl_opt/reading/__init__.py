"""From files, folders and standard input to a corpus."""

import os
from collections.abc import Iterable, Iterator, Sequence
from io import IOBase
from itertools import chain

from ..corpus import Corpus, Name, build_corpus, warn_if_unspaced
from ..errors import InputError
from ..problem import Problem
from ..tokenizer import Token, Tokenizer
from .finding import find_files
from .records import Layout, Record, read_records

__all__ = ["Layout", "read_corpus", "read_input"]

PathName = str | os.PathLike[str]


def read_corpus(
    paths: PathName | Iterable[PathName],
    unit: str = "word",
    *,
    lowercase: bool = True,
    lines: bool = False,
    column: str | None = None,
    label_column: str | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Read one path or several, any of them compressed; `-` is standard input.

    A text file is one document, or one a line with `lines`. A folder is every text file below it,
    labelled by subfolder. JSON Lines has `text` or `tokens`, and CSV and TSV have `text` or the
    `column` that you name; all three may have `id` and `label`.
    """
    tokenizer = Tokenizer.for_text(unit, lowercase)
    if isinstance(paths, IOBase):  # its lines would be taken for paths
        raise InputError("read_corpus takes paths: for an open file, use Corpus.from_texts")
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return read_input(listed, tokenizer, Layout(lines, column, label_column, encoding))[0]


def read_input(
    paths: Iterable[PathName], tokenizer: Tokenizer, layout: Layout
) -> tuple[Corpus, Problem | None]:
    """The corpus and, if the input is an instance file, the problem that it states."""
    files = find_files([os.fspath(path) for path in paths])
    records = chain.from_iterable(read_records(file, tokenizer.unit, layout) for file in files)
    first = next(records, None)
    if first is None:
        return build_corpus([], tokenizer), None
    if isinstance(first.content, Problem) and next(records, None) is None:
        return first.content.corpus, first.content
    is_tokenised = isinstance(first.content, list)
    ids: list[Name] = []
    labels: list[Name] = []

    def documents(records: Iterable[Record]) -> Iterator[Sequence[Token]]:
        for where, content, name, label in records:
            if isinstance(content, Problem):
                raise InputError(f"{where} is an instance file, which must be the only input")
            if isinstance(content, list) != is_tokenised:
                raise InputError(f"text and tokens cannot be mixed: see {first.where} and {where}")
            ids.append(len(ids) if name is None else name)
            labels.append(label)
            yield content if isinstance(content, list) else tokenizer.split(content)

    used = Tokenizer("token") if is_tokenised else tokenizer
    corpus = build_corpus(documents(chain([first], records)), used, ids, labels)
    warn_if_unspaced(corpus)
    return corpus, None

"""Files of any size, as `train` and `audit` take them."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from .._support.files import at_home
from ..errors import InputError
from ..reading.finding import File, find_files
from ..reading.layout import Layout, column_name

PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class Files:
    """Text to be read from files of any size, and where in them the documents are.

    A byte-order mark is dropped. Everything else is text, carriage returns too.

    Parameters
    ----------
    paths : path or list of paths
        Any files or folders that `cfl_opt.read_corpus` takes. ``-`` is standard input.
    lines : bool
        Each line of a text file is a document, without its line break.
    column : str, optional
        The column or field with the text, if it is not ``text``.
    weight_column : str, optional
        The column or field that says how often each document counts.
    header, quotes, keep_blank, encoding
        As in `cfl_opt.read_corpus`.
    keep_case : bool
        Do not put sequences in upper case.

    Examples
    --------
    >>> counted = Files("words.csv", column="word", weight_column="count")
    """

    paths: PathName | Sequence[PathName]
    _: KW_ONLY
    lines: bool = False
    column: str | None = None
    weight_column: str | None = None
    header: bool = True
    quotes: str | None = None
    encoding: str = "utf-8"
    keep_blank: bool = False
    keep_case: bool = False


def files_of(source: Files) -> list[File]:
    """The files that `source` names. A missing one is an error now, not after hours of reading."""
    paths = [source.paths] if isinstance(source.paths, str | os.PathLike) else source.paths
    files = find_files([os.fspath(path) for path in paths], as_one_corpus=True)
    for file in files:
        file.require_text()
        if file.path != "-" and not os.path.exists(at_home(file.path)):  # noqa: PTH110
            raise InputError(f"cannot read {file}: No such file or directory")
    return files


def layout_of(source: Files) -> Layout:
    """Where `source` says that the documents are."""
    shared = {name: getattr(source, name) for name in Layout._fields if hasattr(source, name)}
    return Layout(**shared)._replace(
        column=column_name(source.column), weight_column=column_name(source.weight_column)
    )

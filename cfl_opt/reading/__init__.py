"""From files, folders and standard input to documents.

`Files` describes an input, and a `Reader` reads it. Where a file could be read in two ways, it is
refused, and the message names the option that says which is meant.
"""

from collections.abc import Iterable

from .._support.files import PathName
from ..core.corpus import Corpus
from .content import read_list
from .files import File, Files, files_read, find_files
from .reader import Input, Reader
from .records import Record

__all__ = ["File", "Files", "Input", "Reader", "Record", "files_read", "find_files", "read_list"]


def read_corpus(
    paths: PathName | Iterable[PathName],
    unit: str = "word",
    *,
    lowercase: bool = True,
    format: str | None = None,
    lines: bool = False,
    column: str | int | None = None,
    label_column: str | int | None = None,
    id_column: str | int | None = None,
    weight_column: str | int | None = None,
    header: bool = True,
    quotes: str | None = None,
    keep_blank: bool = False,
    encoding: str = "utf-8",
) -> Corpus:
    """Read documents from text files, folders, tables, JSON Lines, Parquet, FASTA or FASTQ.

    A text file is one document. A folder is every text file below it, labelled by subfolder.
    CSV and TSV have `text`. JSON Lines and Parquet have `text`, `tokens` or a chat's `messages`.
    All four may have `id` and `label`. In FASTA and FASTQ each sequence is a document, of
    characters unless `unit` is `byte`.

    The documents come in the order of `paths`, and a file that is named twice is read once. A file
    that cannot be read, is malformed or could be read in two ways raises an `InputError`.

    Parameters
    ----------
    paths : path or iterable of paths
        Files, which may be compressed, and folders. ``"-"`` is standard input.
    unit : {"word", "char", "byte", "token"}
        What a token is. With `token`, the input holds lists of them.
    lowercase : bool
        Fold case: words to lower case, and sequences to upper case.
    format : {"text", "table", "json", "parquet", "sequences"}, optional
        What the files hold, whatever their names say or their content suggests.
    lines : bool
        Make each line of a text file a document.
    column, label_column, id_column : str or int, optional
        The column or field with the text, the labels and the ids, in place of `text`, `label`
        and `id`. In a table with no header, its number, from 1.
    weight_column : str or int, optional
        The column or field that says how many times each document counts. It is never guessed.
    header : bool
        Whether a table begins with the names of its columns.
    quotes : {"csv", "literal"}, optional
        Whether a table's quotes enclose cells or are part of the text. Needed only where the
        file is a table either way.
    keep_blank : bool
        Make each blank line or row an empty document. Otherwise it is left out, with a warning.
    encoding : str
        That of the files. It is never guessed.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import cfl_opt as cfl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "counts.csv")
    ...     _ = path.write_text("phrase,n\\nTo be,3\\nor not,1\\n")
    ...     corpus = cfl.read_corpus(path, column="phrase", weight_column="n")
    >>> corpus.documents, corpus.weights.tolist()
    ((('to', 'be'), ('or', 'not')), [3, 1])
    """
    files = Files(
        paths,
        unit=unit,
        keep_case=not lowercase,
        format=format,
        lines=lines,
        column=column,
        label_column=label_column,
        id_column=id_column,
        weight_column=weight_column,
        header=header,
        quotes=quotes,
        keep_blank=keep_blank,
        encoding=encoding,
    )
    return Reader(files).read().corpus

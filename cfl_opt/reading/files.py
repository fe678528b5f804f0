"""What an input is: its description, the files that it stands for, and what their names say."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import KW_ONLY, dataclass, replace
from io import IOBase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from .._support.files import PathName, at_home, content_suffix, file_name
from .._support.guard import is_of_format, recorded_files
from ..core.tokenizer import Tokenizer
from ..errors import InputError

FORMATS = ("text", "table", "json", "parquet", "sequences")
QUOTES = ("csv", "literal")

_FORMAT_OF_SUFFIX = {
    f".{suffix}": format_name
    for format_name, suffixes in (
        ("json", "jsonl ndjson json"),
        ("table", "csv tsv tab"),
        ("parquet", "parquet pq"),
        ("sequences", "fasta fa fas fna faa ffn frn fsa mfa mpfa afa pep cds fastq fq"),
    )
    for suffix in suffixes.split()
}
_DESCRIPTION_NAME = re.compile(
    r"(readme|licen[cs]e|copying|citation|changelog|dataset_infos?|(md5|sha\d*)sums?)"
    r"(\.(md|txt|rst|cff|json))?",
    re.IGNORECASE,
)
# What editors and operating systems leave behind; then the bookkeeping of Spark and Hadoop.
_STRAY_NAME = re.compile(
    r"""\..*|~\$.*|.*~|__MACOSX|__pycache__|thumbs\.db|desktop\.ini
      | _(success|temporary|(committed|started)_\w+|(common_|spark_)?metadata)""",
    re.IGNORECASE | re.VERBOSE,
)
# Not `mimetypes`, whose answer depends on the machine: beside Excel, a CSV file is a workbook.
_PACKED_TEXT_SUFFIX = re.compile(
    r"\.(zip|tar|tgz|7z|rar|lz4|arrow|feather|pdf|rtf|docx?|xls[bmx]?|pptx?|od[pst]|epub)"
)
_BINARY_SUFFIX = re.compile(
    _PACKED_TEXT_SUFFIX.pattern
    + r"""|\.( np[yz]|pkl|bin|a|o|obj|so|dll|exe|dot|wiz|xlb|pp[as]|pot|pwz|odg|[ot]tf|woff2?
          | png|jpe?g|jpe|gif|bmp|tiff?|svg|ico|webp|avif|hei[cf]|ief|ras|rgb|p[bgnp]m|x[bp]m|psd
          | mp[234aeg]|mpeg|m1v|m4[av]|m3u8?|wav|aif[cf]?|aac|adts|loas|ass|au|snd|ra|opus|og[gv]
          | xwd|flac|wm[av]|mov|movie|qt|webm|avi|mkv|3gpp?|3g2|3gpp2 )""",
    re.VERBOSE,
)
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_OUR_OUTPUT = re.compile(rb'\{\s*"format":\s*"cfl-opt/(?!instance)|lam,objective,lower_bound,')


@dataclass(frozen=True)
class Files:
    """Files to be read, and where in them the documents are.

    Parameters
    ----------
    paths : path or list of paths
        Files, which may be compressed, and folders. ``"-"`` is standard input.
    texts : list of str
        Documents that are given as they are, in place of files.
    unit : {"word", "char", "byte", "token"}, optional
        What a token is. A vocabulary is always of bytes.
    keep_case : bool
        Do not fold words to lower case, or sequences to upper case.
    format, lines, column, label_column, id_column, weight_column
        As in `cfl_opt.read_corpus`.
    header, quotes, keep_blank, encoding
        Likewise.

    Examples
    --------
    >>> from cfl_opt.vocab import Files
    >>> counted = Files("words.csv", column="word", weight_column="count")
    """

    paths: PathName | Iterable[PathName] = ()
    _: KW_ONLY
    texts: Sequence[str] = ()
    unit: str | None = None
    keep_case: bool = False
    format: str | None = None
    lines: bool = False
    column: str | int | None = None
    label_column: str | int | None = None
    id_column: str | int | None = None
    weight_column: str | int | None = None
    header: bool = True
    quotes: str | None = None
    keep_blank: bool = False
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if isinstance(self.paths, IOBase):  # its lines would be taken for paths
            raise InputError("read_corpus takes paths: for an open file, use Corpus.from_texts")
        if isinstance(self.paths, Iterator):  # such as a glob, which gives its paths only once
            object.__setattr__(self, "paths", tuple(self.paths))
        for name, choices in (("format", FORMATS), ("quotes", QUOTES)):
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} must be {' or '.join(choices)}, not {value!r:.60}")
        if self.texts and (self.columns or not self.header or self.format not in (None, "text")):
            raise InputError("--text has no columns: give a CSV, TSV or JSON Lines file")

    @property
    def names(self) -> list[str]:
        """The `paths`, always as a list of text."""
        listed = [self.paths] if isinstance(self.paths, str | os.PathLike) else self.paths
        return [os.fspath(path) for path in listed]

    @property
    def columns(self) -> dict[str, str]:
        """The columns that were asked for, by what they hold: text, id, label or weight."""
        given = (self.column, self.id_column, self.label_column, self.weight_column)
        roles = zip(("text", "id", "label", "weight"), given, strict=True)
        return {role: str(name) for role, name in roles if name is not None}

    @property
    def tokenizer(self) -> Tokenizer:
        """How text is split: into words, unless `unit` says otherwise."""
        return Tokenizer.for_text(self.unit or "word", not self.keep_case)

    def like(self, default: Tokenizer) -> "Files":
        """The same files, split as `default` does wherever this description leaves it open."""
        unit = self.unit or ("word" if default.unit == "token" else default.unit)
        return replace(self, unit=unit, keep_case=self.keep_case or not default.lowercase)


class File(NamedTuple):
    """One file of the input, or standard input if the path is `-`."""

    path: str
    name: str = ""  # the id of the document, if the file is one
    label: str | None = None
    real_path: str | None = None  # by which any process can open it; a pipe has none
    identity: object = "-"  # the same under each of a file's names and links

    def __str__(self) -> str:
        return file_name(self.path)

    @property
    def suffix(self) -> str:
        """The suffix that names the content, below any compression."""
        return content_suffix(self.path)

    @property
    def format(self) -> str | None:
        """The format that the suffix stands for, if any."""
        return _FORMAT_OF_SUFFIX.get(self.suffix)

    @property
    def is_binary(self) -> bool:
        """Whether the name is that of a picture, a recording, an archive or the like."""
        return bool(_BINARY_SUFFIX.fullmatch(self.suffix))

    @property
    def has_columns(self) -> bool:
        """Whether the name is that of a table, of JSON or of Parquet."""
        return self.format not in (None, "sequences")

    @property
    def partition(self) -> dict[str, str | int | None]:
        """The columns that folders such as `year=2020/` hold for all rows, as Hive writes them."""
        found: dict[str, str | int | None] = {}
        for key, value in re.findall(r"([^/=]+)=([^/]*)/", self.name):
            is_missing, is_number = value == _HIVE_NULL, re.fullmatch(r"0|-?[1-9][0-9]*", value)
            found[unquote(key)] = (
                None if is_missing else int(value) if is_number else unquote(value)
            )
        return found

    def require_text(self) -> None:
        """Refuse a file that `is_binary`."""
        if self.is_binary:
            raise InputError(f"{self} is not a text file: unpack it, or save it as text or CSV")


def find_files(paths: Sequence[str], corpus: Files | None = None) -> list[File]:
    """The files among `paths`, and the text files below the folders among them.

    If they make up one `corpus`, each counts once, and a folder's README and the like are left out.
    """
    distinct = set(paths)
    names = Counter(Path(path).name for path in distinct)
    files: list[File] = []
    for path in paths:
        if not path:
            raise InputError("the name of an input is empty")
        # `Path.is_dir` would raise for a name that is too long.
        if path != "-" and os.path.isdir(folder := at_home(path)):  # noqa: PTH112
            found = _text_files(folder, len(distinct) > 1, corpus)
            files += found if corpus is None else _corpus_among(found, folder, corpus)
        else:
            files.append(File(path, Path(path).name if names[Path(path).name] == 1 else path))
    files = [file if file.path == "-" else _located(file) for file in files]
    return files if corpus is None else _once_each(files)


def files_read(paths: Iterable[PathName]) -> Iterator[Path]:
    """Every file that reading these paths may open, with no warning. For the guard of outputs."""
    for path in (at_home(name) for name in paths if name not in ("", "-")):
        if os.path.isdir(path):  # noqa: PTH112
            yield from (file for file in _walk(path) if not File(str(file)).is_binary)
        else:
            yield path


def _located(file: File) -> File:
    path = at_home(file.path)
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    real = path.resolve()
    is_shared = real.is_file() and not real.is_relative_to("/dev/fd")
    identity = (status.st_dev, status.st_ino or real)  # some disks do not number their files
    return file._replace(real_path=str(real) if is_shared else None, identity=identity)


def _once_each(files: list[File]) -> list[File]:
    """In a file that is read twice, every string would seem to repeat, and pass `min_count`."""
    first: dict[object, File] = {}
    repeats = [str(file) for file in files if first.setdefault(file.identity, file) is not file]
    _note_left_out(repeats, "as a repeat: a file is read once, whatever names or links lead to it")
    return list(first.values())


def _text_files(folder: Path, name_folder: bool, corpus: Files | None) -> list[File]:
    """With several inputs, the folder's own name leads each id and labels the files right in it."""
    found = []
    own_name = folder.resolve().name if name_folder else ""
    for path in _walk(folder):
        inside = path.relative_to(folder)
        label = inside.parent.as_posix() if inside.parent.name else own_name or None
        found.append(File(str(path), (own_name / inside).as_posix(), label))
    texts = [file for file in found if not file.is_binary]
    if not texts:
        raise InputError(f"there is no text file in the folder {folder}")
    binary = sorted({*found} - {*texts})
    if corpus is not None and corpus.format is None:
        _require_unpacked(binary, texts)
    _note_left_out([file.name for file in binary], f"in {folder} as not text")
    return texts


def _require_unpacked(binary: list[File], texts: list[File]) -> None:
    """Refuse to lose the text in `a.docx` or `a.zip`, unless `a.txt` or `a/` stands beside it."""
    if packed := [file for file in binary if _PACKED_TEXT_SUFFIX.fullmatch(file.suffix)]:
        names = [Path(file.name) for file in texts]
        stems = {place for name in names for place in (_stem(name), *name.parents)}
        for file in (file for file in packed if _stem(Path(file.name)) not in stems):
            raise InputError(
                f"{file} may hold documents, but is not a text file: unpack it or save it as text, "
                "or leave it out by saying with --format what the other files hold"
            )


def _stem(path: Path) -> Path:
    """`a` for `a.zip` and for `a.tar.gz`."""
    return path.parent / path.name[: path.name.lower().rfind(content_suffix(path))]


def _corpus_among(files: list[File], folder: Path, corpus: Files) -> list[File]:
    """A published corpus comes with a README and the like, which are not its documents."""
    if corpus.format == "text":
        return files
    if (folder / "_delta_log").exists():  # its files still hold the rows that were deleted
        raise InputError(f"{folder} is a Delta Lake table: export it as plain Parquet")
    # As for pyarrow, no part of a Parquet table has a name that begins with _.
    is_parquet = any(file.format == "parquet" for file in files)
    extras, others = list[File](), list[File]()
    for file in files:
        inside = Path(file.path).relative_to(folder)
        is_private = is_parquet and any(part.startswith("_") for part in inside.parts)
        (extras if is_private or _DESCRIPTION_NAME.fullmatch(str(inside)) else others).append(file)
    if not others:
        return files
    if corpus.format is None and not corpus.columns:
        plain = [file for file in others if not file.has_columns]
        if 0 < len(plain) < len(others):
            raise InputError(
                f"{plain[0]} is plain text among tables or JSON: name the files that you mean, as "
                "in FOLDER/*.csv, or say with --format what all of them hold"
            )
        if extras and not all(file.format for file in others):
            raise InputError(
                f"{min(extras)} may be a document or only describe them: name the files that you "
                "mean, as in FOLDER/*.txt, or pass --format text to read all"
            )
    _note_left_out([file.name for file in extras], f"in {folder} as no part of the corpus")
    return others


def _note_left_out(names: list[str], why: str) -> None:
    if names:
        more = f" and {len(names) - 1:,} more" * (len(names) > 1)
        warnings.warn(f"left out {min(names)}{more} {why}", stacklevel=2)


def _walk(
    folder: Path, above: tuple[Path, ...] = (), written: Set[Path] = frozenset()
) -> Iterator[Path]:
    """The files below a folder. A broken link is one, so that reading it names the fault."""
    if (real := folder.resolve()) in above:  # a link has led back up
        return
    try:
        written = written | recorded_files(folder)
        for entry in sorted(folder.iterdir(), key=lambda e: e.name):  # Windows would fold case
            if _STRAY_NAME.fullmatch(entry.name):
                continue
            if entry.is_dir():
                yield from _walk(entry, (*above, real), written)
            elif not entry.exists() or (entry.is_file() and not _is_our_output(entry, written)):
                yield entry
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def _is_our_output(path: Path, written: Set[Path]) -> bool:
    """What we wrote is no input, but for instances, so `sweep . --out out/` can be run again."""
    if path in written:
        return not is_of_format(path, "instance")
    if path.suffix not in (".json", ".csv"):
        return False
    with path.open("rb") as stream:
        return bool(_OUR_OUTPUT.match(stream.read(64)))

"""Decide, before any work, whether all that a command will write may be written.

1. No output replaces an input, or another output.
2. A file that the user names is replaced, unless its name says that it is of another kind.
3. A file that we name is replaced only if the same command wrote it.

`force` lifts the last two.
"""

import hashlib
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import msgspec

from ..errors import InputError
from .files import PathName, at_home, content_suffix, read_blocks
from .json_files import header, read_format, read_json, write_json

JSON = (".json",)
RECORD = ".cfl-opt.json"  # in a folder: which command wrote which of its files
HEAD_BLOCKS = 4  # of a file, in which to look for a mark

_SAYS_NOTHING = ("", ".out", ".tmp")  # of a file's kind
_NUMBERING = re.compile(r"(\.\d+)+$")  # as of the shard d.jsonl.00
_NEVER_JSON = (".png", ".svg", ".pdf", ".html", ".csv", ".tsv", ".parquet", ".lp", ".mps", ".fsst")
_TOKENISER_NAMES = ("tokenizer.json", "tokenizer_config.json")
_OUR_JSON = rb'\A\{\s*"format":\s*"cfl-opt/'
# What tells our files from others of their names, where there is no record: in a folder of release
# 0.1.0, or beside a file that the user names. The first name that fits counts.
_MARKS = {
    "*.legend.csv": rb"\Avariable,string,document,start\r?\n",
    "features.csv": rb"\Acolumn,name,uses\r?\n",
    "documents.csv": rb"\Arow,id,label,uncovered\b",
    "sweep.csv": rb"\Alam,(max_strings,)?objective,lower_bound,status,stop_reason,",
    "suite.csv": rb"\Asolver,instance,tokens,k,lam,",
    "summary.csv": rb"\Asolver,lam,instances,optimal,",
    "tokenizer.json": rb'"model": \{"type": "Unigram", "unk_id": 255, "vocab": \[\["\\u0000"',
    "tokenizer_config.json": rb'\A\{"producer": "cfl-opt ',
    "*.json": _OUR_JSON,
}
# What release 0.1.0 wrote with no mark, so that the marked files beside it must vouch for it.
_UNMARKED = re.compile(
    r"matrix\.mtx|sweep\.png|(summary|instances)\.tex|(excess|profile|worst)\.(png|pdf)"
)


@dataclass(frozen=True)
class Named:
    """A file that the user names, or None. `kinds` are the endings that suit its content."""

    path: PathName | None
    kinds: Sequence[str] = JSON


@dataclass(frozen=True)
class Beside:
    """A file whose name we derive from the user's, such as a model's legend."""

    path: PathName | None


@dataclass(frozen=True)
class Folder:
    """The user's folder, or None, in which `command` writes or removes the files `names`.

    A name may be a pattern, such as `evidence/row-*.json`. In a folder with no record, only a
    marked file that fits `witness` shows that this command wrote there.
    """

    path: PathName | None
    command: str
    names: Sequence[str]
    witness: str | None = "*"


class _RecordShape(msgspec.Struct):
    """For each command, the SHA-256 of each of its files; null while it runs, or if it died."""

    commands: dict[str, dict[str, str] | None]


def guard(
    *outputs: Named | Beside | Folder,
    reads: Iterable[PathName | None] = (),
    commands: Iterable[str] = (),
    force: bool = False,
) -> AbstractContextManager[None]:
    """Raise an `InputError` now if an output may not be written, or could not be after the work.

    `reads` are the inputs, where a folder stands for all that is below it. `commands` are the
    command lines of other programs, whose files are inputs too.

    Write a `Folder` inside ``with guard(…):``, which records whose files they are.
    """
    places = [(output, at_home(output.path)) for output in outputs if output.path is not None]
    folders = [(output, path) for output, path in places if isinstance(output, Folder)]
    singles = [path for output, path in places if not isinstance(output, Folder)]
    try:
        files = singles + [file for folder, path in folders for file in _files_in(path, folder)]
        _require_own_places([*files, *{path for _, path in folders}])
        _require_no_input(files, chain(reads, *map(_files_named_by, commands)))
        for output, path in () if force else places:
            if objection := _objection(output, path):
                raise InputError(f"{objection}, or pass --force (in Python, force=True)")
        for file in files:
            if file.is_dir():
                raise InputError(f"cannot write {file}: it is a folder")
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from error
    for file in singles + [path / RECORD for _, path in folders]:
        require_writable(file)
    return _recording(folders)


def require_writable(path: PathName) -> None:
    """Make the file's folder, and fail now if the file could not be written after a long solve."""
    target = at_home(path)
    try:
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not (target.is_char_device() or target.is_fifo()):
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".cfl-opt-", dir=target.parent) as scratch:
                Path(scratch, target.name).touch()
    except FileExistsError as error:
        raise InputError(f"cannot write {path}: {error.filename} is not a folder") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def is_of_format(path: PathName, kind: str) -> bool:
    """Whether this is a file that begins as one of the format `cfl-opt/<kind>` does."""
    return _holds(at_home(path), _OUR_JSON + f'{kind}"'.encode())


def recorded_files(folder: Path) -> set[Path]:
    """The files that are as a command wrote them here. They are no part of a corpus around them."""
    return {
        folder / name
        for digests in _read_record(folder).values()
        for name, digest in (digests or {}).items()
        if (folder / name).is_file() and _digest(folder / name) == digest
    }


def _files_in(path: Path, folder: Folder) -> list[Path]:
    """Each plain name, and the files that are there for each pattern."""
    found = (path.glob(name) if "*" in name else [path / name] for name in folder.names)
    return sorted({*chain.from_iterable(found)})


def _require_own_places(paths: Iterable[Path]) -> None:
    taken = set[str]()
    for path in paths:
        place = os.path.normcase(os.path.realpath(path))
        if place in taken and not path.is_char_device():
            raise InputError(f"cannot write two things to {path}: give each its own name")
        taken.add(place)


def _require_no_input(outputs: Iterable[Path], reads: Iterable[PathName | None]) -> None:
    """Files are told apart by their inodes, so that no link or other spelling hides one."""
    at_risk = {_inode(path.stat()): path for path in outputs if path.is_file()}
    for status in _statuses(reads) if at_risk else ():
        if path := at_risk.get(_inode(status)):
            raise InputError(f"cannot write {path}: it is the input, or a file read with it")


def _inode(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _statuses(reads: Iterable[PathName | None]) -> Iterator[os.stat_result]:
    for name in filter(None, reads):
        below = (Path(top, file) for top, _, files in os.walk(at_home(name)) for file in files)
        for path in chain([at_home(name)], below):
            with suppress(OSError, ValueError):  # whoever reads it will say what is wrong
                yield os.fstat(0) if name == "-" else path.stat()


def _files_named_by(command: str) -> Iterator[str]:
    """Its program and its words, also those in `--option=FILE` or in a script for `sh -c`."""
    words = re.findall(r"""[^\s=,;|&<>()'"]+""", command)
    with suppress(ValueError):  # an open quote
        words += [word.rpartition("=")[2] for word in shlex.split(command)]
    programs = filter(None, map(shutil.which, words))
    return (name for name in chain(words, programs) if os.path.isfile(at_home(name)))  # noqa: PTH113


def _objection(output: Named | Beside | Folder, path: Path) -> str | None:
    if isinstance(output, Named):
        if path.name in _TOKENISER_NAMES and _has_content(path) and not _holds(path, _OUR_JSON):
            return f"cannot replace {path}: it belongs to a tokeniser. Use another name"
        if not _is_of_another_kind(path, output.kinds):
            return None
        endings = " or ".join(output.kinds)
        return f"cannot write {path}: its name is for another kind of file. End it in {endings}"
    if isinstance(output, Folder):
        for file in _foreign_files(path, output):
            cause = f"`{output.command}` did not write it, or it has been changed"
            return f"cannot replace {file}: {cause}. Use another folder"
    elif _has_content(path) and not _is_marked(path):
        return f"cannot replace {path}: cfl-opt did not write it. Use another name"
    return None


def _is_of_another_kind(path: Path, kinds: Sequence[str]) -> bool:
    ending, is_json = content_suffix(_NUMBERING.sub("", path.name)), tuple(kinds) == JSON
    if ending in kinds or ending in _SAYS_NOTHING:
        return False
    if is_json and ending in _NEVER_JSON:
        return True
    return _has_content(path) and not (is_json and _holds(path, _OUR_JSON))


def _foreign_files(path: Path, folder: Folder) -> list[Path]:
    """The files that would be lost, and that are not as the folder's command left them."""
    files, record = [*filter(_has_content, _files_in(path, folder))], _read_record(path)
    if folder.command in record:
        own = record[folder.command]
        return [] if own is None else [f for f in files if own.get(_name(f, path)) != _digest(f)]
    of_others = {name for digests in record.values() for name in digests or ()}
    unclaimed = [file for file in files if _name(file, path) not in of_others]
    marked = set(filter(_is_marked, unclaimed))
    if not (folder.witness and any(file.match(folder.witness) for file in marked)):
        return files
    ours = marked | {file for file in unclaimed if _UNMARKED.fullmatch(file.name)}
    return [file for file in files if file not in ours]


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _is_marked(path: Path) -> bool:
    return next((_holds(path, mark) for name, mark in _MARKS.items() if path.match(name)), False)


def _holds(path: Path, mark: bytes) -> bool:
    with suppress(InputError, OSError):
        if path.is_file():  # to look into a pipe would drain it
            return re.search(mark, b"".join(islice(read_blocks(path), HEAD_BLOCKS))) is not None
    return False


def _name(file: Path, folder: Path) -> str:
    return file.relative_to(folder).as_posix()


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def _recording(folders: Iterable[tuple[Folder, Path]]) -> Iterator[None]:
    with ExitStack() as stack:
        for folder, path in folders:
            foreign = {_name(file, path): _digest(file) for file in _foreign_files(path, folder)}
            earlier = _read_record(path).get(folder.command) or {}
            _record(path, folder.command, None)
            stack.callback(_record_files, path, folder, earlier, foreign)
        yield


def _record_files(
    path: Path, folder: Folder, earlier: dict[str, str], foreign: dict[str, str]
) -> None:
    """A `foreign` file that is still there, as after a forced run that failed, stays so."""
    now = {_name(file, path): _digest(file) for file in _files_in(path, folder) if file.is_file()}
    kept = {name: digest for name, digest in earlier.items() if (path / name).is_file()}
    _record(path, folder.command, kept | dict(sorted(now.items() - foreign.items())))


def _record(path: Path, command: str, digests: dict[str, str] | None) -> None:
    commands = {name: x for name, x in (_read_record(path) | {command: digests}).items() if x != {}}
    if commands:
        write_json(path / RECORD, header("folder") | {"commands": commands})
    else:
        (path / RECORD).unlink(missing_ok=True)


def _read_record(path: Path) -> dict[str, dict[str, str] | None]:
    try:
        return read_format(read_json(path / RECORD), "folder", _RecordShape).commands
    except InputError:  # there is none, or it is damaged
        return {}

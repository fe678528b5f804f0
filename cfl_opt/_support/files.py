"""Reading files, and writing them so that a crash leaves the old content or the new."""

import bz2
import gzip
import io
import lzma
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BYTES = 2**30
HEAD_BYTES = 2**18

_PACKERS = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}
_PACKED_SUFFIXES = (*_PACKERS, ".gzip", ".bgz", ".bgzf", ".zstd")
_UNPACKERS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b\x08"): gzip.open,
    re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
    # Large dumps are packed with `zstd --long=31`, which is past the default window.
    re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"): partial(
        zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid sha256:")


def file_name(path: str | os.PathLike[str]) -> str:
    """The path as messages name it."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def content_suffix(path: str | os.PathLike[str]) -> str:
    """`.csv` for `a.CSV` and for `a.csv.gz`."""
    name = Path(os.fspath(path).lower())
    return (Path(name.stem) if name.suffix in _PACKED_SUFFIXES else name).suffix


def at_home(path: str | os.PathLike[str]) -> Path:
    """Unlike `Path.expanduser`, this leaves a name such as `~notes.txt` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def opened(path: str | os.PathLike[str], any_bytes: bool = False) -> Iterator[io.BufferedReader]:
    """A file's content as a stream, unpacked if it is compressed. `-` is standard input.

    Read it under `naming_read_errors`. Its `peek` shows the first `HEAD_BYTES`, also of a pipe.
    Where the content may begin with `any_bytes`, only its name can say that it is compressed.
    """
    with ExitStack() as stack:

        def buffered(source: Any) -> io.BufferedReader:
            stream = io.BufferedReader(source, HEAD_BYTES)
            stack.callback(stream.detach)  # standard input stays open
            return stream

        with naming_read_errors(path):
            if os.fspath(path) != "-":
                stream = buffered(stack.enter_context(at_home(path).open("rb")))
            else:
                stream = buffered(io.BytesIO() if sys.stdin is None else sys.stdin.buffer)
            head = stream.peek()
            is_named_packed = os.fspath(path).lower().endswith(_PACKED_SUFFIXES)
            if head.startswith(b"<") and is_named_packed:
                raise ValueError("it is a web page and not compressed, as after a failed download")
            for signature, unpack in _UNPACKERS.items():
                if signature.match(head) and (is_named_packed or not any_bytes):
                    stream = buffered(stack.enter_context(unpack(stream)))
                    head = stream.peek()
            if _LFS_POINTER.match(head):
                raise ValueError("it is only a Git LFS pointer: fetch the file with git lfs pull")
        yield stream


@contextmanager
def naming_read_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn what a disk or a damaged archive raises into an `InputError`."""
    try:
        yield
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {file_name(path)}: {cause}") from None


def read_bytes(
    path: str | os.PathLike[str], limit: int | None = None, any_bytes: bool = False
) -> bytes:
    """All that `opened` gives, up to a limit that is `MAX_BYTES` by default."""
    content, limit = io.BytesIO(), limit or MAX_BYTES
    with opened(path, any_bytes) as stream, naming_read_errors(path):
        # In pieces, because one read of the limit would reserve that much memory for any file.
        while piece := stream.read(HEAD_BYTES):
            content.write(piece)
            if content.tell() > limit:
                raise ValueError(f"it is past the limit of {limit:,} bytes a file")
    return content.getvalue()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch path with the same name, which takes the place of `path` when the block ends.

    It is compressed if the name says so, and keeps the permissions of the file that it replaces.
    """
    target = at_home(path)
    try:
        if target.is_char_device() or target.is_fifo():  # /dev/null must not be replaced
            yield target
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_beside(target) as scratch:
            yield scratch
            if packer := _PACKERS.get(Path(path).suffix.lower()):
                plain = scratch.rename(scratch.with_name(secrets.token_hex(6)))
                with plain.open("rb") as source, packer.open(scratch, "wb") as packed:
                    shutil.copyfileobj(source, packed)
            _copy_permissions(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """A path with the target's name, in a folder that is removed afterwards.

    `tempfile` makes folders with mode 700, which on Windows cuts them off from their parent's
    access list; a file made there would stay private in a shared folder. Windows ignores other
    modes, and elsewhere 740 also lets nobody else open the file.
    """
    folder = target.with_name(f".cfl-opt-{secrets.token_hex(6)}")
    folder.mkdir(mode=0o740)
    try:
        yield folder / target.name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy_permissions(old: Path, new: Path) -> None:
    """As far as there is an old file, and the disk and the user's groups allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(old, new)


def require_writable(path: str | os.PathLike[str]) -> None:
    """Make the file's folder, and fail now if the file could not be written after a long solve."""
    target = at_home(path)
    try:
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not (target.is_char_device() or target.is_fifo()):
            target.parent.mkdir(parents=True, exist_ok=True)
            with _scratch_beside(target) as scratch:
                scratch.touch()
    except FileExistsError as error:
        raise InputError(f"cannot write {path}: {error.filename} is not a folder") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def require_apart(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse to write over one of `inputs`, under whatever name."""
    for source in inputs:
        with suppress(OSError):  # one of the two does not exist
            if at_home(path).is_file() and at_home(path).samefile(at_home(source)):
                raise InputError(f"cannot write {path}: it is the input")

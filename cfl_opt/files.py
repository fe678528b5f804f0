"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch path with the same name, which takes the place of `path` when the block ends."""
    target = Path(path)
    try:
        if target.is_char_device() or target.is_fifo():  # /dev/null must not be replaced
            yield target
            return
        target = target.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cfl-opt-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def require_writable(path: str | os.PathLike[str]) -> None:
    """Make the file's folder, and fail now if the file could not be written after a long solve."""
    target = Path(path)
    try:
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not (target.is_char_device() or target.is_fifo()):
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cfl-opt-") as folder:
                Path(folder, target.name).touch()
    except FileExistsError as error:
        raise InputError(f"cannot write {path}: {error.filename} is not a folder") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def require_apart(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]) -> None:
    for source in inputs:
        with suppress(OSError):  # one of the two does not exist
            if Path(path).is_file() and Path(path).samefile(source):
                raise InputError(f"cannot write {path}: it is the input")

"""Which files the given paths stand for, and their bytes."""

import bz2
import gzip
import io
import lzma
import mimetypes
import re
import sys
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError

MAX_BYTES = 2**30

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz)$")
_STRAY_NAME = re.compile(r"\..*|~\$.*|.*~|__MACOSX|__pycache__|thumbs\.db|desktop\.ini", re.I)
_BINARY_TYPE = re.compile(r"image/|audio/|video/|font/|application/(pdf|msword|vnd|octet)")
_BINARY_SUFFIX = re.compile(r"\.(zip|tar|tgz|7z|rar|zst|xlsx|docx|pptx|od[st]|parquet|np[yz]|pkl)")


class File(NamedTuple):
    path: str
    name: str  # the id of the document, if the file is one
    label: str | None = None

    def __str__(self) -> str:
        return "standard input" if self.path == "-" else self.path

    @property
    def suffix(self) -> str:
        return Path(_PACKED_SUFFIX.sub("", self.path.lower())).suffix

    @property
    def is_binary(self) -> bool:
        kind = mimetypes.types_map.get(self.suffix, "")
        return bool(_BINARY_TYPE.match(kind) or _BINARY_SUFFIX.fullmatch(self.suffix))

    def read(self) -> bytes:
        try:
            if self.path == "-":
                content = sys.stdin.buffer.read(MAX_BYTES + 1)
            else:
                with Path(self.path).expanduser().open("rb") as stream:
                    content = stream.read(MAX_BYTES + 1)
            for signature, unpack in _UNPACKERS.items():
                if re.match(signature, content):
                    content = unpack(io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self}: {cause}") from None
        if len(content) > MAX_BYTES:
            raise InputError(f"{self} is past the limit of {MAX_BYTES:,} bytes a file")
        return content


def find_files(paths: Sequence[str]) -> list[File]:
    names = Counter(Path(path).name for path in paths)
    files: list[File] = []
    for path in paths:
        if path not in ("-", "") and (folder := Path(path).expanduser()).is_dir():
            files += _text_files(folder, name_folder=len(paths) > 1)
        else:
            files.append(File(path, Path(path).name if names[Path(path).name] == 1 else path))
    return files


def _text_files(folder: Path, name_folder: bool) -> list[File]:
    """With several inputs, the folder's own name leads each id and labels the files right in it."""
    found = []
    own_name = folder.resolve().name if name_folder else ""
    for path in _walk(folder, {folder.resolve()}):
        inside = path.relative_to(folder)
        label = inside.parent.as_posix() if inside.parent.name else own_name or None
        found.append(File(str(path), (own_name / inside).as_posix(), label))
    texts = [file for file in found if not file.is_binary]
    if not texts:
        raise InputError(f"there is no text file in the folder {folder}")
    if skipped := [file.name for file in found if file.is_binary]:
        warnings.warn(
            f"left out {len(skipped)} of the files in {folder} as not text, such as {skipped[0]}",
            stacklevel=2,
        )
    return texts


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    for entry in entries:
        if _STRAY_NAME.fullmatch(entry.name):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in above:  # a link may lead back up
            yield from _walk(entry, above | {entry.resolve()})

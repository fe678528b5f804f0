"""One open file, as text in blocks or in lines; and a user's list of strings."""

import codecs
import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import chain
from typing import IO

from .._support.files import BLOCK_BYTES, MAX_BYTES, PathName, read_blocks, read_bytes
from .._support.json_files import parse_json
from ..errors import InputError
from .files import File

BOM = "\ufeff"
NOT_SPACE = re.compile(rf"[^\s{BOM}]")  # files that were joined keep their byte-order marks
HEAD_BYTES = 2**18
LONGEST_RECORD = 2**27  # in characters, where the size of the file has no limit

_ADVICE = "name its encoding with --encoding, such as cp1252, utf-16-le or utf-16-be"
_LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*"|\[\s*["\'\[])')


class Content(ExitStack):
    """A file's unpacked content, open until the `with` block ends.

    Unless it may have `any_size`, it is fetched whole, so that one past the limit fails at once.
    """

    def __init__(
        self, file: File, encoding: str, any_size: bool = False, advice: str = _ADVICE
    ) -> None:
        super().__init__()
        self.file, self.name, self.encoding, self._advice = file, str(file), encoding, advice
        self.any_size, self.longest_record = any_size, LONGEST_RECORD if any_size else MAX_BYTES
        self._open = partial(read_blocks, file.real_path or file.path, name=self.name)
        self._copy: IO[bytes] | None = None
        self._unread: Iterator[bytes] | None = None
        if not any_size:
            self._copy = io.BytesIO(read_bytes(file.real_path or file.path, name=self.name))
        blocks, self.head = self.byte_blocks(), b""
        while len(self.head) < HEAD_BYTES and (block := next(blocks, b"")):
            self.head += block
        self._unread = chain([self.head], blocks)

    @cached_property
    def beginning(self) -> str:
        """The `head` as text, however garbled, by which to tell what the file holds."""
        return self.head.decode(self.codec, "replace").removeprefix(BOM)

    def byte_blocks(self) -> Iterator[bytes]:
        """The bytes from their start. A pipe gives them only once, unless there is a `copy`."""
        if self._copy is not None:
            self._copy.seek(0)
            return iter(partial(self._copy.read, BLOCK_BYTES), b"")
        blocks, self._unread = self._unread or self._open(), None
        return blocks

    def copy(self) -> IO[bytes]:
        """The bytes in memory or in a temporary file, where they can be read in any order."""
        if self._copy is None:
            blocks = self.byte_blocks()
            self._copy = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._copy.writelines(blocks)
        return self._copy

    def blocks(self, keep_mark: bool = False) -> Iterator[str]:
        """The text from its start, by default without a byte-order mark. No block splits CR LF."""
        characters = codecs.getincrementaldecoder(self.codec)()
        decoder, end = io.IncrementalNewlineDecoder(characters, translate=False), 0
        mark = "" if keep_mark else BOM
        for block in chain(filter(None, self.byte_blocks()), [b""]):
            end += len(block)
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeError as error:
                cause = f"{self.name} is not {self.encoding} text"
                if isinstance(error, UnicodeDecodeError):
                    cause += f" (at byte {end - len(error.object) + error.start})"
                raise InputError(f"{cause}: {self._advice}") from None
            if text.removeprefix(mark):
                yield text.removeprefix(mark)
            mark = "" if text else mark

    def lines(self, keep_mark: bool = False) -> Iterator[str]:
        """The same text, line by line, each with its line break."""
        unfinished, length = list[str](), 0
        for block in self.blocks(keep_mark):
            if end := max(block.rfind("\n"), block.rfind("\r")) + 1:
                yield from io.StringIO("".join([*unfinished, block[:end]]), newline="")
                unfinished, length = [], 0
            unfinished.append(block[end:])
            self.require_short(length := length + len(block) - end)
        if length:
            yield "".join(unfinished)

    def require_no_nuls(self, otherwise: str = "") -> None:
        """UTF-16 is full of them if taken for UTF-8, and of other low bytes if it is Greek."""
        text = self.beginning
        if "\0" in text and sum(text.count(chr(low)) for low in range(9)) > len(text) / 10:
            raise InputError(f"{self.name} is full of NUL characters: {self._advice}{otherwise}")

    def require_short(self, characters: int) -> None:
        """Refuse a line or a JSON value that has grown this long."""
        if characters > self.longest_record:
            limit = f"the limit of {self.longest_record:,} characters"
            raise InputError(f"{self.name} has a line or a JSON value past {limit}")

    @cached_property
    def codec(self) -> str:
        """The name under which Python decodes the file."""
        try:
            b"\0\0\0\0".decode(self.encoding, "replace")
        except (LookupError, ValueError):
            raise InputError(f"--encoding {self.encoding} is not a known text encoding") from None
        name = codecs.lookup(self.encoding).name
        # Windows often leaves out the byte-order mark. The wrong order would have no spaces.
        if name in ("utf-16", "utf-32") and not self.head.startswith(b"\xff\xfe"):
            little, big = (self.head.decode(f"{name}-{end}", "replace") for end in ("le", "be"))
            if len(re.findall("[ \n]", little)) > len(re.findall("[ \n]", big)):
                return f"{name}-le"
        return name


def read_list(path: PathName, encoding: str = "utf-8") -> object:
    """A file's JSON value, or else a tuple of its lines that are not empty."""
    file = File(os.fspath(path))
    file.require_text()
    # To advise --encoding would change how the input is read too.
    with Content(file, encoding, advice=f"save it as {encoding}, like the input") as content:
        content.require_no_nuls()
        text = "".join(content.blocks())
    if file.suffix == ".json" or _LOOKS_LIKE_JSON.match(text):
        return parse_json(text, file)
    lines = tuple(filter(None, re.split("[\r\n]", text)))  # `splitlines` also cuts at form feeds
    if file.format == "table" and lines and any(all(s in x for x in lines) for s in ",;\t"):
        raise InputError(f"{file} has several columns: keep only the strings', or name it .txt")
    return lines

"""Count the words of any amount of text, in memory that follows the distinct words."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from .._support.files import PathName, at_home
from .._support.rationals import to_integer
from ..errors import InputError
from ..reading import Files, Reader, Record
from .splitting import Step, Words, chain

Text = Files | PathName | Iterable[str | bytes | os.PathLike[str]] | Mapping[Any, int]
HeldOutText = Text | Mapping[str, Text]
Status = Callable[[str], None]
Encode = Callable[[Sequence[str]], Iterable[list[int]]]

SAMPLE_CHARACTERS = 200_000
BYTES_PER_REPORT = 2**20
# A library takes hundreds of bytes for each character, so it gets about this many at a time.
WINDOW = 2**17
OVERLAP = 2**13


class Counting(NamedTuple):
    """How to count: the `steps` that split text, and who shares out the files.

    With no `steps`, no word is kept. With `encode`, a library counts its tokens in all of the text.
    """

    steps: Sequence[Step] | None
    jobs: int = 1
    scheduler: str | None = None
    status: Status | None = None
    encode: Encode | None = None

    def each(self, text: Text, held_out: HeldOutText | None) -> tuple[Words, dict[str, Words]]:
        """The words of a text and of each named held-out text. A missing file stops it at once."""
        source = _opened(text)
        others = {name: _opened(other) for name, other in _by_name(held_out).items()}
        if isinstance(source, Reader):
            _hold_out(source, [other for other in others.values() if isinstance(other, Reader)])
        return self._words(source, "the text"), {
            name: self._words(other, f"the held-out text {name}".strip())
            for name, other in others.items()
        }

    def _words(self, source: Reader | Iterator[Record], name: str) -> Words:
        if isinstance(source, Reader):
            words, reasons = self._of_files(source), source.empty_files[:1]
        else:
            words, reasons = self._of_records(source), []
        if not words.bytes:
            raise InputError(": ".join([f"{name} is empty", *reasons]))
        return words

    def _of_files(self, reader: Reader) -> Words:
        from ..analysis.sharing import share_files

        is_shared = self.jobs != 1 or self.scheduler is not None
        work = (self._replace(status=None) if is_shared else self)._of_part
        sharing: dict[str, Any] = {"jobs": self.jobs, "scheduler": self.scheduler}
        words = Words()
        for number, part in share_files(work, reader, status=self.status, **sharing):
            words.counts.update(part.counts)
            words.added += part.added
            words.bytes += part.bytes
            words.tokens += part.tokens
            words.dropped = max(words.dropped, part.dropped)
            if number == 0:
                words.sample = part.sample
        if words.bytes:
            reader.note_blank_lines()
        return words

    def _of_part(self, part: Reader, _: int) -> Words:
        return self._of_records(part.records())

    def _of_records(self, records: Iterable[Record]) -> Words:
        words = Words()
        library = _LibraryCount(self.encode, words) if self.encode else None
        splitter = None if self.steps is None else chain(self.steps, words)
        links = [link for link in (splitter, library) if link is not None]
        room, read, reported = SAMPLE_CHARACTERS, 0, 0
        for record in records:
            words.weight, words.is_document_new, sampled = record.weight, True, ""
            for chunk in _chunks(record):
                try:
                    size = len(chunk) if chunk.isascii() else len(chunk.encode())
                except UnicodeEncodeError:
                    cause = "is not UTF-8 text, or has a lone surrogate"
                    raise InputError(f"{record.where} {cause}") from None
                for link in links:
                    link.feed(chunk)
                words.bytes += size * record.weight
                sampled += chunk[: room - len(sampled)]
                if (read := read + size) > reported + BYTES_PER_REPORT and self.status:
                    self.status(f"{read / 1e6:,.0f} MB read, {len(words.counts):,} distinct words")
                    reported = read
            for link in links:
                link.end()
            if sampled:
                words.sample.append(sampled)
                room -= len(sampled)
        if library:
            library.flush()
        return words


class _LibraryCount:
    """A library's tokens in documents of any size, added to those of `words`.

    A long document XYZ is cut into XY and YZ. If the second half of Y has the same tokens with X
    before it as without, X does not affect Z: tokens(XYZ) = tokens(XY) − tokens(Y) + tokens(YZ).
    """

    def __init__(self, encode: Encode, words: Words) -> None:
        self.encode, self.words = encode, words
        self.text, self.window = "", WINDOW
        self.waiting, self.waiting_size = Counter[str](), 0  # short documents go in batches

    def feed(self, chunk: str) -> None:
        text, start = self.text + chunk, 0
        while len(text) > (end := start + self.window):
            head, overlap = self.encode([text[start:end], text[end - OVERLAP : end]])
            if (half := len(overlap) // 2) and head[-half:] == overlap[-half:]:
                self.words.tokens += self.words.weight * (len(head) - len(overlap))
                start, self.window = end - OVERLAP, WINDOW
            else:
                self.window = 2 * self.window + 1
        self.text = text[start:]

    def end(self) -> None:
        self.waiting[self.text] += self.words.weight
        self.waiting_size += len(self.text)
        self.text, self.window = "", WINDOW
        if self.waiting_size > WINDOW:
            self.flush()

    def flush(self) -> None:
        encoded = zip(self.waiting.values(), self.encode([*self.waiting]), strict=True)
        self.words.tokens += sum(weight * len(ids) for weight, ids in encoded)
        self.waiting, self.waiting_size = Counter(), 0


def _opened(text: Text) -> Reader | Iterator[Record]:
    if isinstance(text, Files):
        return Reader(replace(text, unit="char"), any_size=True, keep_mark=False)
    if isinstance(text, str | os.PathLike):
        if isinstance(text, str) and text != "-" and not os.path.exists(at_home(text)):  # noqa: PTH110
            raise InputError(f"there is no file {text!r:.60}: for a single text, write [text]")
        return _opened(Files(text))
    if hasattr(text, "columns") or isinstance(text, bytes) or not isinstance(text, Iterable):
        raise InputError("give a list of texts, a path, or a mapping from words to their counts")
    if isinstance(text, Mapping):
        return _given((t, to_integer(n, "a count", least=1)) for t, n in text.items())
    if isinstance(text, Sequence) and text:
        if all(isinstance(item, os.PathLike) for item in text):
            return _opened(Files(text))
        if all(isinstance(item, str) and os.path.isfile(item) for item in text):  # noqa: PTH113
            raise InputError("a list of str holds texts, not their files: write vocab.Files(paths)")
    return _given((item, 1) for item in text)


def _given(texts: Iterable[tuple[object, int]]) -> Iterator[Record]:
    for number, (text, weight) in enumerate(texts):
        if isinstance(text, bytes):
            text = text.decode(errors="surrogateescape")  # what is not UTF-8 is refused below
        if not isinstance(text, str):
            raise InputError(f"document {number} must be a str, not {text!r:.40}")
        yield Record(f"document {number}", None, text, weight=weight)


def _chunks(record: Record) -> Iterable[str]:
    if isinstance(record.content, str):
        return (record.content,)
    if record.content is None or isinstance(record.content, Iterator):
        return cast(Iterable[str], record.content or ())
    raise InputError(
        f"{record.where} holds tokens, and a vocabulary needs text: "
        "if it has the text too, choose that, as with --column text"
    )


def _hold_out(reader: Reader, held_out: Sequence[Reader]) -> None:
    """Take the held-out files from the text's, under whatever name or link it has them."""
    held = {file.identity for other in held_out for file in other.found}
    shared = {file for file in reader.found if file.identity in held} if held else set()
    if not shared:
        return
    example = min(map(str, shared))
    reader.found = [file for file in reader.found if file not in shared]
    if not reader.found or not all(file.real_path for file in shared):
        raise InputError(f"{example} can hold the text or the held-out text, but not both")
    warnings.warn(
        f"left {len(shared):,} of the text's files out as held out, such as {example}", stacklevel=4
    )


def _by_name(held_out: HeldOutText | None) -> dict[str, Text]:
    """A mapping to texts names them. Anything else, such as counted words, has the empty name."""
    if held_out is None:
        return {}
    values = held_out.values() if isinstance(held_out, Mapping) else ()
    if values and all(isinstance(value, Files | os.PathLike | Iterable) for value in values):
        return {str(name): text for name, text in cast(Mapping[str, Text], held_out).items()}
    return {"": held_out}


def held_out_fields(counts: Mapping[str, Any]) -> dict[str, Any]:
    """The total of named tuples, field by field; and each of them, if there are several."""
    total = None
    if rows := list(counts.values()):
        columns = zip(*rows, strict=True)
        total = type(rows[0])(*(None if None in column else sum(column) for column in columns))
    return {"held_out": total, "held_out_by_input": counts if len(counts) > 1 else None}

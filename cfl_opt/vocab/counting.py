"""Count the words of any amount of text, in memory that follows the distinct words."""

import math
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .._support.files import at_home
from .._support.rationals import to_integer
from ..errors import InputError
from ..reading.finding import File
from ..reading.layout import Layout, Record
from ..reading.records import Reader
from .splitting import Step, Tally, chain
from .streams import Files, PathName, files_of, layout_of

Text = Files | PathName | Iterable[str | bytes | os.PathLike[str]] | Mapping[Any, int]
Status = Callable[[str], None]

SAMPLE_CHARACTERS = 200_000
BYTES_PER_REPORT = 2**20
# Each batch of files comes back as one table of counts, so there are not too many.
BATCHES_PER_JOB = 8
BATCHES_ON_A_CLUSTER = 128


@dataclass
class Words:
    """A text as its distinct words, with how often each occurs.

    `added` counts the special tokens that were taken out, `bytes` is the size of the text, and
    `sample` holds its first documents, or the beginning of the first.
    """

    counts: Counter[str] = field(default_factory=Counter)
    added: int = 0
    bytes: int = 0
    sample: list[str] = field(default_factory=list)


class Counting(NamedTuple):
    """How to count: the `steps` that split text, and who shares out the files."""

    steps: Sequence[Step]
    jobs: int = 1
    scheduler: str | None = None
    status: Status | None = None

    def words(self, text: Text) -> Words:
        """The words of one text."""
        return self._words(_files_or_documents(text), "the text")

    def each(self, text: Text, held_out: Mapping[str, Text]) -> tuple[Words, dict[str, Words]]:
        """The words of a text and of each named held-out text. A missing file stops it at once."""
        source = _files_or_documents(text)
        others = {name: _files_or_documents(other) for name, other in held_out.items()}
        held = {_real_path(file) for other in others.values() for file in _files_in(other)}
        if held and (shared := [file for file in _files_in(source) if _real_path(file) in held]):
            warnings.warn(f"{shared[0]} is not held out: it is in both texts", stacklevel=3)
        return self._words(source, "the text"), {
            name: self._words(other, f"the held-out text {name}".strip())
            for name, other in others.items()
        }

    def _words(self, source: Files | Iterator[Record], name: str) -> Words:
        status = self.status or (lambda _: None)
        if not isinstance(source, Files):
            words = _count(source, self.steps, status)
            if not words.bytes:
                raise InputError(f"{name} is empty")
            return words
        reader, files = _reader(layout_of(source)), files_of(source)
        if self.jobs == 1 and self.scheduler is None:
            words = _count(reader.read(files), self.steps, status)
        else:
            words = self._count_in_parallel(reader, files, status)
        if not words.bytes:
            raise InputError(": ".join([f"{name} is empty", *reader.empty_files[:1]]))
        reader.note_blank_lines()
        return words

    def _count_in_parallel(self, reader: Reader, found: list[File], status: Status) -> Words:
        """What the workers' readers have to say is added to `reader`, in the order of the files."""
        from ..analysis.batch import run_rows, worker_count

        # A worker has neither our standard input nor our working directory.
        words = _count(reader.read(f for f in found if f.path == "-"), self.steps, status)
        files = [f._replace(path=str(at_home(f.path).absolute())) for f in found if f.path != "-"]
        most = BATCHES_ON_A_CLUSTER if self.scheduler else BATCHES_PER_JOB * worker_count(self.jobs)
        size = math.ceil(len(files) / most) or 1
        batches = [files[first : first + size] for first in range(0, len(files), size)]
        finished: list[File] = []

        def merge(index: int, row: dict[str, Any]) -> None:
            words.counts.update(row.pop("counts"))  # popped, or every batch's table would stay
            words.added += row["added"]
            words.bytes += row["bytes"]
            sample = row.pop("sample")
            if index == 0:
                words.sample += sample
            finished.extend(batches[index])
            done = f"{len(finished):,} of {len(files):,} files"
            status(f"{done}, {len(words.counts):,} distinct words")

        status(f"0 of {len(files):,} files")
        for row in run_rows(
            _count_batch,
            [{"files": batch} for batch in batches],
            extras={"layout": reader.layout, "steps": self.steps},
            jobs=self.jobs,
            scheduler=self.scheduler,
            on_row=merge,
        ):
            for message in row["notes"]:
                reader.note(message)
            reader.blank_lines += row["blank_lines"]
            reader.first_blank = reader.first_blank or row["first_blank"]
            reader.empty_files += row["empty_files"]
        return words


def _files_in(source: Files | Iterator[Record]) -> list[File]:
    return files_of(source) if isinstance(source, Files) else []


def _real_path(file: File) -> str:
    return os.path.realpath(at_home(file.path))


def _files_or_documents(text: Text) -> Files | Iterator[Record]:
    if isinstance(text, Files):
        return text
    if isinstance(text, str | os.PathLike):
        if isinstance(text, str) and text != "-" and not os.path.exists(at_home(text)):  # noqa: PTH110
            raise InputError(f"there is no file {text!r:.60}: for a single text, write [text]")
        return Files(text)
    if hasattr(text, "columns") or isinstance(text, bytes) or not isinstance(text, Iterable):
        raise InputError("give a list of texts, a path, or a mapping from words to their counts")
    if isinstance(text, Mapping):
        return _given((t, to_integer(n, "a count", least=1)) for t, n in text.items())
    if isinstance(text, Sequence) and text:
        if all(isinstance(item, os.PathLike) for item in text):
            return Files(text)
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


def _reader(layout: Layout) -> Reader:
    return Reader(layout, "char", any_size=True, keep_mark=False)


def _count(records: Iterable[Record], steps: Sequence[Step], status: Status) -> Words:
    tally, words = Tally(), Words()
    splitter, room, read, reported = chain(steps, tally), SAMPLE_CHARACTERS, 0, 0
    for record in records:
        content, tally.weight, sampled = record.content, record.weight, ""
        for chunk in (content,) if isinstance(content, str) else _chunks(record):
            try:
                size = len(chunk) if chunk.isascii() else len(chunk.encode())
            except UnicodeEncodeError:
                cause = "is not UTF-8 text, or has a lone surrogate"
                raise InputError(f"{record.where} {cause}") from None
            splitter.feed(chunk)
            words.bytes += size * tally.weight
            if len(sampled) < room:
                sampled += chunk[: room - len(sampled)]
            if (read := read + size) > reported + BYTES_PER_REPORT:
                status(f"{read / 1e6:,.0f} MB read, {len(tally.counts):,} distinct words")
                reported = read
        splitter.end()
        if sampled:
            words.sample.append(sampled)
            room -= len(sampled)
    return replace(words, counts=tally.counts, added=tally.added)


def _chunks(record: Record) -> Iterable[str]:
    if record.content is None or isinstance(record.content, Iterator):
        return record.content or ()
    raise InputError(
        f"{record.where} holds tokens, and a vocabulary needs text: "
        "if it has the text too, choose that, as with --column text"
    )


def _count_batch(files: Sequence[File], layout: Layout, steps: Sequence[Step]) -> dict[str, Any]:
    notes: list[str] = []
    reader = replace(_reader(layout), note=notes.append)
    return vars(_count(reader.read(files), steps, lambda _: None)) | {
        "notes": notes,
        "blank_lines": reader.blank_lines,
        "first_blank": reader.first_blank,
        "empty_files": reader.empty_files,
    }

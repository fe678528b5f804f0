"""Count the words of any amount of text, in memory that follows the distinct words."""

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
from .splitting import Step, Tally, chain
from .streams import Document, Files, PathName, documents, files_of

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

    def both(self, text: Text, held_out: Text | None) -> tuple[Words, Words | None]:
        """As `each`, for one held-out text or none."""
        words, others = self.each(text, {} if held_out is None else {"": held_out})
        return words, others.get("")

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

    def _words(self, source: Files | Iterator[Document], name: str) -> Words:
        status = self.status or (lambda _: None)
        if not isinstance(source, Files):
            words = _count(source, self.steps, status)
        elif self.jobs == 1 and self.scheduler is None:
            words = _count(documents(files_of(source), source), self.steps, status)
        else:
            words = _count_in_parallel(source, self.steps, self.jobs, self.scheduler, status)
        if not words.bytes:
            raise InputError(f"{name} is empty")
        return words


def _files_in(source: Files | Iterator[Document]) -> list[File]:
    return files_of(source) if isinstance(source, Files) else []


def _real_path(file: File) -> str:
    return os.path.realpath(at_home(file.path))


def _files_or_documents(text: Text) -> Files | Iterator[Document]:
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


def _given(texts: Iterable[tuple[object, int]]) -> Iterator[Document]:
    for number, (text, weight) in enumerate(texts):
        if isinstance(text, bytes):
            text = text.decode(errors="surrogateescape")  # what is not UTF-8 is refused below
        if not isinstance(text, str):
            raise InputError(f"document {number} must be a str, not {text!r:.40}")
        yield Document(f"document {number}", [text], weight)


def _count(found: Iterable[Document], steps: Sequence[Step], status: Status) -> Words:
    tally, words = Tally(), Words()
    splitter, room, read, reported = chain(steps, tally), SAMPLE_CHARACTERS, 0, 0
    for where, chunks, tally.weight in found:
        for number, chunk in enumerate(chunks):
            try:
                size = len(chunk.encode())
            except UnicodeEncodeError:
                raise InputError(f"{where} is not UTF-8 text, or has a lone surrogate") from None
            splitter.feed(chunk)
            words.bytes += size * tally.weight
            if room and chunk and not number:
                words.sample.append(chunk[:room])
                room -= len(words.sample[-1])
            if (read := read + size) > reported + BYTES_PER_REPORT:
                status(f"{read / 1e6:,.0f} MB read, {len(tally.counts):,} distinct words")
                reported = read
        splitter.end()
    return replace(words, counts=tally.counts, added=tally.added)


def _count_batch(files: Sequence[File], layout: Files, steps: Sequence[Step]) -> dict[str, Any]:
    return vars(_count(documents(files, layout), steps, lambda _: None))


def _count_in_parallel(
    source: Files, steps: Sequence[Step], jobs: int, scheduler: str | None, status: Status
) -> Words:
    from ..analysis.batch import run_rows, worker_count

    found = files_of(source)
    # A worker has neither our standard input nor our working directory.
    words = _count(documents([f for f in found if f.path == "-"], source), steps, status)
    files = [f._replace(path=str(at_home(f.path).absolute())) for f in found if f.path != "-"]
    most = BATCHES_ON_A_CLUSTER if scheduler else BATCHES_PER_JOB * worker_count(jobs)
    batches = [files[first::most] for first in range(min(most, len(files)))]
    finished: list[File] = []

    def merge(index: int, row: dict[str, Any]) -> None:
        words.counts.update(row.pop("counts"))  # popped, or every batch's table would stay
        words.added += row["added"]
        words.bytes += row["bytes"]
        if index == 0:
            words.sample += row["sample"]
        finished.extend(batches[index])
        status(f"{len(finished):,} of {len(files):,} files, {len(words.counts):,} distinct words")

    status(f"0 of {len(files):,} files")
    run_rows(
        _count_batch,
        [{"files": batch} for batch in batches],
        extras={"layout": replace(source, paths=()), "steps": steps},
        jobs=jobs,
        scheduler=scheduler,
        on_row=merge,
    )
    return words
